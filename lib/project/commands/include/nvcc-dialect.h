// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Included before every CUDA file: declares what nvcc has and Clang has not.
/// Nothing is compiled, so declarations are enough.

#ifndef CUDALEAK_NVCC_DIALECT_H
#define CUDALEAK_NVCC_DIALECT_H

#include <__clang_cuda_runtime_wrapper.h>

#undef __CUDACC__
#define __CUDACC__ 1

// The prelude has declared what these do, in a way that they clash with.
#define __SM_60_ATOMIC_FUNCTIONS_H__
#define __SM_61_INTRINSICS_H__

#ifdef __CUDALEAK_NVCC__
// Thrust, CUB and libcu++ settle here which compiler reads them: Clang.
#if __has_include(<cuda/std/__cccl/compiler.h>)
#include <cuda/std/__cccl/compiler.h>
#endif
#define __NVCC__ 1
#endif

// Clang treats all lambdas alike. The answer has to depend on the type, or
// `enable_if_t` would be an error in a template.
template <class> struct __cudaleak_never {
  static const bool value = false;
};
#define __nv_is_extended_device_lambda_closure_type(...)                       \
  (__cudaleak_never<__VA_ARGS__>::value)
#define __nv_is_extended_host_device_lambda_closure_type(...)                  \
  (__cudaleak_never<__VA_ARGS__>::value)
#define __nv_is_extended_device_lambda_with_preserved_return_type(...)         \
  (__cudaleak_never<__VA_ARGS__>::value)

// nvcc's min and max also work on the host, and on mixed types.
#define CUDALEAK_MIN_MAX(Result, Left, Right)                                  \
  __host__ Result min(Left, Right);                                            \
  __host__ Result max(Left, Right);
#define CUDALEAK_INTEGER_MIN_MAX(Type)                                         \
  CUDALEAK_MIN_MAX(Type, Type, Type)                                           \
  CUDALEAK_MIN_MAX(unsigned Type, unsigned Type, unsigned Type)                \
  CUDALEAK_MIN_MAX(unsigned Type, Type, unsigned Type)                         \
  CUDALEAK_MIN_MAX(unsigned Type, unsigned Type, Type)
CUDALEAK_INTEGER_MIN_MAX(int)
CUDALEAK_INTEGER_MIN_MAX(long)
CUDALEAK_INTEGER_MIN_MAX(long long)
CUDALEAK_MIN_MAX(float, float, float)
CUDALEAK_MIN_MAX(double, double, double)
CUDALEAK_MIN_MAX(double, float, double)
CUDALEAK_MIN_MAX(double, double, float)
#undef CUDALEAK_INTEGER_MIN_MAX
#undef CUDALEAK_MIN_MAX

// nvcc declares these in the global namespace.
using std::isfinite;
using std::isinf;
using std::isnan;
using std::signbit;

// Loads and stores with cache hints.
template <class T> __device__ T __ldca(const T *);
template <class T> __device__ T __ldcg(const T *);
template <class T> __device__ T __ldcs(const T *);
template <class T> __device__ T __ldcv(const T *);
template <class T> __device__ T __ldlu(const T *);
template <class T, class U> __device__ void __stcg(T *, U);
template <class T, class U> __device__ void __stcs(T *, U);
template <class T, class U> __device__ void __stwb(T *, U);
template <class T, class U> __device__ void __stwt(T *, U);

#endif // CUDALEAK_NVCC_DIALECT_H
