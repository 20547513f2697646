// A failure that ends the process leaks nothing, wherever it starts.
// RUN: %verify %s

#include <cstdlib>
#include <cuda_runtime.h>
#include <stdexcept>

#define TRY(call) if (cudaError_t e = (call)) return e

static cudaError_t fatalForMain() {
  void *p;
  TRY(cudaMalloc(&p, 8));
  TRY(cudaMemset(p, 0, 8));
  return cudaFree(p);
}

static cudaError_t survived() {
  void *p;
  TRY(cudaMalloc(&p, 8)); // expect: leak-on-error
  TRY(cudaMemset(p, 0, 8));
  return cudaFree(p);
}

static void uncaught() {
  void *p;
  if (cudaMalloc(&p, 8) || cudaMemset(p, 0, 8)) throw std::runtime_error("failed");
  cudaFree(p);
}

static void *kept;

int main(int argc, char **) {
  void *p, *q;
  TRY(cudaMalloc(&kept, 8));
  TRY(cudaMalloc(&p, 8));
  TRY(cudaMalloc(&q, 8)); // expect: unreleased-resource
  if (argc > 5) return 2;
  if (survived() != cudaSuccess) cudaMemset(p, 0, 8);
  TRY(fatalForMain());
  uncaught();
  cudaFree(p);
}
