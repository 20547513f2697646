// Correct: the handler falls back to cudaStreamPerThread.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
void g7() { cudaStream_t s = nullptr; bool own = true; try { ck(cudaStreamCreate(&s)); } catch (...) { s = cudaStreamPerThread; own = false; } cudaStreamSynchronize(s); if (own) cudaStreamDestroy(s); }
