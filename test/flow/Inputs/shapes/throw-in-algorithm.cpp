// A lambda that std::for_each runs throws, in a function and in a destructor.

#include <algorithm>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

void clearAll(std::vector<void *> &buffers) {
  cudaEvent_t done;
  check(cudaEventCreate(&done)); // expect: leak-on-error
  std::for_each(buffers.begin(), buffers.end(),
                [](void *buffer) { check(cudaMemset(buffer, 0, 4)); });
  cudaEventDestroy(done);
}

struct BufferList {
  std::vector<void *> buffers;

  BufferList(const BufferList &) = delete;
  BufferList &operator=(const BufferList &) = delete;
  ~BufferList() {
    std::for_each(buffers.begin(), buffers.end(), [](void *buffer) { // expect: throwing-cleanup
      check(cudaFree(buffer));
    });
  }
};
