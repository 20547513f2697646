# A table may use the resources of those before it.
set(toolkit_tables resources runtime driver interop cublas cudnn cufft curand
                   cusolver cusparse compilers nccl nvtx borrowers)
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
