// The statement that closes the cycle is in a helper, which is given the pool.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <memory>
#include <vector>
#include <stdexcept>

inline void check(int status) {
  if (status)
    throw std::runtime_error("cuda");
}

struct DeviceBuffer {
  void *data;

  DeviceBuffer() { check(cudaMalloc(&data, 4)); }
  DeviceBuffer(const DeviceBuffer &) = delete;
  DeviceBuffer &operator=(const DeviceBuffer &) = delete;
  ~DeviceBuffer() { cudaFree(data); }
};

struct Chunk;

struct ChunkPool {
  DeviceBuffer memory;
  std::vector<std::shared_ptr<Chunk>> chunks;
};

struct Chunk {
  std::shared_ptr<ChunkPool> pool;
};

void addChunk(const std::shared_ptr<ChunkPool> &pool) {
  auto chunk = std::make_shared<Chunk>();
  chunk->pool = pool;
  pool->chunks.push_back(chunk); // expect: ownership-cycle
}

void buildPool() { addChunk(std::make_shared<ChunkPool>()); }
