// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <memory>

struct Direct : NoCopy {
  void *data;
  Direct() { RAISE(cudaMalloc(&data, 8)); }
  ~Direct() noexcept(false) {
    RAISE(cudaFree(data));
  }
};
// CHECK: [[@LINE-3]]:5: warning: an exception can leave 'Direct::~Direct' when 'cudaFree' fails [cudaleak-throwing-cleanup]
// CHECK: [[@LINE-4]]:5: note: assuming that 'cudaFree' fails
// CHECK: [[@LINE-5]]:5: note: log the error or catch the exception, as one that leaves a destructor usually ends the process

static void destroy(cudaEvent_t event) {
  RAISE(cudaEventDestroy(event));
}

struct Deleter {
  void operator()(cudaEvent_t event) const {
    destroy(event);
  }
};
// CHECK: [[@LINE-3]]:5: warning: an exception can leave this deleter when 'cudaEventDestroy' fails [cudaleak-throwing-cleanup]
// CHECK: [[@LINE-9]]:3: note: assuming that 'cudaEventDestroy' fails
// CHECK: [[@LINE-10]]:3: note: 'RAISE' throws here
// CHECK: [[@LINE-6]]:5: note: log the error or catch the exception, as one that leaves a destructor usually ends the process

void adopt(cudaEvent_t event) { std::unique_ptr<CUevent_st, Deleter> owner(event); }

struct Correct : NoCopy {
  cudaEvent_t event;
  Correct() { RAISE(cudaEventCreate(&event)); }
  ~Correct() {
    try {
      destroy(event);
    } catch (const Failure &) {
    }
  }
};
