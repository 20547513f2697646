// Correct: the singleton is never destroyed, so its destructor, for which a
// failure is fatal, does not run at exit. It is filled after its construction.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct ScratchCache {
  void *data{};

  ScratchCache() = default;
  ScratchCache(const ScratchCache &) = delete;
  ScratchCache &operator=(const ScratchCache &) = delete;
  ~ScratchCache() { clear(); }

  void ensureAllocated() {
    if (!data)
      CHECK(cudaMalloc(&data, 4));
  }

  void clear() {
    if (data)
      CHECK(cudaFree(data));
    data = nullptr;
  }
};

ScratchCache &scratchCache() {
  static auto *cache = new ScratchCache;
  return *cache;
}

int main() { scratchCache().ensureAllocated(); }
