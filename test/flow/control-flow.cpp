// Branches, loops, jumps and the flags that tie an acquisition to its release.
// RUN: %verify %s -- -std=c++17

#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

#define TRY(call) do { cudaError_t e = (call); if (e != cudaSuccess) return e; } while (0)
#define MUST(call) do { if ((call) != cudaSuccess) std::abort(); } while (0)

bool ready();
int step();

void sameFlag(bool wanted) {
  void *p = nullptr;
  if (wanted) MUST(cudaMalloc(&p, 8));
  step();
  if (wanted) cudaFree(p);
}

void otherFlag(bool wanted, bool done) {
  void *p = nullptr;
  if (wanted) MUST(cudaMalloc(&p, 8)); // expect: unreleased-resource
  if (done) cudaFree(p);
}

void sameSize(int n) {
  void *p;
  const size_t bytes = n * sizeof(float);
  if (bytes > 0) MUST(cudaMalloc(&p, bytes));
  if (n != 0) cudaFree(p);
}

void sameBit(unsigned mode) {
  cudaEvent_t e;
  if (mode & 4) MUST(cudaEventCreate(&e));
  if ((mode & 4) != 0) cudaEventDestroy(e);
}

void sameFloat(float beta) {
  void *p;
  if (beta != 0.0f) MUST(cudaMalloc(&p, 8));
  if (beta != 0.0f) cudaFree(p);
}

void samePredicate() {
  void *p;
  if (ready()) MUST(cudaMalloc(&p, 8));
  if (ready()) cudaFree(p);
}

void sameCase(int kind) {
  void *p = nullptr;
  switch (kind) {
  case 1: MUST(cudaMalloc(&p, 8)); break;
  case 2: MUST(cudaMallocHost(&p, 8)); break;
  }
  if (kind == 1) cudaFree(p);
  else if (kind == 2) cudaFreeHost(p);
}

int inFlight;
void counted(cudaGraphicsResource_t r) {
  ++inFlight;
  MUST(cudaGraphicsMapResources(1, &r));
  if (inFlight) cudaGraphicsUnmapResources(1, &r);
}

cudaError_t combinedStatus() {
  void *a = nullptr, *b = nullptr;
  int failed = cudaMalloc(&a, 8);
  failed |= cudaMalloc(&b, 8);
  if (!failed) failed = cudaMemset(a, 0, 8);
  cudaFree(a);
  cudaFree(b);
  return failed ? cudaErrorUnknown : cudaSuccess;
}

cudaError_t eitherFails() {
  void *a, *b;
  if (cudaMalloc(&a, 8) != cudaSuccess || // expect: leak-on-error
      cudaMalloc(&b, 8) != cudaSuccess)
    return cudaErrorMemoryAllocation;
  cudaFree(a);
  cudaFree(b);
  return cudaSuccess;
}

int foreignStatus() {
  void *p;
  MUST(cudaMalloc(&p, 8)); // expect: leak-on-error
  if (int code = step()) return code;
  cudaFree(p);
  return 0;
}

void continueSkips(int n) {
  for (int i = 0; i < n; ++i) {
    cudaEvent_t e;
    MUST(cudaEventCreate(&e)); // expect: unreleased-resource
    if (step() == 3) continue;
    cudaEventDestroy(e);
  }
}

void forwardsThenBackwards(int n) {
  cudaStream_t *all = new cudaStream_t[n];
  for (int i = 0; i < n; ++i) MUST(cudaStreamCreate(&all[i]));
  for (int i = n - 1; i >= 0; --i) cudaStreamDestroy(all[i]);
  delete[] all;
}

void longBackwards() {
  cudaStream_t all[100] = {};
  for (int i = 0; i < 100; ++i) MUST(cudaStreamCreate(&all[i]));
  for (int i = 99; i >= 0; --i)
    if (all[i]) cudaStreamDestroy(all[i]);
}

void oneByOneThenLoop() {
  void *p[4];
  MUST(cudaMalloc(&p[0], 8));
  MUST(cudaMalloc(&p[1], 8));
  MUST(cudaMalloc(&p[2], 8));
  MUST(cudaMalloc(&p[3], 8));
  for (void *each : p) cudaFree(each);
}

