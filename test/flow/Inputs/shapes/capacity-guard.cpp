// Correct: the release needs a capacity above zero, and an unsigned size that
// exceeds the old capacity is above zero.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct GrowingBuffer {
  void *data{};
  size_t capacity = 0;

  GrowingBuffer() = default;
  GrowingBuffer(const GrowingBuffer &) = delete;
  GrowingBuffer &operator=(const GrowingBuffer &) = delete;
  ~GrowingBuffer() {
    if (capacity > 0)
      cudaFree(data);
  }

  void reserve(size_t size) {
    if (size <= capacity)
      return;
    if (capacity)
      cudaFree(data);
    capacity = 0;
    check(cudaMalloc(&data, size));
    capacity = size;
  }
};

void reserveTwice(size_t firstSize, size_t secondSize) {
  GrowingBuffer buffer;
  buffer.reserve(firstSize);
  buffer.reserve(secondSize);
}
