// The owning flag is never set, so the destructor never releases.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct Image {
  void *pixels{};
  bool owned = false;

  Image() {
    check(cudaMalloc(&pixels, 4)); // expect: unreleased-member
  }
  Image(const Image &) = delete;
  Image &operator=(const Image &) = delete;
  ~Image() {
    if (owned)
      cudaFree(pixels);
  }
};
