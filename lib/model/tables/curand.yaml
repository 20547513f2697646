# The host API of cuRAND.
version: 1

libraries:
  curand:
    headers: [curand.h]
    status: [curandStatus, curandStatus_t]
    context: made

resources:
  curand-generator: {noun: cuRAND generator, traits: [library-handle]}
  curand-distribution: {noun: cuRAND distribution, traits: [library-handle]}

functions:
  curand.h:
    curandCreateGenerator: acquire curand-generator *arg0
    curandCreateGeneratorHost: acquire curand-generator *arg0
    curandDestroyGenerator: release curand-generator arg0
    curandCreatePoissonDistribution: acquire curand-distribution *arg1
    curandDestroyDistribution: release curand-distribution arg0
    curandGetVersion: setup, no-context
    curandGetProperty: setup, no-context
