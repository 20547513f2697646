// Branches, loops, jumps and the flags that tie an acquisition to its release.
// RUN: %verify %s -- -std=c++17

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define TRY(call)                                                              \
  do {                                                                         \
    cudaError_t status = (call);                                               \
    if (status != cudaSuccess)                                                 \
      return status;                                                           \
  } while (0)
#define MUST(call)                                                             \
  do {                                                                         \
    if ((call) != cudaSuccess)                                                 \
      std::abort();                                                            \
  } while (0)

bool ready();
int step();

void sameFlag(bool wanted) {
  void *data = nullptr;
  if (wanted)
    MUST(cudaMalloc(&data, 8));
  step();
  if (wanted)
    cudaFree(data);
}

void otherFlag(bool wanted, bool done) {
  void *data = nullptr;
  if (wanted)
    MUST(cudaMalloc(&data, 8)); // expect: unreleased-resource
  if (done)
    cudaFree(data);
}

void sameSize(int count) {
  void *data;
  const size_t bytes = count * sizeof(float);
  if (bytes > 0)
    MUST(cudaMalloc(&data, bytes));
  if (count != 0)
    cudaFree(data);
}

void sameBit(unsigned mode) {
  cudaEvent_t event;
  if (mode & 4)
    MUST(cudaEventCreate(&event));
  if ((mode & 4) != 0)
    cudaEventDestroy(event);
}

void sameFloat(float beta) {
  void *data;
  if (beta != 0.0f)
    MUST(cudaMalloc(&data, 8));
  if (beta != 0.0f)
    cudaFree(data);
}

// Two calls of one predicate are taken to agree.
void samePredicate() {
  void *data;
  if (ready())
    MUST(cudaMalloc(&data, 8));
  if (ready())
    cudaFree(data);
}

void sameCase(int kind) {
  void *data = nullptr;
  switch (kind) {
  case 1:
    MUST(cudaMalloc(&data, 8));
    break;
  case 2:
    MUST(cudaMallocHost(&data, 8));
    break;
  }
  if (kind == 1)
    cudaFree(data);
  else if (kind == 2)
    cudaFreeHost(data);
}

int inFlight;

// The undo depends on a counter that was just incremented.
void guardedByCounter(cudaGraphicsResource_t resource) {
  ++inFlight;
  MUST(cudaGraphicsMapResources(1, &resource));
  if (inFlight)
    cudaGraphicsUnmapResources(1, &resource);
}

cudaError_t combinedStatus() {
  void *input = nullptr, *output = nullptr;
  int failed = cudaMalloc(&input, 8);
  failed |= cudaMalloc(&output, 8);
  if (!failed)
    failed = cudaMemset(input, 0, 8);
  cudaFree(input);
  cudaFree(output);
  return failed ? cudaErrorUnknown : cudaSuccess;
}

// The first buffer leaks if the second allocation fails.
cudaError_t eitherFails() {
  void *input, *output;
  if (cudaMalloc(&input, 8) != cudaSuccess || // expect: leak-on-error
      cudaMalloc(&output, 8) != cudaSuccess)
    return cudaErrorMemoryAllocation;
  cudaFree(input);
  cudaFree(output);
  return cudaSuccess;
}

// The error comes from a function outside the toolkit.
int foreignStatus() {
  void *data;
  MUST(cudaMalloc(&data, 8)); // expect: leak-on-error
  if (int code = step())
    return code;
  cudaFree(data);
  return 0;
}

void continueSkipsRelease(int count) {
  for (int i = 0; i < count; ++i) {
    cudaEvent_t event;
    MUST(cudaEventCreate(&event)); // expect: unreleased-resource
    if (step() == 3)
      continue;
    cudaEventDestroy(event);
  }
}

void forwardsThenBackwards(int count) {
  cudaStream_t *streams = new cudaStream_t[count];
  for (int i = 0; i < count; ++i)
    MUST(cudaStreamCreate(&streams[i]));
  for (int i = count - 1; i >= 0; --i)
    cudaStreamDestroy(streams[i]);
  delete[] streams;
}

// The loops are too long to be run to their end.
void longBackwards() {
  cudaStream_t streams[100] = {};
  for (int i = 0; i < 100; ++i)
    MUST(cudaStreamCreate(&streams[i]));
  for (int i = 99; i >= 0; --i)
    if (streams[i])
      cudaStreamDestroy(streams[i]);
}

