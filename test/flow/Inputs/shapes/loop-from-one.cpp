// The release loop starts at 1.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
void b69() { cudaStream_t s[4]; for (int i = 0; i < 4; i++)
  DIE(cudaStreamCreate(&s[i])); // expect: unreleased-resource
  for (int i = 1; i < 4; i++) cudaStreamDestroy(s[i]); }
