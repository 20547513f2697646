cmake_minimum_required(VERSION 3.20)
project(sample LANGUAGES CXX CUDA)

add_library(sample STATIC src/memory.cu src/solver.cu)
target_include_directories(sample PRIVATE include)
target_compile_definitions(sample PRIVATE BYTES=64)
target_compile_options(sample PRIVATE --extended-lambda -Xcompiler=-Wall,-fPIC)
