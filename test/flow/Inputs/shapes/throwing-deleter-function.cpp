// A function that is used as a deleter throws.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

static void freePinned(void *pinned) {
  check(cudaFreeHost(pinned)); // expect: throwing-cleanup
}

void adoptPinned(void *pinned) {
  std::unique_ptr<void, void (*)(void *)> owner(pinned, freePinned);
}
