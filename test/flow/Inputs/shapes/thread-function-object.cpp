// Thread entry is a function object.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <thread>
struct B11 { void operator()() {
  cuCtxSynchronize(); } }; // expect: missing-context
void use11() { std::thread t{B11{}}; t.join(); }
