// The destructor releases the first element of an array, but not the second.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct StreamPair {
  cudaStream_t streams[2];

  StreamPair() {
    CHECK(cudaStreamCreate(&streams[0]));
    CHECK(cudaStreamCreate(&streams[1])); // expect: unreleased-member
  }
  StreamPair(const StreamPair &) = delete;
  StreamPair &operator=(const StreamPair &) = delete;
  ~StreamPair() { cudaStreamDestroy(streams[0]); }
};
