// What an allocator hands out has to go back, and its `deallocate` has to take
// it, whether or not a call of either is in sight.
// RUN: %verify %s -- -std=c++17 -isystem %cuda_include/cccl

#include <cstdlib>
#include <cuda_runtime_api.h>
#include <cstdio>
#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_malloc_allocator.h>
#include <vector>

#define CHECK(call)                                                            \
  do {                                                                         \
    if ((call) != cudaSuccess)                                                 \
      abort();                                                                 \
  } while (0)

struct Allocator {
  virtual ~Allocator() = default;
  virtual void *obtain(size_t size) = 0;
  virtual void giveBack(void *block) = 0;
};

struct DeviceAllocator : Allocator {
  void *obtain(size_t size) override {
    void *block;
    CHECK(cudaMalloc(&block, size));
    return block;
  }
  void giveBack(void *block) override { cudaFree(block); }
};

// A pool hands out what it has kept, and wants it back all the same.
struct StackAllocator : Allocator {
  char *base, *top;
  StackAllocator() {
    CHECK(cudaMalloc((void **)&base, 4096));
    top = base;
  }
  StackAllocator(const StackAllocator &) = delete;
  StackAllocator &operator=(const StackAllocator &) = delete;
  ~StackAllocator() override { cudaFree(base); }
  void *obtain(size_t size) override { return (top += size) - size; }
  void giveBack(void *block) override { top = static_cast<char *>(block); }
};

void clearsAndReturns(Allocator &from) {
  void *block = from.obtain(64);
  cudaMemset(block, 0, 64);
  from.giveBack(block);
}

void clearsAndForgets(Allocator &from) {
  void *block = from.obtain(64); // expect: unreleased-resource
  cudaMemset(block, 0, 64);
}

// Each of the standard's pairs is judged by itself.
struct Resource {
  void *allocate(cudaStream_t stream, size_t size) {
    void *block;
    CHECK(cudaMallocAsync(&block, size, stream));
    return block;
  }
  void deallocate(cudaStream_t stream, void *block, size_t) {
    cudaFreeAsync(block, stream);
  }
  void *allocate_sync(size_t size) {
    return allocate(nullptr, size); // expect: unreleased-resource
  }
  void deallocate_sync(void *block, size_t) { printf("%p\n", block); }
};

// One of two kinds of block is not taken back.
struct Switchable {
  bool isPinned;
  void *get(size_t size) {
    void *block;
    if (isPinned)
      CHECK(cudaMallocHost(&block, size)); // expect: unreleased-resource
    else
      CHECK(cudaMalloc(&block, size));
    return block;
  }
  void put(void *block) {
    if (!isPinned)
      cudaFree(block);
  }
};

// A method that only uses a block is no `deallocate`.
struct Uploader {
  float *make(size_t count) {
    float *values;
    CHECK(cudaMalloc((void **)&values, count * sizeof(float)));
    return values;
  }
  void clear(float *values, size_t count) { cudaMemset(values, 0, count); }
};

// A free list is released at the end, or not.
class FreeList {
  std::vector<void *> idle;

public:
  FreeList() = default;
  FreeList(const FreeList &) = delete;
  FreeList &operator=(const FreeList &) = delete;
  ~FreeList() {}
  void *take() {
    void *block;
    if (idle.empty()) {
      CHECK(cudaMalloc(&block, 64)); // expect: unreleased-member
      return block;
    }
    block = idle.back();
    idle.pop_back();
    return block;
  }
  void put(void *block) { idle.push_back(block); }
};

// Thrust's own allocators.
void thrustBlocks() {
  thrust::device_ptr<void> kept = thrust::device_malloc(64);
  thrust::device_free(kept);
  thrust::device_malloc_allocator<float> from;
  auto lost = from.allocate(16); // expect: unreleased-resource
}

struct Counting : thrust::device_malloc_allocator<float> {
  size_t live = 0;
  pointer allocate(size_t count) {
    live += count;
    return device_malloc_allocator::allocate(count); // expect: unreleased-resource
  }
  void deallocate(pointer, size_t count) { live -= count; }
};

// An argument says which kind of memory it is.
// RUN: %exits 1 cudaleak check %s -- -std=c++17 -isystem %cuda_include/cccl \
// RUN:   | FileCheck %s --check-prefix=KIND
struct Source {
  virtual ~Source() = default;
  virtual void *take(size_t size, bool isPinned) = 0;
};

struct EitherSource : Source {
  void *take(size_t size, bool isPinned) override {
    void *block;
    if (isPinned)
      CHECK(cudaMallocHost(&block, size));
    else
      CHECK(cudaMalloc(&block, size));
    return block;
  }
};

void losesBoth(Source &source) {
  // KIND: warning: device memory 'weights' is never released
  void *weights = source.take(8, false); // expect: unreleased-resource
  // KIND: warning: pinned host memory 'staging' is never released
  void *staging = source.take(8, true); // expect: unreleased-resource
}
