// The free function takes S** and frees the struct but not its only handle.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
typedef struct { void* p; } S8;
int b8_open(S8* s) {
  return cudaMalloc(&s->p, 4); } // expect: unreleased-member
void s8_free(S8** s) { free(*s); *s = NULL; }
