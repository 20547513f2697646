// Handles in containers, and containers that behave as the standard says.
// RUN: %verify %s -- -std=c++17

#include <cstdlib>
#include <cuda_runtime_api.h>
#include <map>
#include <set>
#include <vector>

#define CHECK(call)                                                            \
  do {                                                                         \
    if ((call) != cudaSuccess)                                                 \
      abort();                                                                 \
  } while (0)

struct NoCopies {
  NoCopies() = default;
  NoCopies(const NoCopies &) = delete;
  NoCopies &operator=(const NoCopies &) = delete;
};

class Lanes : NoCopies {
  std::map<int, cudaStream_t> main;
  std::map<int, std::vector<cudaStream_t>> spare;

public:
  void add(int device) {
    CHECK(cudaStreamCreate(&main[device]));
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream)); // expect: unreleased-member
    spare[device].push_back(stream);
  }
  ~Lanes() {
    for (auto &[device, stream] : main)
      cudaStreamDestroy(stream);
  }
};

// Erasing an element loses its handle.
class Clients : NoCopies {
  std::map<int, cudaStream_t> streams;

public:
  void join(int client) {
    CHECK(cudaStreamCreate(&streams[client])); // expect: unreleased-member
  }
  void leave(int client) { streams.erase(client); }
  ~Clients() {
    for (auto &entry : streams)
      cudaStreamDestroy(entry.second);
  }
};

// `emplace` keeps the value that is there.
void addsTwice(int key) {
  std::map<int, void *> blocks;
  void *first, *second;
  CHECK(cudaMalloc(&first, 8));
  CHECK(cudaMalloc(&second, 8)); // expect: unreleased-resource
  blocks.emplace(key, first);
  blocks.emplace(key, second);
  cudaFree(blocks[key]);
}

// A copy of a container is another container.
void releasesThroughCopy() {
  std::vector<void *> blocks(1);
  CHECK(cudaMalloc(&blocks[0], 8));
  std::vector<void *> copy = blocks;
  blocks[0] = nullptr;
  cudaFree(copy[0]);
}

// A key is not kept, unless the keys are released.
static std::map<void *, size_t> sizes, owned;
void records() {
  void *block;
  CHECK(cudaMalloc(&block, 8)); // expect: unreleased-resource
  sizes[block] = 8;
}
void adopts() {
  void *block;
  CHECK(cudaMalloc(&block, 8));
  owned[block] = 8;
}
void releaseAll() {
  for (auto &[block, size] : owned)
    cudaFree(block);
}

// A set builds its element from the arguments, by an inherited constructor.
struct Span {
  Span(void *start, size_t size) : start(start), size(size) {}
  bool operator<(const Span &other) const { return start < other.start; }
  void *start;
  size_t size;
};
struct Block : Span {
  using Span::Span;
};
class Arena : NoCopies {
  std::set<Block> blocks;
  Block first{nullptr, 0};

public:
  Arena() {
    void *start;
    CHECK(cudaMalloc(&start, 64));
    first = {start, 64};
  }
  void grow() {
    void *start;
    CHECK(cudaMalloc(&start, 64));
    blocks.emplace(start, 64);
  }
  ~Arena() {
    cudaFree(first.start);
    for (const Block &each : blocks)
      cudaFree(each.start);
  }
};

// A global container that only grows.
static std::vector<cudaEvent_t> trace;
void mark() {
  cudaEvent_t event;
  CHECK(cudaEventCreate(&event));
  trace.push_back(event); // expect: unreleased-resource
}

// The old block is copied before it is released, on one of two paths that
// release it.
class Growing : NoCopies {
  void *data = nullptr;

public:
  void resize(size_t size) {
    if (size == 0) {
      cudaFree(data);
      data = nullptr;
      return;
    }
    void *larger;
    CHECK(cudaMalloc(&larger, size));
    cudaMemcpy(larger, data, 8, cudaMemcpyDeviceToDevice);
    cudaFree(data);
    data = larger;
  }
  ~Growing() { cudaFree(data); }
};
void grows(Growing &values, size_t size) { values.resize(size); }

// {fmt} only borrows what it prints.
namespace fmt {
inline namespace v11 {
void print(const char *format, void *argument);
}
} // namespace fmt
void logs() {
  void *block;
  CHECK(cudaMalloc(&block, 8)); // expect: unreleased-resource
  fmt::print("{}", block);
}
