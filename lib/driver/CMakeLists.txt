find_library(CUDALEAK_TIDY_LIBRARY clangTidy REQUIRED
             PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)

cudaleak_library(cudaleakDriver
  Analysis.cpp Coverage.cpp Diff.cpp Driver.cpp Dumps.cpp FateText.cpp Fix.cpp
  FixCheck.cpp Inputs.cpp Parsing.cpp TextIndex.cpp UnitSet.cpp Untracked.cpp
  Why.cpp
  LINK cudaleakConfig cudaleakLink cudaleakPreamble ${CUDALEAK_TIDY_LIBRARY})
