// The memory is released only when it is not owned, with an enum for the flag.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

enum class Ownership { Owned, Borrowed };

struct Storage {
  void *data;
  Ownership ownership;

  Storage() : ownership(Ownership::Owned) { check(cudaMalloc(&data, 4)); }
  Storage(void *external) : data(external), ownership(Ownership::Borrowed) {}
  Storage(const Storage &) = delete;
  Storage &operator=(const Storage &) = delete;
  ~Storage() {
    if (ownership != Ownership::Owned) // expect: inverted-guard
      cudaFree(data);
  }
};
