// What only C has, or what C programs do in place of destructors.
// RUN: %verify %s

#include <cuda.h>
#include <cuda_runtime.h>
#include <stdlib.h>
#include <string.h>

static void drop(void **p) { cudaFree(*p); }

int cleanupAttribute(void) {
  __attribute__((cleanup(drop))) void *p = NULL;
  if (cudaMalloc(&p, 8) || cudaMemset(p, 0, 8)) return -1;
  return 0;
}

#define CHECKED(call) ({ cudaError_t e = (call); if (e) goto fail; e; })

int statementExpression(void) {
  void *p = NULL;
  CHECKED(cudaMalloc(&p, 8)); // expect: leak-on-error
  CHECKED(cudaMemset(p, 0, 8));
  cudaFree(p);
  return 0;
fail:
  return -1;
}

typedef struct { void *data; size_t size; } view;

static view wrap(void *data) { return (view){.data = data, .size = 8}; }

void throughStructs(void) {
  void *p;
  if (cudaMalloc(&p, 8)) return;
  view a = wrap(p), b, c;
  b = a;
  memcpy(&c, &b, sizeof c);
  cudaFree(c.data);
}

void throughUnion(void) {
  union { CUdeviceptr number; void *pointer; } both;
  if (cuMemAlloc(&both.number, 8)) return;
  cuMemFree((CUdeviceptr)both.pointer);
}

struct node { struct node *next; void *block; };

void linkedList(int n) {
  struct node *head = NULL;
  while (n-- > 0) {
    struct node *added = malloc(sizeof *added);
    if (!added || cudaMalloc(&added->block, 8)) abort();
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

void tableOnTheDevice(void **table) {
  void *row;
  if (cudaMalloc(&row, 8)) return;
  cudaMemcpy(table, &row, sizeof row, cudaMemcpyHostToDevice);
}

void inspect(const void *);
void consume(void *);

void lentToConst(void) {
  void *p;
  if (cudaMalloc(&p, 8)) return; // expect: unreleased-resource
  inspect(p);
}

void mayBeKept(void) {
  void *p;
  if (cudaMalloc(&p, 8)) return;
  consume(p);
}

int shownToBeBorrowed(void) {
  void *p;
  if (cudaMalloc(&p, 8)) return -1; // expect: leak-on-error
  consume(p);
  if (cudaDeviceSynchronize()) return -1;
  cudaFree(p);
  return 0;
}

int registered(size_t n) {
  void *host = malloc(n);
  if (!host || cudaHostRegister(host, n, 0)) abort(); // expect: leak-on-error
  if (cudaDeviceSynchronize()) return -1;
  cudaHostUnregister(host);
  free(host);
  return 0;
}

void neverUnregistered(size_t n) {
  void *host = malloc(n);
  if (!host || cudaHostRegister(host, n, 0)) abort(); // expect: unreleased-resource
  free(host);
}

void hostMemory(void) {
  void *host = malloc(8);
  cudaFree(host); // expect: mismatched-release
}

void nullOnly(void) {
  void *p;
  if (cudaMalloc(&p, 8)) abort();
  if (p == NULL) // expect: inverted-guard
    cudaFree(p);
}

void notOwned(void *given) {
  int owned = 0;
  if (!given) {
    if (cudaMalloc(&given, 8)) abort();
    owned = 1;
  }
  if (!owned) // expect: inverted-guard
    cudaFree(given);
}

void *sloppyButCorrect(void) {
  void *p = NULL;
  cudaMalloc(&p, 8);
  if (!p) {
    cudaFree(p);
    return NULL;
  }
  return p;
}

struct session { CUcontext context; CUmodule module; };

void session_close(struct session *s) {
  cuCtxDestroy(s->context);
  cuModuleUnload(s->module); // expect: late-release
}

void frame_begin(struct session *s, CUdeviceptr p) {
  cuCtxPushCurrent(s->context);
  cuMemsetD8(p, 0, 8);
}

void frame_end(struct session *s) { cuCtxPopCurrent(NULL); }
