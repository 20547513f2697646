cudaleak_library(cudaleakCommands
  Build.cpp CommandLine.cpp Database.cpp Folders.cpp HostFlags.cpp Languages.cpp
  Nvcc.cpp Toolkit.cpp Translate.cpp TranslatedDatabase.cpp
  LINK cudaleakReport ${CUDALEAK_CLANG_LIBRARY})
set_property(SOURCE Translate.cpp PROPERTY COMPILE_DEFINITIONS
  CUDALEAK_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang"
  CUDALEAK_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")

# Translated commands look for these next to the executable's folder.
foreach(header nvcc-dialect.h curand_mtgp32_kernel.h stdatomic.h)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/share/cudaleak/${header}
                 COPYONLY)
endforeach()
