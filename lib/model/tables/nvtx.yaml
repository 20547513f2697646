# NVTX. `nvtxRangePush` and its like are macros for the forms in A and W. The null domain is the default one.
version: 1

libraries:
  nvtx:
    headers: [nvToolsExt.h, nvToolsExtCuda.h, nvToolsExtCudaRt.h, nvToolsExtSync.h, nvToolsExtMem.h,
              nvToolsExtPayload.h]

resources:
  nvtx-range: {noun: NVTX range, kind: scope}
  nvtx-domain-range: {noun: NVTX range, kind: scope}
  nvtx-range-id: {noun: NVTX range}
  nvtx-domain-range-id: {noun: NVTX range}
  nvtx-domain: {noun: NVTX domain, traits: [optional]}
  nvtx-resource: {noun: NVTX resource name, traits: [optional]}
  nvtx-sync-object: {noun: NVTX synchronization object, traits: [optional]}
  nvtx-heap: {noun: NVTX heap, traits: [optional]}
  nvtx-permissions: {noun: NVTX permissions, traits: [optional]}

functions:
  nvToolsExt.h:
    nvtxRangePushA: activate nvtx-range
    nvtxRangePushW: activate nvtx-range
    nvtxRangePushEx: activate nvtx-range
    nvtxRangePop: undo nvtx-range|nvtx-domain-range
    nvtxDomainRangePushEx: activate nvtx-domain-range
    nvtxDomainRangePop: undo nvtx-domain-range|nvtx-range
    nvtxRangeStartA: acquire nvtx-range-id result
    nvtxRangeStartW: acquire nvtx-range-id result
    nvtxRangeStartEx: acquire nvtx-range-id result
    nvtxRangeEnd: release nvtx-range-id|nvtx-domain-range-id arg0
    nvtxDomainRangeStartEx: acquire nvtx-domain-range-id result
    nvtxDomainRangeEnd: release nvtx-domain-range-id|nvtx-range-id arg1
    nvtxDomainCreateA: acquire nvtx-domain result
    nvtxDomainCreateW: acquire nvtx-domain result
    nvtxDomainDestroy: release nvtx-domain arg0
    nvtxDomainResourceCreate: acquire nvtx-resource result
    nvtxDomainResourceDestroy: release nvtx-resource arg0

  nvToolsExtPayload.h:
    nvtxRangePushPayload: activate nvtx-domain-range
    nvtxRangePopPayload: undo nvtx-domain-range
    nvtxRangeStartPayload: acquire nvtx-domain-range-id result
    nvtxRangeEndPayload: release nvtx-domain-range-id arg1

  nvToolsExtSync.h:
    nvtxDomainSyncUserCreate: acquire nvtx-sync-object result
    nvtxDomainSyncUserDestroy: release nvtx-sync-object arg0

  nvToolsExtMem.h:
    nvtxMemHeapRegister: acquire nvtx-heap result
    nvtxMemHeapUnregister: release nvtx-heap arg1
    nvtxMemPermissionsCreate: acquire nvtx-permissions result
    nvtxMemPermissionsDestroy: release nvtx-permissions arg1
