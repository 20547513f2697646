// Throws from a lambda run by std::for_each are not seen.
#include <algorithm>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <vector>
#include <stdexcept>
inline void ck(int e) { if (e) throw std::runtime_error("cuda"); }
void b25(std::vector<void*>& in) { cudaEvent_t e;
  ck(cudaEventCreate(&e)); // expect: leak-on-error
  std::for_each(in.begin(), in.end(), [](void* p) { ck(cudaMemset(p, 0, 4)); }); cudaEventDestroy(e); }
struct B52 { B52(const B52&) = delete; B52& operator=(const B52&) = delete; std::vector<void*> v; ~B52() { std::for_each(v.begin(), v.end(), [](void* p) { ck(cudaFree(p)); }); } }; // expect: throwing-cleanup
