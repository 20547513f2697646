
find_package(CUDAToolkit REQUIRED)
find_package(cudaleak 0.1 REQUIRED)

cudaleak_check(sample)

add_library(quiet OBJECT src/solver.cu include/support.h)
target_include_directories(quiet PRIVATE include)
target_compile_definitions(quiet PRIVATE BYTES=1)
cudaleak_check(quiet OPTIONS --checks=-cudaleak-leak-on-error)

add_executable(scoped scoped.cpp)
target_link_libraries(scoped PRIVATE cudaleak::headers CUDA::cudart)

enable_testing()
add_test(NAME launched COMMAND cudaleak::cudaleak run -- $<TARGET_FILE:scoped>)
add_test(NAME library COMMAND test -f $<TARGET_FILE:cudaleak::runtime>)
