// Correct: immortal singleton filled after construction.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct Fatal { Fatal(const Fatal&) = delete; Fatal& operator=(const Fatal&) = delete; Fatal() = default; void* p{}; void need() { if (!p) DIE(cudaMalloc(&p, 4)); } void clear() { if (p) DIE(cudaFree(p)); p = nullptr; } ~Fatal() { clear(); } };
Fatal& g5() { static auto* f = new Fatal; return *f; }
int main() { g5().need(); }
