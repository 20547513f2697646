// The array of events is deleted, but its events are not destroyed.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct EventRing {
  cudaEvent_t *events;
  int count;

  EventRing(int count) : events(new cudaEvent_t[count]), count(count) {
    for (int i = 0; i < count; i++)
      CHECK(cudaEventCreate(events + i)); // expect: unreleased-member
  }
  EventRing(const EventRing &) = delete;
  EventRing &operator=(const EventRing &) = delete;
  ~EventRing() { delete[] events; }
};
