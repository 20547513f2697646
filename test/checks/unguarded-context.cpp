// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

int pushed(CUcontext context, CUdeviceptr data) {
  TRY(cuCtxPushCurrent(context));
  TRY(cuMemsetD8(data, 0, 8));
  return cuCtxPopCurrent(nullptr);
}
// CHECK: [[@LINE-4]]:3: warning: context from 'cuCtxPushCurrent' is left active when 'cuMemsetD8' fails [cudaleak-unguarded-context]
// CHECK: [[@LINE-4]]:3: note: assuming that 'cuMemsetD8' fails
// CHECK: [[@LINE-5]]:3: note: 'TRY' returns here
// CHECK: [[@LINE-5]]:10: note: this undo is skipped
// CHECK: [[@LINE-8]]:3: note: call 'cuCtxPopCurrent' on that path, or in the destructor of a guard

void switched(int device) {
  int previous;
  RAISE(cudaGetDevice(&previous));
  RAISE(cudaSetDevice(device));
  RAISE(cudaDeviceSynchronize());
  cudaSetDevice(previous);
}
// CHECK: [[@LINE-4]]:3: warning: the current device is not restored when 'cudaDeviceSynchronize' fails [cudaleak-unguarded-context]
// CHECK: [[@LINE-4]]:3: note: assuming that 'cudaDeviceSynchronize' fails
// CHECK: [[@LINE-5]]:3: note: 'RAISE' throws here
// CHECK: [[@LINE-5]]:3: note: this undo is skipped
// CHECK: [[@LINE-8]]:3: note: restore the saved value on that path, or in the destructor of a guard

struct Remote : NoCopy {
  int device;
  void *data;
  ~Remote() {
    cudaSetDevice(device);
    cudaFree(data);
  }
};
// CHECK: [[@LINE-4]]:5: warning: 'Remote::~Remote' changes the current device and does not restore it [cudaleak-unguarded-context]
// CHECK: [[@LINE-3]]:3: note: the function ends here
// CHECK: [[@LINE-6]]:5: note: save the current device first, and restore it at the end

int correct(CUcontext context, CUdeviceptr data) {
  TRY(cuCtxPushCurrent(context));
  int status = cuMemsetD8(data, 0, 8);
  cuCtxPopCurrent(nullptr);
  return status;
}

void selectForGood(int device) { RAISE(cudaSetDevice(device)); }
