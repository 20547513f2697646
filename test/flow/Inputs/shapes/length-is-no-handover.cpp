// To return the length of a buffer is not to hand it over.

#include <cuda_runtime_api.h>
#include <string.h>

size_t pinnedTextLength() {
  char *text;
  if (cudaMallocHost((void **)&text, 8)) // expect: unreleased-resource
    return 0;
  return strlen(text);
}
