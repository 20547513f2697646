// Thread entry given to vector<thread>::emplace_back.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <thread>
extern CUcontext ctx; extern CUdeviceptr dp;
static void w4(int) {
  cuMemsetD8(dp, 0, 4); } // expect: missing-context
void b4() { std::vector<std::thread> v; for (int i = 0; i < 2; i++) v.emplace_back(w4, i); for (auto& t : v) t.join(); }
