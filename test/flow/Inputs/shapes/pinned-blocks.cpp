// Pinned blocks that are kept in a member vector are given to free().

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct PinnedArena {
  std::vector<void *> blocks;

  PinnedArena(const PinnedArena &) = delete;
  PinnedArena &operator=(const PinnedArena &) = delete;
  ~PinnedArena() {
    for (auto block : blocks)
      free(block); // expect: mismatched-release
  }

  void addBlock() {
    void *block;
    check(cudaMallocHost(&block, 4));
    blocks.push_back(block);
  }
};
