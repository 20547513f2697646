// One field of the elements of a member std::array is never released.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <array>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B8 { B8(const B8&) = delete; B8& operator=(const B8&) = delete; struct Slot { void* h; cudaEvent_t e; }; std::array<Slot, 2> s;
  B8() { for (auto& x : s) { DIE(cudaMallocHost(&x.h, 4));
    DIE(cudaEventCreate(&x.e)); } } // expect: unreleased-member
  ~B8() { for (auto& x : s) cudaFreeHost(x.h); } };
