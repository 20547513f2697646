// The free function forgets the field of a nested struct.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

typedef struct {
  cudaStream_t stream;
} WorkQueue;

typedef struct {
  WorkQueue queue;
  void *bitstream;
} Encoder;

int encoder_init(Encoder *encoder) {
  CHECK(cudaMalloc(&encoder->bitstream, 4));
  return cudaStreamCreate(&encoder->queue.stream); // expect: unreleased-member
}

void encoder_destroy(Encoder *encoder) {
  cudaFree(encoder->bitstream);
  free(encoder);
}
