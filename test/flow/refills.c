// A function that fills a field of its caller's object loses the old handle, if
// the code shows that there is one.
// RUN: %verify %s

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static void *device_alloc(size_t size) {
  void *data;
  if (cudaMalloc(&data, size) != cudaSuccess)
    abort();
  return data;
}

typedef struct {
  void *input, *output, *cache, *late;
} Stage;

void stage_init(Stage *stage, size_t size) {
  stage->input = device_alloc(size);
  stage->output = device_alloc(size);
  stage->cache = device_alloc(size);
}

void stage_free(Stage *stage) {
  cudaFree(stage->input);
  cudaFree(stage->output);
  cudaFree(stage->cache);
  cudaFree(stage->late);
}

// It replaces 'input', so it runs after stage_init, which also fills 'output'.
void stage_resize(Stage *stage, size_t size) {
  cudaFree(stage->input);
  stage->input = device_alloc(size);
  stage->output = device_alloc(size); // expect: unreleased-member
  stage->late = device_alloc(size);
}

void stage_resize_well(Stage *stage, size_t size) {
  cudaFree(stage->input);
  cudaFree(stage->output);
  stage->input = device_alloc(size);
  stage->output = device_alloc(size);
}

// It expects that the field may be set.
void stage_recache(Stage *stage, size_t size) {
  if (stage->cache)
    puts("replacing the cache");
  stage->cache = device_alloc(size); // expect: unreleased-member
}

void stage_ensure_cache(Stage *stage, size_t size) {
  if (!stage->cache)
    stage->cache = device_alloc(size);
}

void *stage_swap_cache(Stage *stage, size_t size) {
  void *old = stage->cache;
  cudaFree(stage->input);
  stage->input = device_alloc(size);
  stage->cache = device_alloc(size);
  return old;
}

// Another way to start a stage.
void stage_init_small(Stage *stage) {
  stage->input = device_alloc(1);
  stage->output = device_alloc(1);
}

// The only release that fits makes room, so teardown has none.
typedef struct {
  void *space, *table;
} Workspace;

void workspace_init(Workspace *workspace, int on_device) {
  workspace->table = device_alloc(8);
  workspace->space = on_device ? device_alloc(8) : malloc(8);
}

void workspace_grow(Workspace *workspace) {
  cudaFree(workspace->space);
  workspace->space = device_alloc(16);
}

void workspace_free(Workspace *workspace) {
  cudaFree(workspace->table);
  free(workspace->space); // expect: mismatched-release
}
