#include <cuda_runtime.h>

int main() {
  void *lost;
  cudaMalloc(&lost, 48);
}
