// Correct: the handler falls back to cudaStreamPerThread.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

void synchronizeOnAnyStream() {
  cudaStream_t stream = nullptr;
  bool owned = true;
  try {
    check(cudaStreamCreate(&stream));
  } catch (...) {
    stream = cudaStreamPerThread;
    owned = false;
  }
  cudaStreamSynchronize(stream);
  if (owned)
    cudaStreamDestroy(stream);
}
