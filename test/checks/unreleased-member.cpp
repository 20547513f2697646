// RUN: %check_command
// RUN: %check_plugin

#include "Inputs/support.h"

class Forgets : NoCopy {
  void *data;
  cudaEvent_t done;

public:
  Forgets() {
    MUST(cudaMalloc(&data, 8));
    MUST(cudaEventCreate(&done));
  }
  ~Forgets() { cudaFree(data); }
};
// CHECK: [[@LINE-4]]:5: warning: event 'done' is not released when its object is torn down [cudaleak-unreleased-member]
// CHECK: [[@LINE-3]]:3: note: teardown here does not release it
// CHECK: [[@LINE-6]]:5: note: call 'cudaEventDestroy' in the teardown, or make the field an owner

class Refills : NoCopy {
  void *data = nullptr;

public:
  void grow(size_t size) {
    MUST(cudaMalloc(&data, size));
  }
  ~Refills() { cudaFree(data); }
};
// CHECK: [[@LINE-4]]:5: warning: device memory 'data' is overwritten while it still holds a handle [cudaleak-unreleased-member]
// CHECK: [[@LINE+6]]:10: note: through 'grow'
// CHECK: [[@LINE+6]]:10: note: it is overwritten here
// CHECK: [[@LINE-7]]:5: note: call 'cudaFree' before the field is filled again

void growTwice() {
  Refills buffer;
  buffer.grow(8);
  buffer.grow(16);
}

class Moves {
  void *data;

public:
  Moves() { MUST(cudaMalloc(&data, 8)); }
  Moves &operator=(Moves &&other) {
    data = other.data;
    other.data = nullptr;
    return *this;
  }
  ~Moves() { cudaFree(data); }
};
// CHECK: [[@LINE-6]]:5: warning: move assignment overwrites device memory 'data' without releasing it [cudaleak-unreleased-member]
// CHECK: [[@LINE-3]]:14: note: this release is skipped
// CHECK: [[@LINE-8]]:5: note: release the old handle first, or swap it into the source

class Correct : NoCopy {
  void *data = nullptr;

public:
  void grow(size_t size) {
    cudaFree(data);
    MUST(cudaMalloc(&data, size));
  }
  ~Correct() { cudaFree(data); }
};
