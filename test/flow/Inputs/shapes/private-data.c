// The private struct is reached through void *priv; uninit forgets one field.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
typedef struct { CUresult (*cuCtxPushCurrent)(CUcontext), (*cuCtxPopCurrent)(CUcontext*), (*cuMemAlloc)(CUdeviceptr*, size_t), (*cuMemFree)(CUdeviceptr), (*cuModuleLoadData)(CUmodule*, const void*), (*cuModuleUnload)(CUmodule), (*cuStreamSynchronize)(CUstream), (*cuEventCreate)(CUevent*, unsigned), (*cuEventDestroy)(CUevent); } Fns;
void av_log(void*, const char*); void* av_mallocz(size_t); void av_free(void*);
static int chk(void* l, CUresult e, const char* s) { if (e == CUDA_SUCCESS) return 0; av_log(l, s); return -5; }
#define CU(x) chk(ctx, x, #x)
typedef struct { void* priv; Fns* cu; CUcontext c; } Ctx;
typedef struct { CUmodule m; CUdeviceptr lut; } P1;
int b1_init(Ctx* ctx) { P1* s = ctx->priv; int r = CU(ctx->cu->cuModuleLoadData(&s->m, "")); if (r < 0) return r;
  return CU(ctx->cu->cuMemAlloc(&s->lut, 4)); } // expect: unreleased-member
void b1_uninit(Ctx* ctx) { P1* s = ctx->priv; if (s->m) CU(ctx->cu->cuModuleUnload(s->m)); s->m = NULL; }
