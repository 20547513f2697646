// A copyable device guard (its destructor undoes a switch).
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
struct B5 { int o; B5(int d) { cudaGetDevice(&o); cudaSetDevice(d); } ~B5() { cudaSetDevice(o); } }; // expect: copyable-owner
