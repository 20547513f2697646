// A thread with no context starts in a function object.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <thread>

struct SynchronizeTask {
  void operator()() {
    cuCtxSynchronize(); // expect: missing-context
  }
};

void synchronizeOnThread() {
  std::thread worker{SynchronizeTask{}};
  worker.join();
}
