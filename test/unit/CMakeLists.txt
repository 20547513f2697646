# GoogleTest units, one cudaleak_unittest for each library.
cudaleak_unittest(ReportTests BaselineTest.cpp FormatsTest.cpp ReportTest.cpp
                  LINK cudaleakReport)
cudaleak_unittest(YAMLTextTests YAMLTextTest.cpp
                  ${PROJECT_SOURCE_DIR}/tool/cudaleak/YAMLText.cpp LINK cudaleakLLVM)
