// An owner is judged as an object that is made, opened, closed and destroyed.
// RUN: %verify %s

#include <cstdlib>
#include <cuda_runtime_api.h>
#include <memory>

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

// Two fields of one type are two slots.
struct Staging {
  void *data = nullptr;
};
class Filter : NoCopies {
  Staging input, output;

public:
  Filter() {
    CHECK(cudaMalloc(&input.data, 64));
    CHECK(cudaMalloc(&output.data, 64)); // expect: unreleased-member
  }
  ~Filter() { cudaFree(input.data); }
};

// The destructor would release it, but the closer has cleared it by then.
class Decoder : NoCopies {
  cudaStream_t stream = nullptr;
  void *frame = nullptr;

public:
  void open() {
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaMalloc(&frame, 64)); // expect: unreleased-member
  }
  void close() {
    cudaStreamDestroy(stream);
    stream = nullptr;
    frame = nullptr;
  }
  ~Decoder() {
    if (stream)
      cudaStreamDestroy(stream);
    cudaFree(frame);
  }
};

// A partial closer leaves the rest to the destructor.
class Index : NoCopies {
  void *table = nullptr, *cache = nullptr;

public:
  Index() {
    CHECK(cudaMalloc(&table, 64));
    CHECK(cudaMalloc(&cache, 64));
  }
  void dropCache() {
    cudaFree(cache);
    cache = nullptr;
  }
  ~Index() {
    cudaFree(cache);
    cudaFree(table);
  }
};

// The opener fails before it sets the flag that the destructor tests.
class Session : NoCopies {
  cudaStream_t stream = nullptr;
  void *scratch = nullptr;
  bool isOpen = false;

public:
  bool open() {
    if (cudaStreamCreate(&stream)) // expect: leak-on-error
      return false;
    if (cudaMalloc(&scratch, 64))
      return false;
    return isOpen = true;
  }
  ~Session() {
    if (!isOpen)
      return;
    cudaFree(scratch);
    cudaStreamDestroy(stream);
  }
};

// A rollback that leaves a field dangling rules out a later teardown.
struct Pipe {
  void *input, *output;
  cudaStream_t stream;
};
int openPipe(Pipe *pipe) {
  CHECK(cudaMalloc(&pipe->input, 64));
  CHECK(cudaMalloc(&pipe->output, 64)); // expect: leak-on-error
  if (cudaStreamCreate(&pipe->stream)) {
    cudaFree(pipe->input);
    return -1;
  }
  return 0;
}
void closePipe(Pipe *pipe) {
  cudaStreamDestroy(pipe->stream);
  cudaFree(pipe->output);
  cudaFree(pipe->input);
}

// It is refilled only if it is full.
class Array : NoCopies {
  void *data = nullptr;

public:
  void initialize(size_t size) {
    if (data)
      abort();
    CHECK(cudaMalloc(&data, size));
  }
  void resize(size_t size) {
    if (!data)
      abort();
    data = nullptr;
    initialize(size); // expect: unreleased-member
  }
  ~Array() { cudaFree(data); }
};

// Which deleter runs is known only from the constructor.
using OwnedEvent = std::unique_ptr<cudaEvent_t, void (*)(cudaEvent_t *)>;
class Fence {
  OwnedEvent event{new cudaEvent_t, [](cudaEvent_t *own) {
                     cudaEventDestroy(*own);
                     delete own;
                   }};

public:
  Fence() { CHECK(cudaEventCreate(event.get())); }
};
class Marker {
  OwnedEvent event{new cudaEvent_t, [](cudaEvent_t *own) { delete own; }};

public:
  Marker() { CHECK(cudaEventCreate(event.get())); } // expect: unreleased-member
};

// A base's destructor with no body cannot name the field.
struct Learner {
  virtual ~Learner();
};
class DeviceLearner : Learner, NoCopies {
  cudaStream_t stream = nullptr;

public:
  DeviceLearner() {
    CHECK(cudaStreamCreate(&stream)); // expect: unreleased-member
  }
  ~DeviceLearner() override {}
};

