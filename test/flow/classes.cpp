// Constructors, destructors, inheritance and templates.
// RUN: %verify %s -- -std=c++17

#include <cstdlib>
#include <cuda_runtime.h>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

static void throwOnError(cudaError_t status) {
  if (status != cudaSuccess)
    throw std::runtime_error("failed");
}

static void abortOnError(cudaError_t status) {
  if (status != cudaSuccess)
    std::abort();
}

struct NoCopy {
  NoCopy() = default;
  NoCopy(const NoCopy &) = delete;
  NoCopy &operator=(const NoCopy &) = delete;
};

// A correct owner, with a deep copy, a move, and copy-and-swap assignment.
class Buffer {
public:
  Buffer() = default;
  explicit Buffer(size_t size) : size(size) {
    if (size)
      throwOnError(cudaMalloc(&data, size));
  }
  Buffer(const Buffer &other) : Buffer(other.size) {
    throwOnError(cudaMemcpy(data, other.data, size, cudaMemcpyDefault));
  }
  Buffer(Buffer &&other) noexcept { swap(other); }
  Buffer &operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() {
    if (size)
      cudaFree(data);
  }
  void swap(Buffer &other) noexcept {
    std::swap(data, other.data);
    std::swap(size, other.size);
  }
  void *detach() {
    size = 0;
    return std::exchange(data, nullptr);
  }
  void resize(size_t newSize) { *this = Buffer(newSize); }

private:
  void *data = nullptr;
  size_t size = 0;
};

Buffer pickBuffer(bool big) {
  Buffer small(1), large(2);
  if (big)
    return large;
  return small;
}

void valueSemantics(size_t size) {
  Buffer original(size), copy = original, picked = pickBuffer(size > 3);
  original = copy;
  copy = std::move(picked);
  original.resize(size + 1);
  Buffer many[3] = {Buffer(1), Buffer(2), Buffer(3)};
  struct {
    Buffer first, second;
  } both{Buffer(1), Buffer(2)};
  const Buffer &kept = Buffer(4);
  auto *heap = new Buffer(5);
  delete heap;
  cudaFree(Buffer(6).detach());
}

void detachedAndLost() {
  Buffer buffer(8); // expect: unreleased-resource
  void *data = buffer.detach();
  cudaMemset(data, 0, 8);
}

// Copies share the memory, and the last one frees it.
class SharedBuffer {
public:
  SharedBuffer() {
    abortOnError(cudaMalloc(&data, 8));
    count = new int(1);
  }
  SharedBuffer(const SharedBuffer &other)
      : data(other.data), count(other.count) {
    ++*count;
  }
  SharedBuffer &operator=(const SharedBuffer &) = delete;
  ~SharedBuffer() {
    if (--*count == 0) {
      cudaFree(data);
      delete count;
    }
  }

private:
  void *data;
  int *count;
};

void shareBuffer() {
  SharedBuffer original;
  SharedBuffer copy = original;
}

// Its copy constructor copies the handle.
class ShallowEvent { // expect: copyable-owner
public:
  ShallowEvent() { abortOnError(cudaEventCreate(&event)); }
  ShallowEvent(const ShallowEvent &other) : event(other.event) {}
  ShallowEvent &operator=(const ShallowEvent &) = delete;
  ~ShallowEvent() { cudaEventDestroy(event); }

private:
  cudaEvent_t event;
};

// Its move assignment overwrites the stream that it holds.
class LossyMove {
public:
  LossyMove() { abortOnError(cudaStreamCreate(&stream)); }
  LossyMove(LossyMove &&other) noexcept
      : stream(std::exchange(other.stream, nullptr)) {}
  LossyMove &operator=(LossyMove &&other) noexcept {
    stream = other.stream; // expect: unreleased-member
    other.stream = nullptr;
    return *this;
  }
  ~LossyMove() {
    if (stream)
      cudaStreamDestroy(stream);
  }

private:
  cudaStream_t stream;
};

// It has no destructor, but a method that releases.
class ClosedByOwner {
public:
  void open() { abortOnError(cudaStreamCreate(&stream)); }
  void close() { cudaStreamDestroy(stream); }

private:
  cudaStream_t stream = nullptr;
};

class NoTeardown {
public:
  void open() {
    abortOnError(cudaStreamCreate(&stream)); // expect: unreleased-member
  }

private:
  cudaStream_t stream = nullptr;
};

// It frees 'data' to make room, but not in its destructor.
class OnlyRegrows : NoCopy {
public:
  ~OnlyRegrows() { cudaFree(header); }
  void reserve(size_t size) {
    cudaFree(data);
    abortOnError(cudaMalloc(&data, size)); // expect: unreleased-member
    if (!header)
      abortOnError(cudaMalloc(&header, 8));
  }

private:
  void *data = nullptr, *header = nullptr;
};

