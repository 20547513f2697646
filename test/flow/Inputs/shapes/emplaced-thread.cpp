// A thread with no context starts through vector<thread>::emplace_back.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <thread>

extern CUcontext sharedContext;
extern CUdeviceptr sharedData;

static void clearShard(int) {
  cuMemsetD8(sharedData, 0, 4); // expect: missing-context
}

void clearInParallel() {
  std::vector<std::thread> workers;
  for (int i = 0; i < 2; i++)
    workers.emplace_back(clearShard, i);
  for (auto &worker : workers)
    worker.join();
}
