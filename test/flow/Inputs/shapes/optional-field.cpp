// A handle kept in a std::optional field is never released.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <optional>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct LazyStream {
  std::optional<cudaStream_t> stream;

  LazyStream() = default;
  LazyStream(const LazyStream &) = delete;
  LazyStream &operator=(const LazyStream &) = delete;

  void open() {
    if (stream)
      return;
    cudaStream_t created;
    CHECK(cudaStreamCreate(&created)); // expect: unreleased-member
    stream = created;
  }
};
