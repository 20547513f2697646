// Correct: the capture is ended if cudaStreamIsCapturing says that it is open.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdlib.h>
#define RET(x) do { int e_ = (x); if (e_) return -1; } while (0)
int g7(cudaStream_t s, void* p, cudaGraph_t* g) { RET(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)); if (cudaMemsetAsync(p, 0, 4, s)) { cudaStreamCaptureStatus st; cudaStreamIsCapturing(s, &st); if (st != cudaStreamCaptureStatusNone) cudaStreamEndCapture(s, g); return -1; } return cudaStreamEndCapture(s, g); }
