// The release depends on a value with too many alternatives to follow.
#include <cuda_runtime_api.h>
void f(const int *in, int n) {
  void *p; int sum = 0;
  if (cudaMalloc(&p, 8)) return; // miss: unreleased-resource
  if (in[0] > 0) sum += 1;
  if (in[1] > 1) sum += 2;
  if (in[2] > 2) sum += 4;
  if (in[3] > 3) sum += 8;
  if (in[4] > 3) sum += 16;
  if (in[5] > 3) sum += 32;
  if (in[sum + 9]) cudaFree(p);
}
