// Free() on pinned blocks kept in a member vector.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
struct B12 { B12(const B12&) = delete; B12& operator=(const B12&) = delete; std::vector<void*> v; void add() { void* p; ck(cudaMallocHost(&p, 4)); v.push_back(p); } ~B12() { for (auto p : v)
  free(p); } }; // expect: mismatched-release
