// Ordinary programs run to their end, and the simulator's memory is coherent.
// RUN: %nvcc %s -o %t -lcublas -lcufft -lcusolver -lnvrtc %driver
#include "Inputs/scenario.h"
#include <atomic>
#include <cublas_v2.h>
#include <cuda.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <nvrtc.h>
#include <thrust/device_vector.h>
#include <thrust/sort.h>

__managed__ int managed;
__constant__ int table[4];
__global__ void touch(int *cell) { *cell = managed + table[0]; }

// RUN: %run -- %t kernels 2>&1 | FileCheck %s --check-prefix=KERNELS
// KERNELS: kernels did not run (skipped: 1)
// KERNELS: no findings
SCENARIO(kernels) {
  int *cells, values[4] = {1, 2, 3, 4}, back[4] = {};
  managed = 3;
  OK(cudaMalloc(&cells, sizeof values));
  OK(cudaMemcpyToSymbol(table, values, sizeof values));
  OK(cudaMemcpyFromSymbol(cells, table, sizeof values, 0, cudaMemcpyDeviceToDevice));
  OK(cudaMemset(cells + 3, 0, sizeof(int)));
  touch<<<1, 1>>>(cells);
  OK(cudaGetLastError());
  OK(cudaMemcpy(back, cells, sizeof back, cudaMemcpyDeviceToHost));
  REQUIRE(back[2] == 3 && back[3] == 0);
  return cudaFree(cells);
}

// RUN: %run -- %t sorts
SCENARIO(sorts) {
  thrust::device_vector<int> keys(1 << 16, 7);
  thrust::sort(keys.begin(), keys.end());
  return 0;
}

