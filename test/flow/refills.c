// A function that fills a field of its caller's object loses the old handle, if
// the code shows that there is one.
// RUN: %verify %s

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void *array(size_t size) {
  void *p;
  if (cudaMalloc(&p, size) != cudaSuccess)
    abort();
  return p;
}

typedef struct {
  void *input, *output, *cache, *late;
} Stage;

void stage_init(Stage *s, size_t size) {
  s->input = array(size);
  s->output = array(size);
  s->cache = array(size);
}

void stage_free(Stage *s) {
  cudaFree(s->input);
  cudaFree(s->output);
  cudaFree(s->cache);
  cudaFree(s->late);
}

// It replaces 'input', so it runs after stage_init, which also fills 'output'.
void stage_resize(Stage *s, size_t size) {
  cudaFree(s->input);
  s->input = array(size);
  s->output = array(size); // expect: unreleased-member
  s->late = array(size);
}

void stage_resize_well(Stage *s, size_t size) {
  cudaFree(s->input);
  cudaFree(s->output);
  s->input = array(size);
  s->output = array(size);
}

// It expects that the field may be set.
void stage_recache(Stage *s, size_t size) {
  if (s->cache)
    puts("replacing the cache");
  s->cache = array(size); // expect: unreleased-member
}

void stage_ensure_cache(Stage *s, size_t size) {
  if (!s->cache)
    s->cache = array(size);
}

void *stage_swap_cache(Stage *s, size_t size) {
  void *old = s->cache;
  cudaFree(s->input);
  s->input = array(size);
  s->cache = array(size);
  return old;
}

// Another way to start a stage.
void stage_init_small(Stage *s) {
  s->input = array(1);
  s->output = array(1);
}

// The only release that fits makes room, so teardown has none.
typedef struct {
  void *space, *table;
} Workspace;

void workspace_init(Workspace *w, int on_device) {
  w->table = array(8);
  w->space = on_device ? array(8) : malloc(8);
}

void workspace_grow(Workspace *w) {
  cudaFree(w->space);
  w->space = array(16);
}

void workspace_free(Workspace *w) {
  cudaFree(w->table);
  free(w->space); // expect: mismatched-release
}
