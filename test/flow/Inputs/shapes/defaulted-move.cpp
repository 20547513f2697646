// Correct: a defaulted move empties the source vector.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>

struct EventList {
  std::vector<cudaEvent_t> events;

  EventList() = default;
  EventList(EventList &&) = default;
  ~EventList() {
    for (auto event : events)
      cudaEventDestroy(event);
  }
};
