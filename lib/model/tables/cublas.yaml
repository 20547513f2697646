# cuBLAS, cuBLASXt and cuBLASLt.
version: 1

libraries:
  cublas:
    headers: [cublas_api.h, cublas_v2.h, cublas.h, cublasXt.h]
    status: [cublasStatus_t]
    context: made
  cublasLt:
    headers: [cublasLt.h]
    status: [cublasStatus_t]
    context: made

resources:
  cublas-handle: {noun: cuBLAS handle, traits: [library-handle]}
  cublasxt-handle: {noun: cuBLASXt handle, traits: [library-handle]}
  cublaslt-handle: {noun: cuBLASLt handle, traits: [library-handle]}
  cublaslt-matrix-layout: {noun: cuBLASLt matrix layout}
  cublaslt-matmul-descriptor: {noun: cuBLASLt matmul descriptor}
  cublaslt-transform-descriptor: {noun: cuBLASLt transform descriptor}
  cublaslt-emulation-descriptor: {noun: cuBLASLt emulation descriptor}
  cublaslt-matmul-preference: {noun: cuBLASLt matmul preference}
  cublas-session: {noun: cuBLAS session, kind: scope, traits: [optional]}

functions:
  cublas_api.h:
    cublasCreate: acquire cublas-handle *arg0
    cublasDestroy: release cublas-handle arg0
    cublasSetStream: keeps arg0
    cublasGetVersion: setup, no-context
    cublasGetProperty: setup, no-context
    cublasGetCudartVersion: setup, no-context
    cublasGetStatusName: setup, no-context
    cublasGetStatusString: setup, no-context

  cublasXt.h:
    cublasXtCreate: acquire cublasxt-handle *arg0
    cublasXtDestroy: release cublasxt-handle arg0

  cublasLt.h:
    cublasLtCreate: acquire cublaslt-handle *arg0
    cublasLtDestroy: release cublaslt-handle arg0
    cublasLtMatrixLayoutCreate: acquire cublaslt-matrix-layout *arg0, no-context
    cublasLtMatrixLayoutDestroy: release cublaslt-matrix-layout arg0, no-context
    cublasLtMatmulDescCreate: acquire cublaslt-matmul-descriptor *arg0, no-context
    cublasLtMatmulDescDestroy: release cublaslt-matmul-descriptor arg0, no-context
    cublasLtMatrixTransformDescCreate: acquire cublaslt-transform-descriptor *arg0, no-context
    cublasLtMatrixTransformDescDestroy: release cublaslt-transform-descriptor arg0, no-context
    cublasLtEmulationDescCreate: acquire cublaslt-emulation-descriptor *arg0, no-context
    cublasLtEmulationDescDestroy: release cublaslt-emulation-descriptor arg0, no-context
    cublasLtMatmulPreferenceCreate: acquire cublaslt-matmul-preference *arg0, no-context
    cublasLtMatmulPreferenceDestroy: release cublaslt-matmul-preference arg0, no-context
    cublasLtGetVersion: setup, no-context
    cublasLtGetProperty: setup, no-context
    cublasLtGetStatusName: setup, no-context
    cublasLtGetStatusString: setup, no-context

  cublas.h:
    cublasInit: activate cublas-session, setup
    cublasShutdown: undo cublas-session
    cublasAlloc: acquire device-memory *arg2 bytes arg0 arg1
    cublasFree: release device-memory arg0
