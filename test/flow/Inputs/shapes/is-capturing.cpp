// Correct: the capture is ended if cudaStreamIsCapturing says that it is open.

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>

#define TRY(call)                                                              \
  do {                                                                         \
    int error = (call);                                                        \
    if (error)                                                                 \
      return -1;                                                               \
  } while (0)

int captureClear(cudaStream_t stream, void *data, cudaGraph_t *graph) {
  TRY(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  if (cudaMemsetAsync(data, 0, 4, stream)) {
    cudaStreamCaptureStatus status;
    cudaStreamIsCapturing(stream, &status);
    if (status != cudaStreamCaptureStatusNone)
      cudaStreamEndCapture(stream, graph);
    return -1;
  }
  return cudaStreamEndCapture(stream, graph);
}
