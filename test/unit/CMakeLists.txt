# GoogleTest units, one cudaleak_unittest for each library.
cudaleak_unittest(ReportTests BaselineTest.cpp FormatsTest.cpp ReportTest.cpp
                  LINK cudaleakReport)
