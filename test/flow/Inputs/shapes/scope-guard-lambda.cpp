// A scope guard runs a lambda that throws.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

template <class Action> struct Finally {
  Action action;
  bool armed = true;

  Finally(Action action) : action(action) {}
  Finally(const Finally &) = delete;
  Finally &operator=(const Finally &) = delete;
  ~Finally() {
    if (armed)
      action();
  }
};

void useGuardedScratch() {
  void *scratch;
  check(cudaMalloc(&scratch, 4));
  Finally cleanup([&] {
    check(cudaFree(scratch)); // expect: throwing-cleanup
  });
}
