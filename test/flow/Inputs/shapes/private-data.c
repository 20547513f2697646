// A filter reaches its private struct through a 'void *', and the driver
// through a table of functions. Its teardown forgets one field.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

typedef struct {
  CUresult (*cuCtxPushCurrent)(CUcontext);
  CUresult (*cuCtxPopCurrent)(CUcontext *);
  CUresult (*cuMemAlloc)(CUdeviceptr *, size_t);
  CUresult (*cuMemFree)(CUdeviceptr);
  CUresult (*cuModuleLoadData)(CUmodule *, const void *);
  CUresult (*cuModuleUnload)(CUmodule);
  CUresult (*cuStreamSynchronize)(CUstream);
  CUresult (*cuEventCreate)(CUevent *, unsigned);
  CUresult (*cuEventDestroy)(CUevent);
} DriverTable;

void av_log(void *, const char *);
void *av_mallocz(size_t);
void av_free(void *);

static int check_result(void *logger, CUresult result, const char *call) {
  if (result == CUDA_SUCCESS)
    return 0;
  av_log(logger, call);
  return -5;
}

#define CHECK_CU(call) check_result(filter, call, #call)

typedef struct {
  void *priv;
  DriverTable *driver;
  CUcontext context;
} Filter;

typedef struct {
  CUmodule module;
  CUdeviceptr lut;
} TonemapState;

int tonemap_init(Filter *filter) {
  TonemapState *state = filter->priv;
  int status = CHECK_CU(filter->driver->cuModuleLoadData(&state->module, ""));
  if (status < 0)
    return status;
  return CHECK_CU(filter->driver->cuMemAlloc(&state->lut, 4)); // expect: unreleased-member
}

void tonemap_uninit(Filter *filter) {
  TonemapState *state = filter->priv;
  if (state->module)
    CHECK_CU(filter->driver->cuModuleUnload(state->module));
  state->module = NULL;
}
