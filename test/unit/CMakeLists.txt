# GoogleTest units, one cudaleak_unittest for each library.
