// One field of the elements of a member std::array is never released.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <array>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct DoubleBuffer {
  struct Slot {
    void *host;
    cudaEvent_t ready;
  };
  std::array<Slot, 2> slots;

  DoubleBuffer() {
    for (auto &slot : slots) {
      CHECK(cudaMallocHost(&slot.host, 4));
      CHECK(cudaEventCreate(&slot.ready)); // expect: unreleased-member
    }
  }
  DoubleBuffer(const DoubleBuffer &) = delete;
  DoubleBuffer &operator=(const DoubleBuffer &) = delete;
  ~DoubleBuffer() {
    for (auto &slot : slots)
      cudaFreeHost(slot.host);
  }
};
