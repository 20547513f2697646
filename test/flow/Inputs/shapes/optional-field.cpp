// A handle kept in a std::optional field is never released.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <optional>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B5 { B5(const B5&) = delete; B5& operator=(const B5&) = delete; B5() = default; std::optional<cudaStream_t> s; void open() { if (s) return; cudaStream_t t;
  DIE(cudaStreamCreate(&t)); s = t; } }; // expect: unreleased-member
