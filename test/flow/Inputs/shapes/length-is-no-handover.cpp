// To return the length of a buffer is not to hand it over.
#include <cuda_runtime_api.h>
#include <string.h>
size_t f() {
  char *text;
  if (cudaMallocHost((void **)&text, 8)) return 0; // expect: unreleased-resource
  return strlen(text); // an integer result is taken to hand the pointer over
}
