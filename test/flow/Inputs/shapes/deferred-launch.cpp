// Correct: std::launch::deferred runs on the calling thread.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <future>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
extern CUcontext ctx; extern CUdeviceptr dp;
struct Push { Push(const Push&) = delete; Push& operator=(const Push&) = delete; Push(CUcontext c) { ck(cuCtxPushCurrent(c)); } ~Push() { cuCtxPopCurrent(nullptr); } };
void g11() { Push p(ctx); std::async(std::launch::deferred, [] { cuCtxSynchronize(); }).get(); }
