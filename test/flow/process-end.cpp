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

#define MUST(call) if (call) throw std::runtime_error("failed")
#define TEN(step) step(0); step(1); step(2); step(3); step(4); step(5); step(6); step(7); step(8); step(9)

// More losses than a summary has room for.
static void many() {
  void *a[10], *b[10], *c[10], *d[10];
#define ACQUIRE(i) MUST(cudaMalloc(&a[i], 8)); MUST(cudaMalloc(&b[i], 8)); MUST(cudaMalloc(&c[i], 8)); MUST(cudaMalloc(&d[i], 8))
#define RELEASE(i) cudaFree(a[i]); cudaFree(b[i]); cudaFree(c[i]); cudaFree(d[i])
  TEN(ACQUIRE);
  TEN(RELEASE);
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
  many();
  cudaFree(p);
}
