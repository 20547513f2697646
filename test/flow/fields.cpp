// What other functions do with a field does not hide that its teardown forgets
// it, unless they may be its owner.
// RUN: %verify %s

#include <cstdlib>
#include <cuda_runtime.h>
#include <memory>
#include <vector>

#define CHECK(call)                                                            \
  do {                                                                         \
    if ((call) != cudaSuccess)                                                 \
      abort();                                                                 \
  } while (0)

void post(void (*callback)(void *), void *data);
void tick(void *);
void *publish(void *object);

struct NoCopies {
  NoCopies() = default;
  NoCopies(const NoCopies &) = delete;
  NoCopies &operator=(const NoCopies &) = delete;
};

// Its destructor releases one handle, so the other is only lent.
class Lender : NoCopies {
  cudaStream_t stream;
  void *scratch;

public:
  Lender() {
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&scratch, 8)); // expect: unreleased-member
  }
  void run() { post(tick, scratch); }
  ~Lender() { cudaStreamDestroy(stream); }
};

// It releases nothing, so the callback may be the owner.
class Courier : NoCopies {
  void *parcel;

public:
  Courier() { CHECK(cudaMalloc(&parcel, 8)); }
  void send() { post(tick, parcel); }
};

// It gives the handle up.
class Giver : NoCopies {
  void *gift;

public:
  Giver() { CHECK(cudaMalloc(&gift, 8)); }
  void send() {
    post(tick, gift);
    gift = nullptr;
  }
};

// Its destructor cleans up, so it may well run on an object that never sent.
class TidyGiver : NoCopies {
  cudaStream_t stream;
  void *gift;

public:
  TidyGiver() {
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&gift, 8)); // expect: unreleased-member
  }
  void send() {
    post(tick, gift);
    gift = nullptr;
  }
  ~TidyGiver() { cudaStreamDestroy(stream); }
};

void deliver(Giver &giver) { giver.send(); }

// The object goes where it is not followed, but is still the handle's owner.
struct Block : NoCopies {
  void *data;
  explicit Block(void *data) : data(data) {}
  ~Block() {}
};

void *makeBlock() {
  void *data;
  CHECK(cudaMalloc(&data, 8)); // expect: unreleased-member
  return publish(new Block(data));
}

struct GoodBlock : NoCopies {
  void *data;
  explicit GoodBlock(void *data) : data(data) {}
  ~GoodBlock() { cudaFree(data); }
};

void *makeGoodBlock() {
  void *data;
  CHECK(cudaMalloc(&data, 8));
  return publish(new GoodBlock(data));
}

struct Span {
  void *first;
};

// Neither a view of the buffer nor making room for a larger one releases it.
class Staging : NoCopies {
  void *buffer = nullptr;

  void grow(size_t size) {
    cudaFreeHost(buffer);
    CHECK(cudaMallocHost(&buffer, size)); // expect: unreleased-member
  }

public:
  Span view(size_t size) {
    grow(size);
    return {buffer};
  }
  ~Staging() {}
};

// The streams get into the field with their container.
class Lanes : NoCopies {
  std::vector<cudaStream_t> lanes;
  cudaEvent_t done = nullptr;

public:
  void open() {
    std::vector<cudaStream_t> fresh;
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream)); // expect: unreleased-member
    fresh.push_back(stream);
    lanes = std::move(fresh);
  }
  ~Lanes() { cudaEventDestroy(done); }
};

// Every constructor fills the field, so a method finds a handle there.
class Resizable : NoCopies {
  void *data;

public:
  Resizable() { cudaMalloc(&data, 8); } // expect: unreleased-member
  void resize(size_t size) { cudaMalloc(&data, size); }
  ~Resizable() { cudaFree(data); }
};

class FilledEitherWay : NoCopies {
  void *data = nullptr;

public:
  FilledEitherWay() {}
  explicit FilledEitherWay(size_t size) { cudaMalloc(&data, size); }
  void allocate(size_t size) { cudaMalloc(&data, size); }
  ~FilledEitherWay() { cudaFree(data); }
};

// A copy of it would not compile.
class Arena {
  std::vector<std::unique_ptr<int>> parts;
  void *data = nullptr;

public:
  ~Arena() { cudaFree(data); }
};

// Nothing sets its flag, so nothing throws.
class Untimed : NoCopies {
  bool timed = false;
  cudaEvent_t start = nullptr;

public:
  ~Untimed() {
    if (timed && cudaEventDestroy(start) != cudaSuccess)
      throw 1;
  }
};

class Timed : NoCopies {
  bool timed = false;
  cudaEvent_t start = nullptr;

public:
  void time() { timed = cudaEventCreate(&start) == cudaSuccess; }
  ~Timed() {
    if (timed && cudaEventDestroy(start) != cudaSuccess)
      throw 1; // expect: throwing-cleanup
  }
};
