// The destructor releases s[0] but not s[1].
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B9 { B9(const B9&) = delete; B9& operator=(const B9&) = delete; cudaStream_t s[2]; B9() { DIE(cudaStreamCreate(&s[0]));
  DIE(cudaStreamCreate(&s[1])); } // expect: unreleased-member
  ~B9() { cudaStreamDestroy(s[0]); } };
