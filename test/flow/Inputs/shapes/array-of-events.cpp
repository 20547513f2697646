// The new[] array of events is deleted, its events are not destroyed.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B12 { B12(const B12&) = delete; B12& operator=(const B12&) = delete; cudaEvent_t* e; int n; B12(int n) : e(new cudaEvent_t[n]), n(n) {
  for (int i = 0; i < n; i++) DIE(cudaEventCreate(e + i)); } // expect: unreleased-member
  ~B12() { delete[] e; } };