void lastElement(int n) {
  void **levels = new void *[n];
  MUST(cudaMalloc(&levels[n - 1], 8));
  for (int i = 0; i < n; ++i) cudaFree(levels[i]);
  delete[] levels;
}

void onlyTheArray(int n) {
  cudaStream_t *all = (cudaStream_t *)malloc(n * sizeof *all);
  for (int i = 0; i < n; ++i) MUST(cudaStreamCreate(all + i)); // expect: unreleased-resource
  free(all);
}

struct Lane { cudaStream_t stream; cudaEvent_t event; };
void oneFieldOfEach() {
  Lane lanes[16];
  for (int i = 0; i < 16; ++i) {
    MUST(cudaStreamCreate(&lanes[i].stream));
    MUST(cudaEventCreate(&lanes[i].event)); // expect: unreleased-resource
  }
  for (int i = 0; i < 16; ++i) cudaStreamDestroy(lanes[i].stream);
}

void grid(int rows, int columns) {
  cudaEvent_t all[8][8];
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < columns; ++c) MUST(cudaEventCreate(&all[r][c]));
  for (int r = 0; r < rows; ++r)
    for (int c = 0; c < columns; ++c) cudaEventDestroy(all[r][c]);
}

cudaError_t rollBackMade(int n) {
  void *all[64];
  int made = 0;
  cudaError_t e = cudaSuccess;
  for (; made < n; ++made)
    if ((e = cudaMalloc(&all[made], 8)) != cudaSuccess) break;
  for (int i = 0; i < made; ++i) cudaFree(all[i]);
  return e;
}

void onLastPass(int n) {
  void *p = nullptr;
  for (int i = 0; i < n; ++i) {
    if (i == 0) MUST(cudaMalloc(&p, 8));
    cudaMemset(p, i, 8);
    if (i == n - 1) cudaFree(p);
  }
}

void serveForEver() {
  cudaStream_t s;
  MUST(cudaStreamCreate(&s));
  for (;;) {
    void *p;
    MUST(cudaMalloc(&p, 8)); // expect: unreleased-resource
    cudaMemsetAsync(p, 0, 8, s);
  }
}

void leavesLate() {
  void *p;
  MUST(cudaMalloc(&p, 8)); // expect: unreleased-resource
  for (int i = 0;; ++i) {
    cudaMemset(p, i, 8);
    if (i == 1000) break;
  }
}

cudaError_t retryByGoto() {
  void *p;
again:
  TRY(cudaMalloc(&p, 8));
  if (cudaMemset(p, 0, 8) != cudaSuccess) {
    cudaFree(p);
    goto again;
  }
  return cudaFree(p);
}

cudaError_t retryForgets() {
  void *p;
again:
  TRY(cudaMalloc(&p, 8)); // expect: leak-on-error
  if (cudaMemset(p, 0, 8) != cudaSuccess) goto again;
  return cudaFree(p);
}

bool resultDependsOnTheDevice() {
  int *seen;
  MUST(cudaMallocHost(&seen, 4)); // expect: unreleased-resource
  *seen = 0;
  MUST(cudaMemcpy(seen, &inFlight, 4, cudaMemcpyDefault));
  return *seen == 7;
}

void *aligned() {
  char *p;
  MUST(cudaMalloc(&p, 512));
  return (void *)(((size_t)p + 255) & ~size_t{255});
}

static void freeList(void **all, int n) {
  if (n == 0) return;
  cudaFree(all[0]);
  freeList(all + 1, n - 1);
}

void recursive() {
  void *one;
  MUST(cudaMalloc(&one, 8));
  freeList(&one, 1);
}

void intoOwnGraph(cudaStream_t s, cudaGraph_t body) {
  cudaGraph_t same;
  MUST(cudaStreamBeginCaptureToGraph(s, body, nullptr, nullptr, 0, cudaStreamCaptureModeGlobal));
  MUST(cudaStreamEndCapture(s, &same));
}
