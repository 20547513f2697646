# The driver API. A function is marked `needs-context` only if it fails on every
# call without a current context. One that takes a stream uses the stream's.
version: 1

libraries:
  cuda:
    headers: [cuda.h, cudaGL.h, cudaEGL.h, cudaVDPAU.h, cudaProfiler.h]
    status: [cudaError_enum, CUresult]

functions:
  cuda.h:
    # Contexts.
    cuCtxPushCurrent: activate context-stack
    cuCtxPopCurrent: undo context-stack
    cuCtxCreate: acquire context *arg0, activate context-stack, setup
    cuCtxDestroy: release context arg0, undo context-stack, reset
    cuCtxAttach: acquire context-reference *arg0, needs-context
    cuCtxDetach: release context-reference|context arg0, reset
    cuCtxGetCurrent: save current-context *arg0, setup
    cuCtxSetCurrent: switch current-context arg0, setup
    cuDevicePrimaryCtxRetain: acquire primary-context arg1, setup
    cuDevicePrimaryCtxRelease: release primary-context arg0
    cuDevicePrimaryCtxReset: reset
    cuGreenCtxCreate: acquire green-context *arg0
    cuGreenCtxDestroy: release green-context arg0
    cuCtxFromGreenCtx: view *arg0 of arg1
    cuCtxEnablePeerAccess: activate driver-peer-access arg0, needs-context
    cuCtxDisablePeerAccess: undo driver-peer-access arg0, needs-context
    cuCtxGetDevice: setup, needs-context
    cuCtxGetFlags: setup, needs-context
    cuCtxGetLimit: setup, needs-context
    cuCtxSetLimit: setup, needs-context
    cuCtxGetCacheConfig: setup, needs-context
    cuCtxSetCacheConfig: setup, needs-context
    cuCtxGetStreamPriorityRange: setup, needs-context
    cuCtxGetId: setup, needs-context-if-null arg0
    cuCtxSynchronize: needs-context
    # These two versions take the context as an argument.
    cuCtxGetDevice_v2: setup, needs-context-if-null arg1
    cuCtxSynchronize_v2: needs-context-if-null arg0

    # Memory.
    cuMemAlloc: acquire driver-device-memory *arg0 bytes arg1, needs-context
    cuMemAllocPitch: acquire driver-device-memory *arg0 bytes *arg1 arg3, needs-context
    cuExternalMemoryGetMappedBuffer: acquire driver-device-memory *arg0 bytes arg2->size
    cuMemAllocManaged: acquire driver-managed-memory *arg0 bytes arg1, needs-context
    cuMemAllocAsync: acquire driver-stream-ordered-memory *arg0 bytes arg1, needs-context-if-null arg2
    cuMemAllocFromPoolAsync: acquire driver-stream-ordered-memory *arg0 bytes arg1
    cuMemPoolImportPointer: acquire driver-stream-ordered-memory *arg0
    cuMemFree: release driver-device-memory|driver-managed-memory|driver-stream-ordered-memory|device-memory|managed-memory|stream-ordered-memory arg0
    cuMemFreeAsync: release driver-stream-ordered-memory|driver-device-memory|stream-ordered-memory|device-memory arg0
    cuMemAllocHost: acquire driver-pinned-memory *arg0 bytes arg1, needs-context
    cuMemHostAlloc: acquire driver-pinned-memory *arg0 bytes arg1, needs-context
    cuMemFreeHost: release driver-pinned-memory|pinned-memory arg0
    cuMemHostRegister: acquire driver-host-registration arg0 bytes arg1, needs-context
    cuMemHostUnregister: release driver-host-registration|host-registration arg0
    cuIpcOpenMemHandle: acquire driver-ipc-memory *arg0, needs-context
    cuIpcCloseMemHandle: release driver-ipc-memory|ipc-memory arg0
    cuArrayCreate: acquire driver-array *arg0, needs-context
    cuArray3DCreate: acquire driver-array *arg0, needs-context
    cuArrayDestroy: release driver-array|array arg0
    cuMipmappedArrayCreate: acquire driver-mipmapped-array *arg0, needs-context
    cuExternalMemoryGetMappedMipmappedArray: acquire driver-mipmapped-array *arg0
    cuMipmappedArrayDestroy: release driver-mipmapped-array|mipmapped-array arg0
    cuMipmappedArrayGetLevel: view *arg0 of arg1
    cuMemPoolCreate: acquire driver-memory-pool *arg0
    cuDeviceSetMemPool: take arg1
    cuMemPoolImportFromShareableHandle: acquire driver-memory-pool *arg0
    cuMemPoolDestroy: release driver-memory-pool|memory-pool arg0
    cuMemGetInfo: measure *arg0, needs-context
    cuMemPoolGetAttribute: measure *arg2
    cuDeviceGetGraphMemAttribute: measure *arg2
    cuMemcpy: needs-context
    cuMemcpyHtoD: needs-context
    cuMemcpyDtoH: needs-context
    cuMemcpyDtoD: needs-context
    cuMemcpyDtoA: needs-context
    cuMemcpyAtoD: needs-context
    cuMemcpyHtoA: needs-context
    cuMemcpyAtoH: needs-context
    cuMemcpyAtoA: needs-context
    cuMemcpy2D: needs-context
    cuMemcpy2DUnaligned: needs-context
    cuMemcpy3D: needs-context
    cuMemsetD8: needs-context
    cuMemsetD16: needs-context
    cuMemsetD32: needs-context
    cuMemsetD2D8: needs-context
    cuMemsetD2D16: needs-context
    cuMemsetD2D32: needs-context
    cuMemHostGetDevicePointer: view *arg0 of arg1, needs-context
    cuMemcpyAsync: needs-context-if-null arg3
    cuMemcpyHtoDAsync: needs-context-if-null arg3
    cuMemcpyDtoHAsync: needs-context-if-null arg3
    cuMemcpyDtoDAsync: needs-context-if-null arg3
    cuMemsetD8Async: needs-context-if-null arg3
    cuMemsetD16Async: needs-context-if-null arg3
    cuMemsetD32Async: needs-context-if-null arg3

    # Virtual memory.
    cuMemAddressReserve: acquire address-range *arg0
    cuMemAddressFree: release address-range arg0
    cuMemCreate: acquire physical-memory *arg0 bytes arg1
    cuMemImportFromShareableHandle: acquire physical-memory *arg0
    cuMemRetainAllocationHandle: acquire physical-memory *arg0
    cuMulticastCreate: acquire physical-memory *arg0
    cuMemRelease: release physical-memory arg0
    cuMemMap: acquire memory-mapping arg0 bytes arg1
    cuMemUnmap: release memory-mapping arg0 bytes arg1

    # Streams and events.
    cuStreamCreate: acquire driver-stream *arg0, needs-context
    cuStreamCreateWithPriority: acquire driver-stream *arg0, needs-context
    cuGreenCtxStreamCreate: acquire driver-stream *arg0
    cuStreamDestroy: release driver-stream|stream arg0
    cuEventCreate: acquire driver-event *arg0, needs-context
    cuIpcOpenEventHandle: acquire driver-event *arg0, needs-context
    cuEventDestroy: release driver-event|event arg0
    cuStreamSynchronize: wait arg0, needs-context-if-null arg0
    cuEventSynchronize: wait arg0
    cuLaunchHostFunc: take arg2
    cuStreamAddCallback: take arg2

    # Graphs.
    cuStreamBeginCapture: activate driver-capture arg0
    cuStreamBeginCaptureToGraph: activate driver-capture arg0
    cuStreamEndCapture: undo driver-capture|capture arg0, acquire driver-graph *arg1
    cuThreadExchangeStreamCaptureMode: save capture-mode *arg0, switch capture-mode *arg0
    cuGraphCreate: acquire driver-graph *arg0
    cuGraphClone: acquire driver-graph *arg0
    cuGraphDestroy: release driver-graph|graph arg0
    cuGraphInstantiate: acquire driver-graph-exec *arg0
    cuGraphInstantiateWithFlags: acquire driver-graph-exec *arg0
    cuGraphInstantiateWithParams: acquire driver-graph-exec *arg0
    cuGraphExecDestroy: release driver-graph-exec|graph-exec arg0
    cuGraphAddMemFreeNode: take arg4
    cuGraphAddNode: take arg5->graph.graph if arg5->graph.ownership == 1
    cuGraphAddHostNode: take arg4
    cuGraphHostNodeSetParams: take arg1
    cuGraphExecHostNodeSetParams: take arg2
    cuUserObjectCreate: take arg1, acquire driver-user-object *arg0
    cuUserObjectRetain: acquire driver-user-object arg0
    cuUserObjectRelease: release driver-user-object|user-object arg0
    cuGraphRetainUserObject: take arg1

    # Code.
    cuModuleLoad: acquire module *arg0, needs-context
    cuModuleLoadData: acquire module *arg0, needs-context
    cuModuleLoadDataEx: acquire module *arg0, needs-context
    cuModuleLoadFatBinary: acquire module *arg0, needs-context
    cuModuleGetFunction: view *arg0 of arg1
    cuModuleGetGlobal: view *arg0 of arg2
    cuModuleUnload: release module arg0
    cuLinkCreate: acquire link-state *arg3, needs-context
    cuLinkDestroy: release link-state arg0
    cuLibraryLoadData: acquire driver-library *arg0
    cuLibraryLoadFromFile: acquire driver-library *arg0
    cuLibraryGetKernel: view *arg0 of arg1
    cuLibraryGetModule: view *arg0 of arg1
    cuLibraryUnload: release driver-library|library arg0

    # Other handles.
    cuTexObjectCreate: acquire driver-texture-object *arg0, keeps *arg0, needs-context
    cuTexObjectDestroy: release driver-texture-object|texture-object arg0
    cuSurfObjectCreate: acquire driver-surface-object *arg0, keeps *arg0, needs-context
    cuSurfObjectDestroy: release driver-surface-object|surface-object arg0
    cuTexRefCreate: acquire texture-reference *arg0, needs-context
    cuTexRefDestroy: release texture-reference arg0
    cuImportExternalMemory: acquire driver-external-memory *arg0, take arg1->handle.fd, needs-context
    cuDestroyExternalMemory: release driver-external-memory arg0
    cuImportExternalSemaphore: acquire driver-external-semaphore *arg0, take arg1->handle.fd, needs-context
    cuDestroyExternalSemaphore: release driver-external-semaphore arg0
    cuGraphicsUnregisterResource: release driver-graphics-resource|graphics-resource arg0
    cuGraphicsMapResources: activate driver-graphics-mapping arg1[arg0]
    cuGraphicsUnmapResources: undo driver-graphics-mapping|graphics-mapping arg1[arg0]
    cuDeviceRegisterAsyncNotification: take arg2, acquire driver-async-notification *arg3
    cuDeviceUnregisterAsyncNotification: release driver-async-notification arg1
    cuLogsRegisterCallback: take arg1, acquire driver-log-callback *arg2
    cuLogsUnregisterCallback: release driver-log-callback arg0

    # Devices and errors.
    cuInit: setup
    cuDriverGetVersion: setup
    cuDeviceGet: setup
    cuDeviceGetCount: setup
    cuDeviceGetName: setup
    cuDeviceGetUuid: setup
    cuDeviceGetAttribute: setup
    cuDeviceGetProperties: setup
    cuDeviceComputeCapability: setup
    cuDeviceTotalMem: setup
    cuDeviceGetByPCIBusId: setup
    cuDeviceGetPCIBusId: setup
    cuDeviceCanAccessPeer: setup
    cuDeviceGetP2PAttribute: setup
    cuDevicePrimaryCtxGetState: setup
    cuDevicePrimaryCtxSetFlags: setup
    cuCtxGetApiVersion: setup
    cuGetProcAddress: setup
    cuGetErrorName: setup
    cuGetErrorString: setup

  cudaProfiler.h:
    cuProfilerStart: activate driver-profiling, needs-context
    cuProfilerStop: undo driver-profiling|profiling, needs-context
