// Correct: a unique_ptr deleter pops the context.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
void g6(CUcontext c) { ck(cuCtxPushCurrent(c)); std::unique_ptr<CUctx_st, void (*)(CUcontext)> g(c, [](CUcontext) { cuCtxPopCurrent(nullptr); }); ck(cuCtxSynchronize()); }