// Pointers into a block, and a thread's copy of a handle, are views.
thread_local cudaStream_t currentStream;
class Solver : NoCopies {
  char *block, *weights;
  cudaStream_t stream;

public:
  Solver() {
    CHECK(cudaMalloc((void **)&block, 64)); // expect: unreleased-member
    weights = block + 16;
    CHECK(cudaStreamCreate(&stream));
    currentStream = stream;
  }
  ~Solver() { cudaStreamDestroy(stream); }
};

// A shutdown is held to the globals that its init fills.
static cudaStream_t workStream;
static void *lookupTable;
void initLibrary() {
  CHECK(cudaStreamCreate(&workStream));
  CHECK(cudaMalloc(&lookupTable, 64)); // expect: unreleased-member
}
void shutDownLibrary() { cudaStreamDestroy(workStream); }

// Each path puts the handle in one of two fields.
class Transfers : NoCopies {
  cudaStream_t upward = nullptr, downward = nullptr;

public:
  void open(bool isUpward) {
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream)); // expect: unreleased-member
    if (isUpward)
      upward = stream;
    else
      downward = stream;
  }
  ~Transfers() { cudaStreamDestroy(downward); }
};

// The only release is for the other kind of memory.
class Pixels : NoCopies {
  void *data = nullptr;
  bool isPinned;

public:
  explicit Pixels(bool pins) : isPinned(pins) {
    if (pins)
      CHECK(cudaMallocHost(&data, 64)); // expect: unreleased-member
    else
      data = malloc(64);
  }
  void adopt(void *block) { data = block; }
  ~Pixels() {
    if (!isPinned)
      free(data);
  }
};

// A function that compares with what it last set is called more than once.
class Ring : NoCopies {
  void *slots[2] = {};
  int slotSize = 0;

  void release() {
    for (void *&slot : slots) {
      cudaFree(slot);
      slot = nullptr;
    }
  }

public:
  void reshape(int size) {
    if (size == slotSize)
      return;
    for (void *&slot : slots)
      CHECK(cudaMalloc(&slot, size)); // expect: unreleased-member
    slotSize = size;
  }
  void releaseAndReshape(int size) {
    if (size == slotSize)
      return;
    release();
    for (void *&slot : slots)
      CHECK(cudaMalloc(&slot, size));
    slotSize = size;
  }
  void fillOnce() {
    if (slotSize != 0)
      return;
    for (void *&slot : slots)
      CHECK(cudaMalloc(&slot, 64));
    slotSize = 64;
  }
  ~Ring() { release(); }
};

// So is one that tests a flag which it sets.
class Lexicon : NoCopies {
  void *entries = nullptr;
  bool isLoaded = false;

public:
  void load(bool again) {
    if (isLoaded && !again)
      return;
    CHECK(cudaMalloc(&entries, 64)); // expect: unreleased-member
    isLoaded = true;
  }
  ~Lexicon() { cudaFree(entries); }
};

// A copy only borrows, but what the target owned is lost.
class Plane {
  void *data = nullptr;
  bool owns = true;

public:
  Plane() { CHECK(cudaMalloc(&data, 64)); }
  Plane(const Plane &other) : data(other.data), owns(false) {}
  Plane &operator=(const Plane &other) {
    owns = false;
    data = other.data; // expect: unreleased-member
    return *this;
  }
  ~Plane() {
    if (owns)
      cudaFree(data);
  }
};

// That a member can be resized does not say that `allocate` runs twice.
class Counters : NoCopies {
  void *values = nullptr;

public:
  void resize(int size) {
    cudaFree(values);
    CHECK(cudaMalloc(&values, size));
  }
  ~Counters() { cudaFree(values); }
};

class Lattice : NoCopies {
  Counters counters;
  void *tokens = nullptr;

  void allocate() {
    counters.resize(8);
    CHECK(cudaMalloc(&tokens, 64));
  }

public:
  Lattice() { allocate(); }
  ~Lattice() { cudaFree(tokens); }
};
