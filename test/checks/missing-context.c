// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"
#include <pthread.h>

static CUcontext context;
static CUdeviceptr data;

static void *bare(void *unused) {
  cuMemsetD8(data, 0, 8);
  return NULL;
}
// CHECK: [[@LINE-3]]:3: warning: 'cuMemsetD8' needs a current context, but nothing has made one current on this thread [cudaleak-missing-context]
// CHECK: [[@LINE-5]]:14: note: the thread starts here with no current context
// CHECK: [[@LINE-5]]:3: note: push or set a context first, or call 'cudaSetDevice'

static void *correct(void *unused) {
  MUST(cuCtxSetCurrent(context));
  cuMemsetD8(data, 0, 8);
  return NULL;
}

static void allocate(void) {
  MUST(cuMemAlloc(&data, 8));
}

int main(void) {
  pthread_t first, second;
  MUST(cuInit(0));
  MUST(cuDevicePrimaryCtxRetain(&context, 0));
  allocate();
  pthread_create(&first, NULL, bare, NULL);
  pthread_create(&second, NULL, correct, NULL);
  pthread_join(first, NULL);
  pthread_join(second, NULL);
  return 0;
}
// CHECK: [[@LINE-7]]:3: warning: 'cuMemAlloc' needs a current context, but nothing has made one current on this thread [cudaleak-missing-context]
// CHECK: [[@LINE-15]]:3: note: 'cuMemAlloc' needs it here
// CHECK: [[@LINE-13]]:5: note: the thread starts here with no current context
// CHECK: [[@LINE-10]]:3: note: push or set a context first, or call 'cudaSetDevice'

struct Device {
  CUcontext context;
  CUdeviceptr data;
};

int deviceClear(struct Device *device) {
  TRY(cuCtxPushCurrent(device->context));
  int status = cuMemsetD8(device->data, 0, 8);
  cuCtxPopCurrent(NULL);
  return status;
}

int deviceWrite(struct Device *device, const void *host) {
  TRY(cuCtxPushCurrent(device->context));
  int status = cuMemcpyHtoD(device->data, host, 8);
  cuCtxPopCurrent(NULL);
  return status;
}

int deviceRead(struct Device *device, void *host) {
  return cuMemcpyDtoH(host, device->data, 8);
}
// CHECK: [[@LINE-2]]:10: warning: 'cuMemcpyDtoH' needs a current context, but 'deviceRead' lacks the guard that its siblings take [cudaleak-missing-context]
// CHECK: [[@LINE-17]]:3: note: this sibling makes a context current first
// CHECK: [[@LINE-11]]:3: note: this sibling makes a context current first
// CHECK: [[@LINE-5]]:10: note: make the context current as they do
