# cuSOLVER.
version: 1

libraries:
  cusolver:
    headers: [cusolverDn.h, cusolverSp.h, cusolverRf.h, cusolver_common.h, cusolverSp_LOWLEVEL_PREVIEW.h]
    status: [cusolverStatus_t]
    context: made
  cusolverMg:
    headers: [cusolverMg.h]
    status: [cusolverStatus_t]
    context: made

resources:
  cusolver-dense-handle: {noun: cuSOLVER dense handle, traits: [library-handle]}
  cusolver-irs-parameters: {noun: cuSOLVER IRS parameters}
  cusolver-irs-info: {noun: cuSOLVER IRS info}
  cusolver-syevj-info: {noun: cuSOLVER syevj info}
  cusolver-gesvdj-info: {noun: cuSOLVER gesvdj info}
  cusolver-parameters: {noun: cuSOLVER parameters}
  cusolver-multi-gpu-handle: {noun: cuSOLVER multi-GPU handle, traits: [library-handle]}
  cusolver-device-grid: {noun: cuSOLVER device grid}
  cusolver-matrix-descriptor: {noun: cuSOLVER matrix descriptor}
  cusolver-refactorization-handle: {noun: cuSOLVER refactorization handle, traits: [library-handle]}
  cusolver-sparse-handle: {noun: cuSOLVER sparse handle, traits: [library-handle]}
  cusolver-qr-info: {noun: cuSOLVER QR info}
  cusolver-host-lu-info: {noun: cuSOLVER host LU info}
  cusolver-host-qr-info: {noun: cuSOLVER host QR info}
  cusolver-host-cholesky-info: {noun: cuSOLVER host Cholesky info}
  cusolver-cholesky-info: {noun: cuSOLVER Cholesky info}

functions:
  cusolverDn.h:
    cusolverDnCreate: acquire cusolver-dense-handle *arg0
    cusolverDnDestroy: release cusolver-dense-handle arg0
    cusolverDnSetStream: keeps arg0
    cusolverDnIRSParamsCreate: acquire cusolver-irs-parameters *arg0, no-context
    cusolverDnIRSParamsDestroy: release cusolver-irs-parameters arg0, no-context
    cusolverDnIRSInfosCreate: acquire cusolver-irs-info *arg0, no-context
    cusolverDnIRSInfosDestroy: release cusolver-irs-info arg0, no-context
    cusolverDnCreateSyevjInfo: acquire cusolver-syevj-info *arg0, no-context
    cusolverDnDestroySyevjInfo: release cusolver-syevj-info arg0, no-context
    cusolverDnCreateGesvdjInfo: acquire cusolver-gesvdj-info *arg0, no-context
    cusolverDnDestroyGesvdjInfo: release cusolver-gesvdj-info arg0, no-context
    cusolverDnCreateParams: acquire cusolver-parameters *arg0, no-context
    cusolverDnDestroyParams: release cusolver-parameters arg0, no-context

  cusolverMg.h:
    cusolverMgCreate: acquire cusolver-multi-gpu-handle *arg0
    cusolverMgDestroy: release cusolver-multi-gpu-handle arg0
    cusolverMgCreateDeviceGrid: acquire cusolver-device-grid *arg0, no-context
    cusolverMgDestroyGrid: release cusolver-device-grid arg0, no-context
    cusolverMgCreateMatrixDesc: acquire cusolver-matrix-descriptor *arg0, no-context
    cusolverMgDestroyMatrixDesc: release cusolver-matrix-descriptor arg0, no-context

  cusolverRf.h:
    cusolverRfCreate: acquire cusolver-refactorization-handle *arg0
    cusolverRfDestroy: release cusolver-refactorization-handle arg0

  cusolverSp.h:
    cusolverSpCreate: acquire cusolver-sparse-handle *arg0
    cusolverSpDestroy: release cusolver-sparse-handle arg0
    cusolverSpSetStream: keeps arg0
    cusolverSpCreateCsrqrInfo: acquire cusolver-qr-info *arg0, no-context
    cusolverSpDestroyCsrqrInfo: release cusolver-qr-info arg0, no-context

  cusolverSp_LOWLEVEL_PREVIEW.h:
    cusolverSpCreateCsrluInfoHost: acquire cusolver-host-lu-info *arg0, no-context
    cusolverSpDestroyCsrluInfoHost: release cusolver-host-lu-info arg0, no-context
    cusolverSpCreateCsrqrInfoHost: acquire cusolver-host-qr-info *arg0, no-context
    cusolverSpDestroyCsrqrInfoHost: release cusolver-host-qr-info arg0, no-context
    cusolverSpCreateCsrcholInfoHost: acquire cusolver-host-cholesky-info *arg0, no-context
    cusolverSpDestroyCsrcholInfoHost: release cusolver-host-cholesky-info arg0, no-context
    cusolverSpCreateCsrcholInfo: acquire cusolver-cholesky-info *arg0, no-context
    cusolverSpDestroyCsrcholInfo: release cusolver-cholesky-info arg0, no-context

  cusolver_common.h:
    cusolverGetVersion: setup, no-context
    cusolverGetProperty: setup, no-context
