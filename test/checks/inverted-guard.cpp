// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <exception>

void onlyWhenNull(void *data) {
  if (data == nullptr)
    cudaFree(data);
}
// CHECK: [[@LINE-3]]:7: warning: device memory 'data' is released only when it is null [cudaleak-inverted-guard]
// CHECK: [[@LINE-3]]:5: note: 'cudaFree' is called here

struct Queue : NoCopy {
  cudaStream_t stream;
  bool owned;
  Queue() : owned(true) { MUST(cudaStreamCreate(&stream)); }
  explicit Queue(cudaStream_t borrowed) : stream(borrowed), owned(false) {}
  ~Queue() {
    if (!owned)
      cudaStreamDestroy(stream);
  }
};
// CHECK: [[@LINE-4]]:9: warning: stream 'stream' is released only when it is not owned [cudaleak-inverted-guard]
// CHECK: [[@LINE-8]]:27: note: 'cudaStreamCreate' acquires it here

struct Audit : NoCopy {
  size_t before, total;
  Audit() { cudaMemGetInfo(&before, &total); }
  ~Audit() {
    if (std::uncaught_exceptions()) {
      size_t after;
      cudaMemGetInfo(&after, &total);
      if (after < before)
        abort();
    }
  }
};
// CHECK: [[@LINE-8]]:9: warning: memory is checked for leaks only while an exception unwinds [cudaleak-inverted-guard]
// CHECK: [[@LINE-7]]:7: note: memory is measured here
// CHECK: [[@LINE-10]]:9: note: negate the condition, so that the check runs on a normal exit

void correct(void *data) {
  if (data != nullptr)
    cudaFree(data);
}
