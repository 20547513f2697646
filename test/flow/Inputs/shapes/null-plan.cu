// CUFFT_PLAN_NULL (-1) is the null of a plan.
#include <cufft.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define DIE(x) do { if (x) exit(1); } while (0)
struct B12 { B12(const B12&) = delete; B12& operator=(const B12&) = delete; cufftHandle h = CUFFT_PLAN_NULL; B12() { DIE(cufftCreate(&h)); } ~B12() { // allow: unreleased-member
  if (h == CUFFT_PLAN_NULL) cufftDestroy(h); } }; // miss: inverted-guard
