# cuFFT. Its FFTW interface is left out, since real FFTW has the same names.
version: 1

libraries:
  cufft:
    headers: [cufft.h, cufftXt.h]
    status: [cufftResult_t, cufftResult]
    context: made

resources:
  cufft-plan: {noun: cuFFT plan, empty: -1, traits: [library-handle]}
  cufft-multi-gpu-buffer: {noun: cuFFT multi-GPU buffer, traits: [library-handle]}

functions:
  cufft.h:
    cufftCreate: acquire cufft-plan *arg0
    cufftPlan1d: acquire cufft-plan *arg0
    cufftPlan2d: acquire cufft-plan *arg0
    cufftPlan3d: acquire cufft-plan *arg0
    cufftPlanMany: acquire cufft-plan *arg0
    cufftDestroy: release cufft-plan arg0
    cufftGetVersion: setup, no-context
    cufftGetProperty: setup, no-context

  cufftXt.h:
    cufftXtMalloc: acquire cufft-multi-gpu-buffer *arg1
    cufftXtFree: release cufft-multi-gpu-buffer arg0
