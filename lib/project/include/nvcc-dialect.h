// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Included before every CUDA file: declares what nvcc has and Clang has not.
/// Nothing is compiled, so declarations are enough.

#ifndef CUDALEAK_NVCC_DIALECT_H
#define CUDALEAK_NVCC_DIALECT_H

#include <__clang_cuda_runtime_wrapper.h>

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