// Misuse gets the errors that the toolkit documents.
// RUN: %run -- %t errors
SCENARIO(errors) {
  CUdeviceptr address;
  REQUIRE(cuMemAlloc(&address, 8) == CUDA_ERROR_NOT_INITIALIZED);
  OK(cuInit(0));
  REQUIRE(cuMemAlloc(&address, 8) == CUDA_ERROR_INVALID_CONTEXT);
  REQUIRE(cuCtxPopCurrent(nullptr) == CUDA_ERROR_INVALID_CONTEXT);
  REQUIRE(cudaSetDevice(99) == cudaErrorInvalidDevice);
  void *memory;
  REQUIRE(cudaMalloc(&memory, size_t{1} << 50) == cudaErrorMemoryAllocation);
  REQUIRE(cudaPeekAtLastError() == cudaErrorMemoryAllocation);
  REQUIRE(cudaGetLastError() == cudaErrorMemoryAllocation);
  OK(cudaGetLastError());
  REQUIRE(cuMemAlloc(&address, 0) == CUDA_ERROR_INVALID_VALUE);
  OK(cudaMalloc(&memory, 0));
  REQUIRE(!memory);
  OK(cuMemFree(0));
  OK(cudaFreeHost(nullptr));
  REQUIRE(cudaFree(&memory) == cudaErrorInvalidValue);
  REQUIRE(cudaHostUnregister(&memory) == cudaErrorHostMemoryNotRegistered);
  REQUIRE(cudaStreamDestroy(nullptr) == cudaErrorInvalidResourceHandle);
  REQUIRE(cudaEventDestroy(nullptr) == cudaErrorInvalidResourceHandle);
  OK(cudaMalloc(&memory, 8));
  char host[16];
  REQUIRE(cudaMemcpy(memory, host, 16, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  REQUIRE(cudaMemcpy(nullptr, host, 8, cudaMemcpyHostToDevice) == cudaErrorInvalidValue);
  cudaGraph_t graph;
  REQUIRE(cudaStreamEndCapture(cudaStreamPerThread, &graph) == cudaErrorIllegalState);
  REQUIRE(cudaGetErrorName(cudaErrorIllegalState) == std::string("cudaErrorIllegalState"));
  const char *name;
  OK(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, &name));
  REQUIRE(name == std::string("CUDA_ERROR_INVALID_CONTEXT"));
  return cuMemFree(reinterpret_cast<CUdeviceptr>(memory));
}

// RUN: %run -- %t graphs
SCENARIO(graphs) {
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  void *memory;
  OK(cudaStreamCreate(&stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cudaMallocAsync(&memory, 64, stream));
  OK(cudaFreeAsync(memory, stream));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  OK(cudaGraphLaunch(exec, stream));
  static std::atomic<bool> ran;
  OK(cudaLaunchHostFunc(stream, [](void *) { ran = true; }, nullptr));
  OK(cudaStreamSynchronize(stream));
  REQUIRE(ran);
  OK(cudaGraphExecDestroy(exec));
  OK(cudaStreamBeginCaptureToGraph(stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  OK(cudaStreamEndCapture(stream, nullptr));
  OK(cudaGraphDestroy(graph));
  return cudaStreamDestroy(stream);
}

// RUN: %exits 1 %run -- %t libraries | FileCheck %s --check-prefix=LIBRARIES --implicit-check-not=warning
SCENARIO(libraries) {
  cublasHandle_t blas;
  // LIBRARIES: simulator.cu:[[#@LINE+1]]:{{.*}} warning: leak of 1 handle (cuBLAS handle) from 'cublasCreate'
  OK(cublasCreate(&blas));
  float one = 1, *matrix;
  OK(cudaMalloc(&matrix, 64));
  OK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, matrix, 2, matrix + 4, 2, &one, matrix + 8, 2));
  cufftHandle plans[2] = {-1, -1};
  // LIBRARIES: simulator.cu:[[#@LINE+1]]:{{.*}} warning: leak of 1 handle (cuFFT plan) from 'cufftPlan1d'
  OK(cufftPlan1d(&plans[0], 8, CUFFT_C2C, 1));
  REQUIRE(plans[1] == -1);
  cusolverDnHandle_t solver;
  int workspace = -1;
  OK(cusolverDnCreate(&solver));
  OK(cusolverDnSgetrf_bufferSize(solver, 2, 2, matrix, 2, &workspace));
  REQUIRE(workspace > 0);
  OK(cusolverDnDestroy(solver));
  // The real NVRTC needs no device.
  nvrtcProgram program;
  // LIBRARIES: simulator.cu:[[#@LINE+1]]:{{.*}} warning: leak of 1 handle (NVRTC program)
  OK(nvrtcCreateProgram(&program, "no such syntax", nullptr, 0, nullptr, nullptr));
  REQUIRE(nvrtcCompileProgram(program, 0, nullptr) == NVRTC_ERROR_COMPILATION);
  return cudaFree(matrix);
}

// RUN: %run -- %t virtual_memory
SCENARIO(virtual_memory) {
  OK(cudaSetDevice(0));
  CUmemAllocationProp kind = {CU_MEM_ALLOCATION_TYPE_PINNED, {}, {CU_MEM_LOCATION_TYPE_DEVICE}};
  size_t page;
  CUdeviceptr start;
  OK(cuMemGetAllocationGranularity(&page, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM));
  OK(cuMemAddressReserve(&start, 2 * page, 0, 0, 0));
  for (CUdeviceptr at : {start, start + page}) {
    CUmemGenericAllocationHandle physical;
    OK(cuMemCreate(&physical, page, &kind, 0));
    OK(cuMemMap(at, page, 0, physical, 0));
    OK(cuMemRelease(physical));
  }
  OK(cuMemUnmap(start, 2 * page));
  return cuMemAddressFree(start, 2 * page);
}

// RUN: %exits 3 %run --simulated-devices=3 -- %t devices
SCENARIO(devices) {
  int count, warp;
  cudaDeviceProp properties;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDeviceProperties(&properties, count - 1));
  OK(cuDeviceGetAttribute(&warp, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 0));
  REQUIRE(warp == 32 && properties.warpSize == 32);
  return count;
}
