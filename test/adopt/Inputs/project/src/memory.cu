#include "support.h"

cudaError_t allocate(float **memory) { return cudaMalloc(memory, BYTES); }
