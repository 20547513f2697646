// Correct: a workspace is freed before it grows, and a view of it is returned.

#include <cuda_runtime_api.h>
#include <stdlib.h>

struct View {
  void *data;
  size_t size;
};

struct Workspace {
  void *data = nullptr;
  size_t size = 0;

  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace() { cudaFreeHost(data); }

  View get(size_t wanted) {
    if (wanted > size) {
      cudaFreeHost(data);
      if (cudaMallocHost(&data, wanted))
        abort();
      size = wanted;
    }
    return {data, wanted};
  }
};
