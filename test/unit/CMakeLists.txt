# GoogleTest units, one cudaleak_unittest for each library.
cudaleak_unittest(FlowTests AlgebraTest.cpp CondTest.cpp VerifyTest.cpp
                  LINK cudaleakSymbolic)
cudaleak_unittest(ReportTests BaselineTest.cpp FormatsTest.cpp ReportTest.cpp
                  LINK cudaleakReport)
cudaleak_unittest(YAMLTextTests YAMLTextTest.cpp
                  ${PROJECT_SOURCE_DIR}/tool/cudaleak/YAMLText.cpp LINK cudaleakLLVM)
cudaleak_unittest(ModelTests ModelTest.cpp ModelHeadersTest.cpp
                  LINK cudaleakPrototypes)
list(JOIN CUDAToolkit_INCLUDE_DIRS ":" cuda_include)
target_compile_definitions(ModelTests PRIVATE
                           CUDALEAK_CUDA_INCLUDE="${cuda_include}")
cudaleak_unittest(LedgerTests LedgerTest.cpp LINK cudaleakLauncher)
cudaleak_unittest(ProjectTests CommandsTest.cpp ProjectTest.cpp
                  LINK cudaleakDriver)
target_compile_definitions(ProjectTests PRIVATE
                           CUDALEAK_NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
