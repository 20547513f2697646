// A failure that ends the process leaks nothing, wherever it starts.
// RUN: %verify %s

#include <cstdlib>
#include <cuda_runtime.h>
#include <stdexcept>

#define TRY(call)                                                              \
  if (cudaError_t status = (call))                                             \
  return status

// 'main' returns if this fails.
static cudaError_t fatalForMain() {
  void *data;
  TRY(cudaMalloc(&data, 8));
  TRY(cudaMemset(data, 0, 8));
  return cudaFree(data);
}

// 'main' carries on if this fails.
static cudaError_t survivedByMain() {
  void *data;
  TRY(cudaMalloc(&data, 8)); // expect: leak-on-error
  TRY(cudaMemset(data, 0, 8));
  return cudaFree(data);
}

// Nothing catches what this throws.
static void throwsUncaught() {
  void *data;
  if (cudaMalloc(&data, 8) || cudaMemset(data, 0, 8))
    throw std::runtime_error("failed");
  cudaFree(data);
}

#define MUST(call)                                                             \
  if (call)                                                                    \
  throw std::runtime_error("failed")
#define TEN_TIMES(step)                                                        \
  step(0);                                                                     \
  step(1);                                                                     \
  step(2);                                                                     \
  step(3);                                                                     \
  step(4);                                                                     \
  step(5);                                                                     \
  step(6);                                                                     \
  step(7);                                                                     \
  step(8);                                                                     \
  step(9)

// More losses than a summary has room for.
static void manyBuffers() {
  void *inputs[10], *outputs[10], *weights[10], *biases[10];
#define ACQUIRE(i)                                                             \
  MUST(cudaMalloc(&inputs[i], 8));                                             \
  MUST(cudaMalloc(&outputs[i], 8));                                            \
  MUST(cudaMalloc(&weights[i], 8));                                            \
  MUST(cudaMalloc(&biases[i], 8))
#define RELEASE(i)                                                             \
  cudaFree(inputs[i]);                                                         \
  cudaFree(outputs[i]);                                                        \
  cudaFree(weights[i]);                                                        \
  cudaFree(biases[i])
  TEN_TIMES(ACQUIRE);
  TEN_TIMES(RELEASE);
}

static void *kept;

int main(int argc, char **) {
  void *data, *forgotten;
  TRY(cudaMalloc(&kept, 8));
  TRY(cudaMalloc(&data, 8));
  TRY(cudaMalloc(&forgotten, 8)); // expect: unreleased-resource
  if (argc > 5)
    return 2;
  if (survivedByMain() != cudaSuccess)
    cudaMemset(data, 0, 8);
  TRY(fatalForMain());
  throwsUncaught();
  manyBuffers();
  cudaFree(data);
}
