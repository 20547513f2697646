// An event pool (deque) with no destructor.
#include <deque>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B4 { B4(const B4&) = delete; B4& operator=(const B4&) = delete; B4() = default; std::deque<cudaEvent_t> idle; cudaEvent_t take() { if (idle.empty()) for (int i = 0; i < 4; i++) { cudaEvent_t e;
  DIE(cudaEventCreate(&e)); idle.push_back(e); } auto e = idle.front(); idle.pop_front(); return e; } }; // expect: unreleased-member
