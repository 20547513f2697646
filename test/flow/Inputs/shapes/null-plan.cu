// The plan is destroyed only when it is CUFFT_PLAN_NULL, which is -1 and not 0.

#include <cufft.h>
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define CHECK(call)                                                            \
  do {                                                                         \
    if (call)                                                                  \
      exit(1);                                                                 \
  } while (0)

struct FftPlan {
  cufftHandle plan = CUFFT_PLAN_NULL;

  FftPlan() {
    CHECK(cufftCreate(&plan));
  }
  FftPlan(const FftPlan &) = delete;
  FftPlan &operator=(const FftPlan &) = delete;
  ~FftPlan() {
    if (plan == CUFFT_PLAN_NULL) // expect: inverted-guard
      cufftDestroy(plan);
  }
};
