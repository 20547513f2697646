# cuSPARSE.
version: 1

libraries:
  cusparse:
    headers: [cusparse.h, cusparse_v2.h]
    status: [cusparseStatus_t]
    context: made

resources:
  cusparse-handle: {noun: cuSPARSE handle, traits: [library-handle]}
  cusparse-sparse-matrix: {noun: cuSPARSE sparse matrix}
  cusparse-sparse-vector: {noun: cuSPARSE sparse vector}
  cusparse-dense-vector: {noun: cuSPARSE dense vector}
  cusparse-dense-matrix: {noun: cuSPARSE dense matrix}
  cusparse-matrix-descriptor: {noun: cuSPARSE matrix descriptor}
  cusparse-spmm-plan: {noun: cuSPARSE SpMM plan, traits: [library-handle]}
  cusparse-csric02-info: {noun: cuSPARSE csric02 info}
  cusparse-bsric02-info: {noun: cuSPARSE bsric02 info}
  cusparse-csrilu02-info: {noun: cuSPARSE csrilu02 info}
  cusparse-bsrilu02-info: {noun: cuSPARSE bsrilu02 info}
  cusparse-bsrsv2-info: {noun: cuSPARSE bsrsv2 info}
  cusparse-bsrsm2-info: {noun: cuSPARSE bsrsm2 info}
  cusparse-csru2csr-info: {noun: cuSPARSE csru2csr info}
  cusparse-color-info: {noun: cuSPARSE color info}
  cusparse-prune-info: {noun: cuSPARSE prune info}
  cusparse-spsv-descriptor: {noun: cuSPARSE SpSV descriptor}
  cusparse-spsm-descriptor: {noun: cuSPARSE SpSM descriptor}
  cusparse-spgemm-descriptor: {noun: cuSPARSE SpGEMM descriptor}

functions:
  cusparse.h:
    cusparseCreate: acquire cusparse-handle *arg0
    cusparseDestroy: release cusparse-handle arg0
    cusparseSetStream: keeps arg0
    cusparseCreateCsr: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstCsr: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateCsc: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstCsc: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateBsr: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstBsr: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateCoo: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstCoo: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateBlockedEll: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstBlockedEll: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateSlicedEll: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstSlicedEll: acquire cusparse-sparse-matrix *arg0, keeps *arg0, no-context
    cusparseDestroySpMat: release cusparse-sparse-matrix arg0, no-context
    cusparseCreateSpVec: acquire cusparse-sparse-vector *arg0, keeps *arg0, no-context
    cusparseCreateConstSpVec: acquire cusparse-sparse-vector *arg0, keeps *arg0, no-context
    cusparseDestroySpVec: release cusparse-sparse-vector arg0, no-context
    cusparseCreateDnVec: acquire cusparse-dense-vector *arg0, keeps *arg0, no-context
    cusparseCreateConstDnVec: acquire cusparse-dense-vector *arg0, keeps *arg0, no-context
    cusparseDestroyDnVec: release cusparse-dense-vector arg0, no-context
    cusparseCreateDnMat: acquire cusparse-dense-matrix *arg0, keeps *arg0, no-context
    cusparseCreateConstDnMat: acquire cusparse-dense-matrix *arg0, keeps *arg0, no-context
    cusparseDestroyDnMat: release cusparse-dense-matrix arg0, no-context
    cusparseCreateMatDescr: acquire cusparse-matrix-descriptor *arg0, no-context
    cusparseDestroyMatDescr: release cusparse-matrix-descriptor arg0, no-context
    cusparseSpMMOp_createPlan: acquire cusparse-spmm-plan *arg1
    cusparseSpMMOp_destroyPlan: release cusparse-spmm-plan arg0
    cusparseCreateCsric02Info: acquire cusparse-csric02-info *arg0, no-context
    cusparseDestroyCsric02Info: release cusparse-csric02-info arg0, no-context
    cusparseCreateBsric02Info: acquire cusparse-bsric02-info *arg0, no-context
    cusparseDestroyBsric02Info: release cusparse-bsric02-info arg0, no-context
    cusparseCreateCsrilu02Info: acquire cusparse-csrilu02-info *arg0, no-context
    cusparseDestroyCsrilu02Info: release cusparse-csrilu02-info arg0, no-context
    cusparseCreateBsrilu02Info: acquire cusparse-bsrilu02-info *arg0, no-context
    cusparseDestroyBsrilu02Info: release cusparse-bsrilu02-info arg0, no-context
    cusparseCreateBsrsv2Info: acquire cusparse-bsrsv2-info *arg0, no-context
    cusparseDestroyBsrsv2Info: release cusparse-bsrsv2-info arg0, no-context
    cusparseCreateBsrsm2Info: acquire cusparse-bsrsm2-info *arg0, no-context
    cusparseDestroyBsrsm2Info: release cusparse-bsrsm2-info arg0, no-context
    cusparseCreateCsru2csrInfo: acquire cusparse-csru2csr-info *arg0, no-context
    cusparseDestroyCsru2csrInfo: release cusparse-csru2csr-info arg0, no-context
    cusparseCreateColorInfo: acquire cusparse-color-info *arg0, no-context
    cusparseDestroyColorInfo: release cusparse-color-info arg0, no-context
    cusparseCreatePruneInfo: acquire cusparse-prune-info *arg0, no-context
    cusparseDestroyPruneInfo: release cusparse-prune-info arg0, no-context
    cusparseSpSV_createDescr: acquire cusparse-spsv-descriptor *arg0, no-context
    cusparseSpSV_destroyDescr: release cusparse-spsv-descriptor arg0, no-context
    cusparseSpSM_createDescr: acquire cusparse-spsm-descriptor *arg0, no-context
    cusparseSpSM_destroyDescr: release cusparse-spsm-descriptor arg0, no-context
    cusparseSpGEMM_createDescr: acquire cusparse-spgemm-descriptor *arg0, no-context
    cusparseSpGEMM_destroyDescr: release cusparse-spgemm-descriptor arg0, no-context
    cusparseGetVersion: setup, no-context
    cusparseGetProperty: setup, no-context
    cusparseGetErrorName: setup, no-context
    cusparseGetErrorString: setup, no-context
