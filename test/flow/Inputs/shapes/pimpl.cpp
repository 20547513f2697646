// The outer constructor fills a field of the pimpl, and every destructor is
// defaulted.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

class Engine {
  struct Impl;
  std::unique_ptr<Impl> impl;

public:
  Engine();
  ~Engine();
};

struct Engine::Impl {
  cudaStream_t stream{};
};

Engine::Engine() : impl(new Impl) {
  check(cudaStreamCreate(&impl->stream)); // expect: unreleased-member
}

Engine::~Engine() = default;