// It deletes the array of events, but does not destroy them.
class StreamPool : NoCopy {
public:
  explicit StreamPool(int count)
      : streams(count), events(new cudaEvent_t[count]) {
    for (auto &stream : streams)
      abortOnError(cudaStreamCreate(&stream));
    for (int i = 0; i < count; ++i)
      abortOnError(cudaEventCreate(&events[i])); // expect: unreleased-member
  }
  ~StreamPool() {
    for (auto stream : streams)
      cudaStreamDestroy(stream);
    delete[] events;
  }

private:
  std::vector<cudaStream_t> streams;
  cudaEvent_t *events;
};

// It is never destroyed, so it needs no teardown.
class Singleton {
public:
  static Singleton &get() {
    static auto *instance = new Singleton;
    return *instance;
  }

private:
  Singleton() { abortOnError(cudaStreamCreate(&stream)); }
  cudaStream_t stream;
};

void useSingleton() { Singleton::get(); }

class PinnedAsDevice : NoCopy {
public:
  PinnedAsDevice() { abortOnError(cudaMallocHost(&pinned, 8)); }
  ~PinnedAsDevice() {
    cudaFree(pinned); // expect: mismatched-release
  }

private:
  void *pinned;
};

struct Layer : NoCopy {
  virtual ~Layer() = default;
  virtual void adopt(void *) {}
};

struct Dense : Layer {
  Dense() { abortOnError(cudaMalloc(&weights, 8)); }
  ~Dense() override {
    cudaFree(weights);
    cudaFree(adopted);
  }
  void adopt(void *buffer) override {
    cudaFree(std::exchange(adopted, buffer));
  }
  void *weights, *adopted = nullptr;
};

// Layers are destroyed, and given memory, through their base class.
void polymorphic(Layer &given) {
  std::unique_ptr<Layer> owned = std::make_unique<Dense>();
  Layer *raw = new Dense;
  delete raw;
  void *buffer;
  abortOnError(cudaMalloc(&buffer, 8));
  given.adopt(buffer);
}

struct Impl {
  cudaStream_t stream = nullptr;
};

// It releases a field of the struct that it points to.
class Facade : NoCopy {
public:
  Facade() : impl(std::make_unique<Impl>()) {
    abortOnError(cudaStreamCreate(&impl->stream));
  }
  ~Facade() { cudaStreamDestroy(impl->stream); }

private:
  std::unique_ptr<Impl> impl;
};

void useFacade() { Facade facade; }

// Its own 'new' and 'delete' acquire and release.
struct Managed {
  static void *operator new(size_t size) {
    void *memory;
    abortOnError(cudaMallocManaged(&memory, size));
    return memory;
  }
  static void operator delete(void *memory) { cudaFree(memory); }
  int value;
};

void newAndDeleteManaged() { delete new Managed; }

// The memory is freed through the object that was built in it.
void placementNew() {
  void *raw;
  abortOnError(cudaMallocManaged(&raw, sizeof(Impl)));
  Impl *object = new (raw) Impl;
  object->~Impl();
  cudaFree(object);
}

struct UnrelatedError {};

void caughtByType() {
  void *data;
  abortOnError(cudaMalloc(&data, 8));
  try {
    throwOnError(cudaMemset(data, 0, 8));
  } catch (const std::exception &) {
    cudaFree(data);
    throw;
  }
  cudaFree(data);
}

// The handler that frees does not match what is thrown.
void caughtAnotherType() {
  void *data;
  abortOnError(cudaMalloc(&data, 8)); // expect: leak-on-error
  try {
    throwOnError(cudaMemset(data, 0, 8));
  } catch (const UnrelatedError &) {
    cudaFree(data);
    throw;
  }
  cudaFree(data);
}

// An exception ends the process here, so nothing leaks.
void terminates() noexcept {
  void *data;
  abortOnError(cudaMalloc(&data, 8));
  throwOnError(cudaMemset(data, 0, 8));
  cudaFree(data);
}

template <class T> void neverInstantiated(const T *from, int count) {
  T *output, *input;
  cudaMalloc(&output, count * sizeof(T));
  cudaMalloc((void **)&input, count * sizeof(T)); // expect: unreleased-resource
  cudaMemcpy(input, from, count * sizeof(T), cudaMemcpyDefault);
  cudaFree(output);
}

// The unknown sink may take the memory over.
template <class Sink> void neverInstantiatedSink(Sink &sink) {
  void *data;
  abortOnError(cudaMalloc(&data, 8));
  sink.take(data);
}

template <bool Wanted> void neverInstantiatedFlag() {
  void *data;
  if (Wanted)
    abortOnError(cudaMalloc(&data, 8));
  if (Wanted)
    cudaFree(data);
}

template <class T> class NeverInstantiated { // expect: copyable-owner
public:
  NeverInstantiated() {
    cudaMalloc(&keys, sizeof(T));
    cudaMalloc(&values, sizeof(T)); // expect: unreleased-member
  }
  ~NeverInstantiated() { cudaFree(keys); }

private:
  T *keys, *values;
};

template <class T> void instantiatedTwice() {
  T *data;
  cudaMalloc(&data, sizeof(T)); // expect: unreleased-resource
}

template void instantiatedTwice<int>();
template void instantiatedTwice<char>();
