// Constructors, destructors, inheritance and templates.
// RUN: %verify %s -- -std=c++17

#include <cstdlib>
#include <cuda_runtime.h>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

static void ok(cudaError_t e) {
  if (e != cudaSuccess) throw std::runtime_error("failed");
}
static void must(cudaError_t e) {
  if (e != cudaSuccess) std::abort();
}

struct NoCopy {
  NoCopy() = default;
  NoCopy(const NoCopy &) = delete;
  NoCopy &operator=(const NoCopy &) = delete;
};

class Buffer {
public:
  Buffer() = default;
  explicit Buffer(size_t n) : n(n) { if (n) ok(cudaMalloc(&p, n)); }
  Buffer(const Buffer &other) : Buffer(other.n) { ok(cudaMemcpy(p, other.p, n, cudaMemcpyDefault)); }
  Buffer(Buffer &&other) noexcept { swap(other); }
  Buffer &operator=(Buffer other) noexcept { swap(other); return *this; }
  ~Buffer() { if (n) cudaFree(p); }
  void swap(Buffer &other) noexcept { std::swap(p, other.p); std::swap(n, other.n); }
  void *detach() { n = 0; return std::exchange(p, nullptr); }
  void resize(size_t m) { *this = Buffer(m); }

private:
  void *p = nullptr;
  size_t n = 0;
};

Buffer made(bool big) {
  Buffer small(1), large(2);
  if (big) return large;
  return small;
}

void valueSemantics(size_t n) {
  Buffer a(n), b = a, c = made(n > 3);
  a = b;
  b = std::move(c);
  a.resize(n + 1);
  Buffer many[3] = {Buffer(1), Buffer(2), Buffer(3)};
  struct { Buffer first, second; } both{Buffer(1), Buffer(2)};
  const Buffer &kept = Buffer(4);
  auto *heap = new Buffer(5);
  delete heap;
  cudaFree(Buffer(6).detach());
}

void detached() {
  Buffer a(8); // expect: unreleased-resource
  void *p = a.detach();
  cudaMemset(p, 0, 8);
}

class Counted {
public:
  Counted() { must(cudaMalloc(&p, 8)); count = new int(1); }
  Counted(const Counted &other) : p(other.p), count(other.count) { ++*count; }
  Counted &operator=(const Counted &) = delete;
  ~Counted() {
    if (--*count == 0) { cudaFree(p); delete count; }
  }

private:
  void *p;
  int *count;
};

void counted() {
  Counted a;
  Counted b = a;
}

class Shallow { // expect: copyable-owner
public:
  Shallow() { must(cudaEventCreate(&e)); }
  Shallow(const Shallow &other) : e(other.e) {}
  Shallow &operator=(const Shallow &) = delete;
  ~Shallow() { cudaEventDestroy(e); }

private:
  cudaEvent_t e;
};

class LossyMove {
public:
  LossyMove() { must(cudaStreamCreate(&s)); }
  LossyMove(LossyMove &&other) noexcept : s(std::exchange(other.s, nullptr)) {}
  LossyMove &operator=(LossyMove &&other) noexcept {
    s = other.s; // expect: unreleased-member
    other.s = nullptr;
    return *this;
  }
  ~LossyMove() { if (s) cudaStreamDestroy(s); }

private:
  cudaStream_t s;
};

class ClosedByOwner {
public:
  void open() { must(cudaStreamCreate(&s)); }
  void close() { cudaStreamDestroy(s); }

private:
  cudaStream_t s = nullptr;
};

class NoTeardown {
public:
  void open() { must(cudaStreamCreate(&s)); } // expect: unreleased-member

private:
  cudaStream_t s = nullptr;
};

class OnlyRegrows : NoCopy {
public:
  ~OnlyRegrows() { cudaFree(other); }
  void reserve(size_t n) {
    cudaFree(p);
    must(cudaMalloc(&p, n)); // expect: unreleased-member
    if (!other) must(cudaMalloc(&other, 8));
  }

private:
  void *p = nullptr, *other = nullptr;
};

