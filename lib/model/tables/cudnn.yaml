# cuDNN.
version: 1

libraries:
  cudnn:
    headers: [cudnn.h, cudnn_graph.h, cudnn_ops.h, cudnn_adv.h, cudnn_cnn.h, cudnn_backend.h,
              cudnn_v9.h, cudnn_graph_v9.h, cudnn_ops_v9.h, cudnn_adv_v9.h, cudnn_cnn_v9.h,
              cudnn_ops_infer.h, cudnn_ops_train.h, cudnn_adv_infer.h, cudnn_adv_train.h,
              cudnn_cnn_infer.h, cudnn_cnn_train.h]
    status: [cudnnStatus_t]
    context: made

resources:
  cudnn-handle: {noun: cuDNN handle, traits: [library-handle]}
  cudnn-backend-descriptor: {noun: cuDNN backend descriptor}
  cudnn-tensor-descriptor: {noun: cuDNN tensor descriptor}
  cudnn-tensor-transform-descriptor: {noun: cuDNN tensor transform descriptor}
  cudnn-tensor-operation-descriptor: {noun: cuDNN tensor operation descriptor}
  cudnn-reduction-descriptor: {noun: cuDNN reduction descriptor}
  cudnn-filter-descriptor: {noun: cuDNN filter descriptor}
  cudnn-pooling-descriptor: {noun: cuDNN pooling descriptor}
  cudnn-activation-descriptor: {noun: cuDNN activation descriptor}
  cudnn-lrn-descriptor: {noun: cuDNN LRN descriptor}
  cudnn-spatial-transformer-descriptor: {noun: cuDNN spatial transformer descriptor}
  cudnn-dropout-descriptor: {noun: cuDNN dropout descriptor}
  cudnn-convolution-descriptor: {noun: cuDNN convolution descriptor}
  cudnn-rnn-descriptor: {noun: cuDNN RNN descriptor}
  cudnn-rnn-data-descriptor: {noun: cuDNN RNN data descriptor}
  cudnn-sequence-data-descriptor: {noun: cuDNN sequence data descriptor}
  cudnn-attention-descriptor: {noun: cuDNN attention descriptor}
  cudnn-ctc-loss-descriptor: {noun: cuDNN CTC loss descriptor}
  cudnn-constant-parameter-pack: {noun: cuDNN constant parameter pack}
  cudnn-variant-parameter-pack: {noun: cuDNN variant parameter pack}
  cudnn-fused-operations-plan: {noun: cuDNN fused operations plan}

functions:
  cudnn_graph.h:
    cudnnCreate: acquire cudnn-handle *arg0
    cudnnDestroy: release cudnn-handle arg0
    cudnnSetStream: keeps arg0
    cudnnBackendCreateDescriptor: acquire cudnn-backend-descriptor *arg1, no-context
    cudnnBackendDestroyDescriptor: release cudnn-backend-descriptor arg0, no-context
    cudnnGetVersion: setup, no-context
    cudnnGetCudartVersion: setup, no-context
    cudnnGetProperty: setup, no-context
    cudnnGetErrorString: setup, no-context

  cudnn_ops.h:
    cudnnCreateTensorDescriptor: acquire cudnn-tensor-descriptor *arg0, no-context
    cudnnDestroyTensorDescriptor: release cudnn-tensor-descriptor arg0, no-context
    cudnnCreateTensorTransformDescriptor: acquire cudnn-tensor-transform-descriptor *arg0, no-context
    cudnnDestroyTensorTransformDescriptor: release cudnn-tensor-transform-descriptor arg0, no-context
    cudnnCreateOpTensorDescriptor: acquire cudnn-tensor-operation-descriptor *arg0, no-context
    cudnnDestroyOpTensorDescriptor: release cudnn-tensor-operation-descriptor arg0, no-context
    cudnnCreateReduceTensorDescriptor: acquire cudnn-reduction-descriptor *arg0, no-context
    cudnnDestroyReduceTensorDescriptor: release cudnn-reduction-descriptor arg0, no-context
    cudnnCreateFilterDescriptor: acquire cudnn-filter-descriptor *arg0, no-context
    cudnnDestroyFilterDescriptor: release cudnn-filter-descriptor arg0, no-context
    cudnnCreatePoolingDescriptor: acquire cudnn-pooling-descriptor *arg0, no-context
    cudnnDestroyPoolingDescriptor: release cudnn-pooling-descriptor arg0, no-context
    cudnnCreateActivationDescriptor: acquire cudnn-activation-descriptor *arg0, no-context
    cudnnDestroyActivationDescriptor: release cudnn-activation-descriptor arg0, no-context
    cudnnCreateLRNDescriptor: acquire cudnn-lrn-descriptor *arg0, no-context
    cudnnDestroyLRNDescriptor: release cudnn-lrn-descriptor arg0, no-context
    cudnnCreateSpatialTransformerDescriptor: acquire cudnn-spatial-transformer-descriptor *arg0, no-context
    cudnnDestroySpatialTransformerDescriptor: release cudnn-spatial-transformer-descriptor arg0, no-context
    cudnnCreateDropoutDescriptor: acquire cudnn-dropout-descriptor *arg0, no-context
    cudnnDestroyDropoutDescriptor: release cudnn-dropout-descriptor arg0, no-context

  cudnn_cnn.h:
    cudnnCreateConvolutionDescriptor: acquire cudnn-convolution-descriptor *arg0, no-context
    cudnnDestroyConvolutionDescriptor: release cudnn-convolution-descriptor arg0, no-context
    cudnnCreateFusedOpsConstParamPack: acquire cudnn-constant-parameter-pack *arg0, no-context
    cudnnDestroyFusedOpsConstParamPack: release cudnn-constant-parameter-pack arg0, no-context
    cudnnCreateFusedOpsVariantParamPack: acquire cudnn-variant-parameter-pack *arg0, no-context
    cudnnDestroyFusedOpsVariantParamPack: release cudnn-variant-parameter-pack arg0, no-context
    cudnnCreateFusedOpsPlan: acquire cudnn-fused-operations-plan *arg0, no-context
    cudnnDestroyFusedOpsPlan: release cudnn-fused-operations-plan arg0, no-context

  cudnn_adv.h:
    cudnnCreateRNNDescriptor: acquire cudnn-rnn-descriptor *arg0, no-context
    cudnnDestroyRNNDescriptor: release cudnn-rnn-descriptor arg0, no-context
    cudnnCreateRNNDataDescriptor: acquire cudnn-rnn-data-descriptor *arg0, no-context
    cudnnDestroyRNNDataDescriptor: release cudnn-rnn-data-descriptor arg0, no-context
    cudnnCreateSeqDataDescriptor: acquire cudnn-sequence-data-descriptor *arg0, no-context
    cudnnDestroySeqDataDescriptor: release cudnn-sequence-data-descriptor arg0, no-context
    cudnnCreateAttnDescriptor: acquire cudnn-attention-descriptor *arg0, no-context
    cudnnDestroyAttnDescriptor: release cudnn-attention-descriptor arg0, no-context
    cudnnCreateCTCLossDescriptor: acquire cudnn-ctc-loss-descriptor *arg0, no-context
    cudnnDestroyCTCLossDescriptor: release cudnn-ctc-loss-descriptor arg0, no-context
