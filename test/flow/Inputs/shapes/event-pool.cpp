// A pool keeps its events in a deque, and has no destructor.

#include <deque>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct EventPool {
  std::deque<cudaEvent_t> idle;

  EventPool() = default;
  EventPool(const EventPool &) = delete;
  EventPool &operator=(const EventPool &) = delete;

  cudaEvent_t take() {
    if (idle.empty())
      for (int i = 0; i < 4; i++) {
        cudaEvent_t fresh;
        CHECK(cudaEventCreate(&fresh)); // expect: unreleased-member
        idle.push_back(fresh);
      }
    auto event = idle.front();
    idle.pop_front();
    return event;
  }
};