class Pool : NoCopy {
public:
  explicit Pool(int n) : streams(n), events(new cudaEvent_t[n]) {
    for (auto &s : streams) must(cudaStreamCreate(&s));
    for (int i = 0; i < n; ++i) must(cudaEventCreate(&events[i])); // expect: unreleased-member
  }
  ~Pool() {
    for (auto s : streams) cudaStreamDestroy(s);
    delete[] events;
  }

private:
  std::vector<cudaStream_t> streams;
  cudaEvent_t *events;
};

class Singleton {
public:
  static Singleton &get() { static auto *only = new Singleton; return *only; }

private:
  Singleton() { must(cudaStreamCreate(&s)); }
  cudaStream_t s;
};
void useSingleton() { Singleton::get(); }

class PinnedAsDevice : NoCopy {
public:
  PinnedAsDevice() { must(cudaMallocHost(&p, 8)); }
  ~PinnedAsDevice() { cudaFree(p); } // expect: mismatched-release

private:
  void *p;
};

struct Layer : NoCopy {
  virtual ~Layer() = default;
  virtual void adopt(void *) {}
};
struct Dense : Layer {
  Dense() { must(cudaMalloc(&weights, 8)); }
  ~Dense() override { cudaFree(weights); cudaFree(adopted); }
  void adopt(void *p) override { cudaFree(std::exchange(adopted, p)); }
  void *weights, *adopted = nullptr;
};

void polymorphic(Layer &given) {
  std::unique_ptr<Layer> a = std::make_unique<Dense>();
  Layer *b = new Dense;
  delete b;
  void *p;
  must(cudaMalloc(&p, 8));
  given.adopt(p);
}

struct Impl { cudaStream_t stream = nullptr; };
class Facade : NoCopy {
public:
  Facade() : impl(std::make_unique<Impl>()) { must(cudaStreamCreate(&impl->stream)); }
  ~Facade() { cudaStreamDestroy(impl->stream); }

private:
  std::unique_ptr<Impl> impl;
};
void facade() { Facade f; }

struct Managed {
  static void *operator new(size_t n) { void *p; must(cudaMallocManaged(&p, n)); return p; }
  static void operator delete(void *p) { cudaFree(p); }
  int x;
};
void managed() { delete new Managed; }

void placed() {
  void *raw;
  must(cudaMallocManaged(&raw, sizeof(Impl)));
  Impl *object = new (raw) Impl;
  object->~Impl();
  cudaFree(object);
}

struct Specific {};
void caughtByType() {
  void *p;
  must(cudaMalloc(&p, 8));
  try { ok(cudaMemset(p, 0, 8)); } catch (const std::exception &) { cudaFree(p); throw; }
  cudaFree(p);
}
void caughtAnotherType() {
  void *p;
  must(cudaMalloc(&p, 8)); // expect: leak-on-error
  try { ok(cudaMemset(p, 0, 8)); } catch (const Specific &) { cudaFree(p); throw; }
  cudaFree(p);
}
void terminates() noexcept {
  void *p;
  must(cudaMalloc(&p, 8));
  ok(cudaMemset(p, 0, 8));
  cudaFree(p);
}

template <class T> void neverInstantiated(const T *from, int n) {
  T *a, *b;
  cudaMalloc(&a, n * sizeof(T));
  cudaMalloc((void **)&b, n * sizeof(T)); // expect: unreleased-resource
  cudaMemcpy(b, from, n * sizeof(T), cudaMemcpyDefault);
  cudaFree(a);
}

template <class Sink> void neverInstantiatedSink(Sink &sink) {
  void *p;
  must(cudaMalloc(&p, 8));
  sink.take(p);
}

template <bool Wanted> void neverInstantiatedFlag() {
  void *p;
  if (Wanted) must(cudaMalloc(&p, 8));
  if (Wanted) cudaFree(p);
}

template <class T> class NeverInstantiated { // expect: copyable-owner
public:
  NeverInstantiated() {
    cudaMalloc(&a, sizeof(T));
    cudaMalloc(&b, sizeof(T)); // expect: unreleased-member
  }
  ~NeverInstantiated() { cudaFree(a); }

private:
  T *a, *b;
};

template <class T> void instantiatedTwice() {
  T *p;
  cudaMalloc(&p, sizeof(T)); // expect: unreleased-resource
}
template void instantiatedTwice<int>();
template void instantiatedTwice<char>();
