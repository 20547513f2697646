cudaleak_library(cudaleakCommands
  Database.cpp HostFlags.cpp Nvcc.cpp Paths.cpp Toolkit.cpp Translate.cpp
  LINK cudaleakReport ${CUDALEAK_CLANG_LIBRARY})
set_source_files_properties(Translate.cpp PROPERTIES COMPILE_DEFINITIONS
  "CUDALEAK_CLANG=\"${LLVM_TOOLS_BINARY_DIR}/clang\";CUDALEAK_RESOURCE_DIR=\"${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}\"")

# Translated commands look for these next to the executable's folder.
foreach(header nvcc-dialect.h fallback/curand_mtgp32_kernel.h)
  configure_file(include/${header} ${PROJECT_BINARY_DIR}/share/cudaleak/${header}
                 COPYONLY)
endforeach()
