# A table may use the resources of those before it.
set(toolkit_tables resources runtime driver interop cublas cudnn cufft curand
                   cusolver cusparse compilers nccl nvtx borrowers removed)
set(opt_in_tables libc opengl)

set(embedded "")
foreach(name IN LISTS toolkit_tables opt_in_tables)
  set(file ${CMAKE_CURRENT_SOURCE_DIR}/tables/${name}.yaml)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  set(opt_in false)
  if(name IN_LIST opt_in_tables)
    set(opt_in true)
  endif()
  string(APPEND embedded "{\"${name}\", ${opt_in}, R\"yaml(${text})yaml\"},\n")
endforeach()
file(CONFIGURE OUTPUT Tables.inc CONTENT "@embedded@" @ONLY)

cudaleak_library(cudaleakModel Model.cpp RowParser.cpp TableReader.cpp)
target_include_directories(cudaleakModel PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# For the runtime's generator and the tests; no installed program uses it.
find_library(CUDALEAK_LIBCLANG clang REQUIRED
             PATHS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
cudaleak_library(cudaleakPrototypes Prototypes.cpp
                 LINK cudaleakModel ${CUDALEAK_LIBCLANG})
target_compile_definitions(cudaleakPrototypes PRIVATE
    CUDALEAK_RESOURCE_DIR="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}")
