# What CUDA 11 and cuDNN 8 have, and later versions lack.
version: 1

resources:
  cudnn-algorithm-descriptor: {noun: cuDNN algorithm descriptor}
  cudnn-algorithm-performance: {noun: cuDNN algorithm performance record}
  cudnn-rnn-plan: {noun: cuDNN persistent RNN plan, traits: [library-handle]}
  cusparse-csrgemm2-info: {noun: cuSPARSE csrgemm2 info}
  cusparse-csrsm2-info: {noun: cuSPARSE csrsm2 info}
  cusparse-csrsv2-info: {noun: cuSPARSE csrsv2 info}

functions:
  cudaThreadExit: reset
  cudnnCreateAlgorithmDescriptor: acquire cudnn-algorithm-descriptor *arg0
  cudnnDestroyAlgorithmDescriptor: release cudnn-algorithm-descriptor arg0
  cudnnCreateAlgorithmPerformance: acquire cudnn-algorithm-performance arg0[arg1]
  cudnnDestroyAlgorithmPerformance: release cudnn-algorithm-performance arg0[arg1]
  cudnnCreatePersistentRNNPlan: acquire cudnn-rnn-plan *arg3
  cudnnDestroyPersistentRNNPlan: release cudnn-rnn-plan arg0
  cusparseCreateCooAoS: acquire cusparse-sparse-matrix *arg0
  cusparseCreateCsrgemm2Info: acquire cusparse-csrgemm2-info *arg0
  cusparseDestroyCsrgemm2Info: release cusparse-csrgemm2-info arg0
  cusparseCreateCsrsm2Info: acquire cusparse-csrsm2-info *arg0
  cusparseDestroyCsrsm2Info: release cusparse-csrsm2-info arg0
  cusparseCreateCsrsv2Info: acquire cusparse-csrsv2-info *arg0
  cusparseDestroyCsrsv2Info: release cusparse-csrsv2-info arg0
