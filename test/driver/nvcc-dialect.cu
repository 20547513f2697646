// What nvcc accepts and stock Clang rejects.

// RUN: nvcc -rdc=true --extended-lambda -w -c %s -o /dev/null
// RUN: %exits 1 cudaleak check %s -- -rdc=true --extended-lambda | FileCheck %s
// RUN: %exits 1 cudaleak check %s --no-fast-path -- | FileCheck %s

struct Counter {
  int Value = 0;
};

extern __shared__ Counter FromElsewhere;

__global__ void child() {}

__global__ void parent(float *Out) {
  __shared__ Counter Initialised;
  child<<<1, 1>>>();
  __stcs(Out, __ldcs(Out));
}

template <bool> struct OnlyIf {};
template <> struct OnlyIf<true> {
  using Type = int;
};
template <class Body>
typename OnlyIf<__nv_is_extended_device_lambda_closure_type(Body)>::Type
onDevice(Body);

int hostOnly();
__host__ __device__ int both() { return hostOnly(); }
__device__ auto deduced(float *Out) { return __ldcs(Out); }

void run(int Count, unsigned Limit, float Scale) {
  dim3 Grid{min(Count, Limit), max(Count, 1)};
  int *Data;
  // CHECK: :[[@LINE+1]]:3: warning: {{.*}} [cudaleak-unreleased-resource]
  cudaMalloc(&Data, isfinite(Scale) ? Grid.x : 1);
}
