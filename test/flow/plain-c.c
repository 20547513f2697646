// What only C has, or what C programs do in place of destructors.
// RUN: %verify %s

#include <cuda.h>
#include <cuda_runtime.h>
#include <stdlib.h>
#include <string.h>

static void freeOnExit(void **slot) { cudaFree(*slot); }

int cleanupAttribute(void) {
  __attribute__((cleanup(freeOnExit))) void *data = NULL;
  if (cudaMalloc(&data, 8) || cudaMemset(data, 0, 8))
    return -1;
  return 0;
}

#define CHECKED(call)                                                          \
  ({                                                                           \
    cudaError_t status = (call);                                               \
    if (status)                                                                \
      goto fail;                                                               \
    status;                                                                    \
  })

int statementExpression(void) {
  void *data = NULL;
  CHECKED(cudaMalloc(&data, 8)); // expect: leak-on-error
  CHECKED(cudaMemset(data, 0, 8));
  cudaFree(data);
  return 0;
fail:
  return -1;
}

typedef struct {
  void *data;
  size_t size;
} view;

static view wrap(void *data) { return (view){.data = data, .size = 8}; }

// The pointer passes through a compound literal, an assignment and a memcpy.
void throughStructs(void) {
  void *data;
  if (cudaMalloc(&data, 8))
    return;
  view wrapped = wrap(data), assigned, copied;
  assigned = wrapped;
  memcpy(&copied, &assigned, sizeof copied);
  cudaFree(copied.data);
}

void throughUnion(void) {
  union {
    CUdeviceptr number;
    void *pointer;
  } address;
  if (cuMemAlloc(&address.number, 8))
    return;
  cuMemFree((CUdeviceptr)address.pointer);
}

struct node {
  struct node *next;
  void *block;
};

void linkedList(int count) {
  struct node *head = NULL;
  while (count-- > 0) {
    struct node *added = malloc(sizeof *added);
    if (!added || cudaMalloc(&added->block, 8))
      abort();
    added->next = head;
    head = added;
  }
  while (head) {
    struct node *next = head->next;
    cudaFree(head->block);
    free(head);
    head = next;
  }
}

// Copying the pointer into a table on the device hands it over.
void tableOnTheDevice(void **table) {
  void *row;
  if (cudaMalloc(&row, 8))
    return;
  cudaMemcpy(table, &row, sizeof row, cudaMemcpyHostToDevice);
}

void inspect(const void *);
void consume(void *);

// A function that takes a pointer to const only borrows it.
void lentToConst(void) {
  void *data;
  if (cudaMalloc(&data, 8)) // expect: unreleased-resource
    return;
  inspect(data);
}

// One that takes a plain pointer may keep it.
void mayBeKept(void) {
  void *data;
  if (cudaMalloc(&data, 8))
    return;
  consume(data);
}

// The later release shows that 'consume' did not keep it.
int shownToBeBorrowed(void) {
  void *data;
  if (cudaMalloc(&data, 8)) // expect: leak-on-error
    return -1;
  consume(data);
  if (cudaDeviceSynchronize())
    return -1;
  cudaFree(data);
  return 0;
}

int leftRegisteredOnError(size_t size) {
  void *host = malloc(size);
  if (!host || cudaHostRegister(host, size, 0)) // expect: leak-on-error
    abort();
  if (cudaDeviceSynchronize())
    return -1;
  cudaHostUnregister(host);
  free(host);
  return 0;
}

void neverUnregistered(size_t size) {
  void *host = malloc(size);
  if (!host || cudaHostRegister(host, size, 0)) // expect: unreleased-resource
    abort();
  free(host);
}

void hostMemoryToCudaFree(void) {
  void *host = malloc(8);
  cudaFree(host); // expect: mismatched-release
}

void freedOnlyIfNull(void) {
  void *data;
  if (cudaMalloc(&data, 8))
    abort();
  if (data == NULL) // expect: inverted-guard
    cudaFree(data);
}

void freedOnlyIfNotOwned(void *given) {
  int owned = 0;
  if (!given) {
    if (cudaMalloc(&given, 8))
      abort();
    owned = 1;
  }
  if (!owned) // expect: inverted-guard
    cudaFree(given);
}

// Freeing null is needless here, but no sign of an inverted test.
void *sloppyButCorrect(void) {
  void *data = NULL;
  cudaMalloc(&data, 8);
  if (!data) {
    cudaFree(data);
    return NULL;
  }
  return data;
}

struct session {
  CUcontext context;
  CUmodule module;
};

void session_close(struct session *session) {
  cuCtxDestroy(session->context);
  cuModuleUnload(session->module); // expect: late-release
}

// The push and the pop are in a pair of functions.
void frame_begin(struct session *session, CUdeviceptr data) {
  cuCtxPushCurrent(session->context);
  cuMemsetD8(data, 0, 8);
}

void frame_end(struct session *session) { cuCtxPopCurrent(NULL); }
