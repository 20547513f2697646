// With a driver present, calls reach it.
// RUN: mkdir -p %t.lib
// RUN: gcc -shared -fPIC %S/Inputs/mock-driver.c -Wl,-soname,libcuda.so.1 -o %t.lib/libcuda.so.1
// RUN: g++ -std=c++17 -g -I%cuda_include %s -o %t %t.lib/libcuda.so.1
// RUN: export LD_LIBRARY_PATH=%t.lib
#include "Inputs/scenario.h"
#include <cuda.h>
#include <dlfcn.h>

// RUN: %exits 1 cudaleak run -- %t direct 2>&1 | FileCheck %s --check-prefix=DIRECT --implicit-check-not=simulated --implicit-check-not=warning
// RUN: %exits 1 cudaleak run --fail-each -- %t direct 2>&1 | FileCheck %s --check-prefix=DIRECT --implicit-check-not=warning
// DIRECT: warning: leak of 1 handle (library) from 'cuLibraryLoadData'
SCENARIO(direct) {
  CUlibrary library;
  OK(cuLibraryLoadData(&library, nullptr, nullptr, nullptr, 0, nullptr, nullptr, 0));
  // The second of each takes the short cut.
  for (int i = 0; i < 2; ++i) {
    OK(cuMemsetD8(0, 0, 0));
    REQUIRE(cuLaunchKernel(nullptr, 1, 2, 4, 8, 16, 32, 64, nullptr, nullptr, (void **)128) == 255);
  }
  return 0;
}

// A release that fails releases nothing, unless the driver is shutting down.
// RUN: env MOCK_STATUS=201 %exits 1 cudaleak run --device=gpu -- %t releases | grep 'leak of 8 bytes'
// RUN: env MOCK_STATUS=4 cudaleak run --device=gpu -- %t releases
SCENARIO(releases) {
  CUdeviceptr memory;
  OK(cuMemAlloc(&memory, 8));
  cuMemFree(memory);
  return 0;
}

// As static cudart does it. Its primary context is its own business.
// RUN: %exits 1 cudaleak run -- %t looked_up | FileCheck %s --check-prefix=LOOKUP --implicit-check-not=warning
// LOOKUP: warning: leak of 16 bytes of device memory in 1 allocation from 'cuMemAlloc'
SCENARIO(looked_up) {
  void *driver = dlopen("libcuda.so.1", RTLD_NOW), *found;
  auto lookUp = (decltype(&cuGetProcAddress))dlsym(driver, "cuGetProcAddress_v2");
  OK(lookUp("cuGetProcAddress", &found, 13000, 0, nullptr));
  lookUp = (decltype(lookUp))found;
  OK(cuGetExportTable(nullptr, nullptr));
  OK(lookUp("cuDevicePrimaryCtxRetain", &found, 13000, 0, nullptr));
  OK(((decltype(&cuDevicePrimaryCtxRetain))found)(nullptr, 0));
  OK(lookUp("cuMemAlloc", &found, 13000, 0, nullptr));
  CUdeviceptr memory;
  return ((decltype(&cuMemAlloc))found)(&memory, 16);
}

// A plugin's driver is not in the global scope.
// RUN: echo 'int cuMemAlloc_v2(void *, long); int go() { void *p; return cuMemAlloc_v2(&p, 32); }' \
// RUN:   | gcc -shared -fPIC -x c - -x none %t.lib/libcuda.so.1 -o %t.lib/plugin.so
// RUN: %exits 1 cudaleak run -- %python -c 'import ctypes; ctypes.CDLL("plugin.so").go()' \
// RUN:   | grep 'plugin.so+0x.*: warning: leak of 32 bytes'