void oneByOneThenLoop() {
  void *buffers[4];
  MUST(cudaMalloc(&buffers[0], 8));
  MUST(cudaMalloc(&buffers[1], 8));
  MUST(cudaMalloc(&buffers[2], 8));
  MUST(cudaMalloc(&buffers[3], 8));
  for (void *buffer : buffers)
    cudaFree(buffer);
}

// One element is filled, and a loop releases them all.
void lastElement(int count) {
  void **levels = new void *[count];
  MUST(cudaMalloc(&levels[count - 1], 8));
  for (int i = 0; i < count; ++i)
    cudaFree(levels[i]);
  delete[] levels;
}

void freesOnlyTheArray(int count) {
  cudaStream_t *streams = (cudaStream_t *)malloc(count * sizeof *streams);
  for (int i = 0; i < count; ++i)
    MUST(cudaStreamCreate(streams + i)); // expect: unreleased-resource
  free(streams);
}

struct Lane {
  cudaStream_t stream;
  cudaEvent_t event;
};

void releasesOneFieldOfEach() {
  Lane lanes[16];
  for (int i = 0; i < 16; ++i) {
    MUST(cudaStreamCreate(&lanes[i].stream));
    MUST(cudaEventCreate(&lanes[i].event)); // expect: unreleased-resource
  }
  for (int i = 0; i < 16; ++i)
    cudaStreamDestroy(lanes[i].stream);
}

void gridOfEvents(int rows, int columns) {
  cudaEvent_t events[8][8];
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      MUST(cudaEventCreate(&events[row][column]));
  for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      cudaEventDestroy(events[row][column]);
}

// It frees as many buffers as it managed to allocate.
cudaError_t rollBackMade(int count) {
  void *buffers[64];
  int made = 0;
  cudaError_t status = cudaSuccess;
  for (; made < count; ++made)
    if ((status = cudaMalloc(&buffers[made], 8)) != cudaSuccess)
      break;
  for (int i = 0; i < made; ++i)
    cudaFree(buffers[i]);
  return status;
}

void freesOnLastPass(int passes) {
  void *data = nullptr;
  for (int i = 0; i < passes; ++i) {
    if (i == 0)
      MUST(cudaMalloc(&data, 8));
    cudaMemset(data, i, 8);
    if (i == passes - 1)
      cudaFree(data);
  }
}

// The stream is needed for ever, but each pass loses a buffer.
void serveForEver() {
  cudaStream_t stream;
  MUST(cudaStreamCreate(&stream));
  for (;;) {
    void *request;
    MUST(cudaMalloc(&request, 8)); // expect: unreleased-resource
    cudaMemsetAsync(request, 0, 8, stream);
  }
}

// The loop ends only after many passes.
void leavesLate() {
  void *data;
  MUST(cudaMalloc(&data, 8)); // expect: unreleased-resource
  for (int i = 0;; ++i) {
    cudaMemset(data, i, 8);
    if (i == 1000)
      break;
  }
}

cudaError_t retryByGoto() {
  void *data;
again:
  TRY(cudaMalloc(&data, 8));
  if (cudaMemset(data, 0, 8) != cudaSuccess) {
    cudaFree(data);
    goto again;
  }
  return cudaFree(data);
}

cudaError_t retryForgets() {
  void *data;
again:
  TRY(cudaMalloc(&data, 8)); // expect: leak-on-error
  if (cudaMemset(data, 0, 8) != cudaSuccess)
    goto again;
  return cudaFree(data);
}

// The copy may change what was stored, so either result is possible.
bool resultDependsOnTheDevice() {
  int *seen;
  MUST(cudaMallocHost(&seen, 4)); // expect: unreleased-resource
  *seen = 0;
  MUST(cudaMemcpy(seen, &inFlight, 4, cudaMemcpyDefault));
  return *seen == 7;
}

// The rounded address still hands the memory to the caller.
void *allocateAligned() {
  char *base;
  MUST(cudaMalloc(&base, 512));
  return (void *)(((size_t)base + 255) & ~size_t{255});
}

static void freeList(void **buffers, int count) {
  if (count == 0)
    return;
  cudaFree(buffers[0]);
  freeList(buffers + 1, count - 1);
}

void freedByRecursion() {
  void *buffer;
  MUST(cudaMalloc(&buffer, 8));
  freeList(&buffer, 1);
}

// Ending the capture gives back the caller's graph, and not a new one.
void captureIntoGivenGraph(cudaStream_t stream, cudaGraph_t body) {
  cudaGraph_t same;
  MUST(cudaStreamBeginCaptureToGraph(stream, body, nullptr, nullptr, 0,
                                     cudaStreamCaptureModeGlobal));
  MUST(cudaStreamEndCapture(stream, &same));
}
