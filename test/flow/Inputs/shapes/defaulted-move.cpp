// Correct: a defaulted move empties the source vector.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
struct G8 { std::vector<cudaEvent_t> v; G8() = default; G8(G8&&) = default; ~G8() { for (auto e : v) cudaEventDestroy(e); } };
