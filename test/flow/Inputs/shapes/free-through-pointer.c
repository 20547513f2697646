// The free function takes a pointer to a pointer, and frees the struct but not
// its only handle.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

typedef struct {
  void *frame;
} Decoder;

int decoder_open(Decoder *decoder) {
  return cudaMalloc(&decoder->frame, 4); // expect: unreleased-member
}

void decoder_free(Decoder **decoder) {
  free(*decoder);
  *decoder = NULL;
}
