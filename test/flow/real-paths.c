// No alarm on a path that cannot happen, and no silence on one that can.
// RUN: %verify %s

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define UNLIKELY(test) __builtin_expect(!!(test), 0)

int hintsAtFailure(void) {
  void *block;
  if (UNLIKELY(cudaMalloc(&block, 8) != cudaSuccess))
    return -1;
  cudaFree(block);
  return 0;
}

struct Channel {
  int id;
};

void startsIfUnset(struct Channel *channel) {
  void *block;
  if (channel->id == -1)
    cudaMalloc(&block, 8); // expect: unreleased-resource
}

// Nothing writes the flag.
static int skipsCleanup = 0;
void readsConstant(void) {
  void *block;
  if (cudaMalloc(&block, 8) || skipsCleanup)
    return;
  cudaFree(block);
}

// The result of the call that pushes says whether it did.
static int pushAnyContext(CUcontext context) {
  int device;
  if (cuDeviceGet(&device, 0) || cuCtxPushCurrent(context))
    return -2;
  return device;
}

void worksUnderContext(CUcontext context) {
  if (pushAnyContext(context) == -2)
    return;
  cuCtxSynchronize();
  cuCtxPopCurrent(NULL);
}

// A pointer that has been followed is not null afterwards.
struct Matrix {
  void *values;
};
void complain(void);

static struct Matrix *newMatrix(void) {
  struct Matrix *matrix = malloc(sizeof *matrix);
  if (!matrix)
    complain();
  matrix->values = NULL;
  return matrix;
}

static void freeMatrix(struct Matrix *matrix) {
  if (!matrix)
    return;
  cudaFree(matrix->values);
  free(matrix);
}

void usesMatrix(void) {
  void *values;
  if (cudaMalloc(&values, 8))
    return;
  struct Matrix *matrix = newMatrix();
  matrix->values = values;
  freeMatrix(matrix);
}

// What a callee's hidden tests decide may come out either way.
struct Options {
  int count;
};
int hasMore(void);

static void readOptions(struct Options *into) {
  into->count = 0;
  if (hasMore())
    into->count = 1;
}

void needsOptions(void) {
  struct Options given;
  void *block;
  readOptions(&given);
  if (given.count == 0)
    abort();
  cudaMalloc(&block, 8); // expect: unreleased-resource
}

// A caller that is told of a failure does not unregister.
int pinAndClear(void *pixels) {
  if (cudaHostRegister(pixels, 64, 0)) // expect: leak-on-error
    return -1;
  if (cudaMemset(pixels, 0, 64))
    return -1;
  return 0;
}

// An untyped release of the object does not see its fields.
struct Plane {
  cudaEvent_t ready;
  void *pixels;
};
void poolFree(void *object);

void openPlane(struct Plane *plane) {
  cudaEventCreate(&plane->ready);
  cudaMalloc(&plane->pixels, 64); // expect: unreleased-member
}

void closePlane(struct Plane *plane) {
  cudaEventDestroy(plane->ready);
  if (plane->pixels)
    plane->pixels = NULL;
  poolFree(plane);
}

// The last pass of the loop closes what the first opens.
void recordsSteps(cudaStream_t stream, int steps, void *data) {
  cudaGraph_t graph;
  for (int step = 0; step < steps; ++step) {
    if (step == 0)
      cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(data, step, 8, stream);
    if (step == steps - 1 && !cudaStreamEndCapture(stream, &graph))
      cudaGraphDestroy(graph);
  }
}

// Formatting text does not fail.
int labels(char *text, int number) {
  void *block;
  if (cudaMalloc(&block, 8))
    return -1;
  if (snprintf(text, 16, "%d", number) < 0)
    return -1;
  cudaFree(block);
  return 0;
}

// The summary of `mapSurface` is too brief to say that it needs an `id`.
struct Surface {
  cudaGraphicsResource_t shared;
  int id, width, height, depth, format, layers, levels, samples, usage;
};

static int mapSurface(struct Surface *surface) {
  if (!surface->id || !surface->width || !surface->height || !surface->depth ||
      !surface->format || !surface->layers || !surface->levels ||
      !surface->samples || !surface->usage)
    return -1;
  return cudaGraphicsMapResources(1, &surface->shared, 0) ? -1 : 0;
}

static void unmapSurface(struct Surface *surface) {
  if (surface->id)
    cudaGraphicsUnmapResources(1, &surface->shared, 0);
}

void draws(struct Surface *surface) {
  if (mapSurface(surface))
    return;
  cudaDeviceSynchronize();
  unmapSurface(surface);
}

void drawsOrLeaves(struct Surface *surface) {
  if (mapSurface(surface)) // expect: unguarded-context
    return;
  if (cudaDeviceSynchronize())
    return;
  unmapSurface(surface);
}

// A null result says that nothing was mapped.
static void *pixelsOf(cudaGraphicsResource_t shared) {
  void *pixels = NULL;
  size_t size;
  if (cudaGraphicsMapResources(1, &shared, 0))
    return NULL;
  if (cudaGraphicsResourceGetMappedPointer(&pixels, &size, shared)) {
    cudaGraphicsUnmapResources(1, &shared, 0);
    return NULL;
  }
  return pixels;
}

int clears(cudaGraphicsResource_t shared) {
  void *pixels = pixelsOf(shared);
  if (!pixels)
    return -1;
  cudaMemset(pixels, 0, 64);
  cudaGraphicsUnmapResources(1, &shared, 0);
  return 0;
}
