// The free function forgets a nested struct's field.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
typedef struct { cudaStream_t s; } In7; typedef struct { In7 in; void* p; } Out7;
int b7(Out7* o) { DIE(cudaMalloc(&o->p, 4));
  return cudaStreamCreate(&o->in.s); } // expect: unreleased-member
void out7_destroy(Out7* o) { cudaFree(o->p); free(o); }
