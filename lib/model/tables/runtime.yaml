# The runtime API.
version: 1

libraries:
  cudart:
    headers: [cuda_runtime_api.h, cuda_runtime.h, cuda_device_runtime_api.h, cuda_profiler_api.h,
              cuda_gl_interop.h, cuda_egl_interop.h, cuda_vdpau_interop.h, channel_descriptor.h,
              driver_functions.h]
    status: [cudaError, cudaError_t]
    context: made

functions:
  cuda_runtime_api.h:
    # Memory.
    cudaMalloc: acquire device-memory *arg0 bytes arg1
    cudaMallocPitch: acquire device-memory *arg0 bytes *arg1 arg3
    cudaMalloc3D: acquire device-memory arg0->ptr bytes arg0->pitch arg1.height arg1.depth
    cudaExternalMemoryGetMappedBuffer: acquire device-memory *arg0 bytes arg2->size
    cudaMallocManaged: acquire managed-memory *arg0 bytes arg1
    cudaMallocAsync: acquire stream-ordered-memory *arg0 bytes arg1
    cudaMallocFromPoolAsync: acquire stream-ordered-memory *arg0 bytes arg1
    cudaMemPoolImportPointer: acquire stream-ordered-memory *arg0
    cudaFree: release device-memory|managed-memory|stream-ordered-memory|driver-device-memory|driver-managed-memory|driver-stream-ordered-memory arg0
    cudaFreeAsync: release stream-ordered-memory|device-memory|driver-stream-ordered-memory|driver-device-memory arg0
    cudaMallocHost: acquire pinned-memory *arg0 bytes arg1
    cudaHostAlloc: acquire pinned-memory *arg0 bytes arg1
    cudaFreeHost: release pinned-memory|driver-pinned-memory arg0
    cudaHostRegister: acquire host-registration arg0 bytes arg1
    cudaHostUnregister: release host-registration|driver-host-registration arg0
    cudaHostGetDevicePointer: view *arg0 of arg1
    cudaIpcOpenMemHandle: acquire ipc-memory *arg0
    cudaIpcCloseMemHandle: release ipc-memory|driver-ipc-memory arg0
    cudaMallocArray: acquire array *arg0
    cudaMalloc3DArray: acquire array *arg0
    cudaFreeArray: release array|driver-array arg0
    cudaMallocMipmappedArray: acquire mipmapped-array *arg0
    cudaExternalMemoryGetMappedMipmappedArray: acquire mipmapped-array *arg0
    cudaFreeMipmappedArray: release mipmapped-array|driver-mipmapped-array arg0
    cudaGetMipmappedArrayLevel: view *arg0 of arg1
    cudaMemPoolCreate: acquire memory-pool *arg0
    cudaDeviceSetMemPool: take arg1
    cudaMemPoolImportFromShareableHandle: acquire memory-pool *arg0
    cudaMemPoolDestroy: release memory-pool|driver-memory-pool arg0
    cudaMemGetInfo: measure *arg0
    cudaMemPoolGetAttribute: measure *arg2
    cudaDeviceGetGraphMemAttribute: measure *arg2

    # Streams and events.
    cudaStreamCreate: acquire stream *arg0
    cudaStreamCreateWithFlags: acquire stream *arg0
    cudaStreamCreateWithPriority: acquire stream *arg0
    cudaStreamDestroy: release stream|driver-stream arg0
    cudaEventCreate: acquire event *arg0
    cudaEventCreateWithFlags: acquire event *arg0
    cudaIpcOpenEventHandle: acquire event *arg0
    cudaEventDestroy: release event|driver-event arg0
    cudaStreamSynchronize: wait arg0
    cudaEventSynchronize: wait arg0
    cudaLaunchHostFunc: take arg2
    cudaStreamAddCallback: take arg2

    # Graphs. An allocation node allocates once per launch, so it has no row.
    cudaStreamBeginCapture: activate capture arg0
    cudaStreamBeginCaptureToGraph: activate capture arg0
    cudaStreamEndCapture: undo capture|driver-capture arg0, acquire graph *arg1
    cudaThreadExchangeStreamCaptureMode: save capture-mode *arg0, switch capture-mode *arg0
    cudaGraphCreate: acquire graph *arg0
    cudaGraphClone: acquire graph *arg0
    cudaGraphDestroy: release graph|driver-graph arg0
    cudaGraphInstantiate: acquire graph-exec *arg0
    cudaGraphInstantiateWithFlags: acquire graph-exec *arg0
    cudaGraphInstantiateWithParams: acquire graph-exec *arg0
    cudaGraphExecDestroy: release graph-exec|driver-graph-exec arg0
    cudaGraphAddMemFreeNode: take arg4
    cudaGraphAddNode: take arg5->graph.graph if arg5->graph.ownership == 1
    cudaGraphAddHostNode: take arg4
    cudaGraphHostNodeSetParams: take arg1
    cudaGraphExecHostNodeSetParams: take arg2
    cudaUserObjectCreate: take arg1, acquire user-object *arg0
    cudaUserObjectRetain: acquire user-object arg0
    cudaUserObjectRelease: release user-object|driver-user-object arg0
    cudaGraphRetainUserObject: take arg1

    # Other handles.
    cudaLibraryLoadData: acquire library *arg0
    cudaLibraryLoadFromFile: acquire library *arg0
    cudaLibraryGetKernel: view *arg0 of arg1
    cudaLibraryUnload: release library|driver-library arg0
    cudaCreateTextureObject: acquire texture-object *arg0, keeps *arg0
    cudaDestroyTextureObject: release texture-object|driver-texture-object arg0
    cudaCreateSurfaceObject: acquire surface-object *arg0, keeps *arg0
    cudaDestroySurfaceObject: release surface-object|driver-surface-object arg0
    cudaImportExternalMemory: acquire external-memory *arg0, take arg1->handle.fd
    cudaDestroyExternalMemory: release external-memory arg0
    cudaImportExternalSemaphore: acquire external-semaphore *arg0, take arg1->handle.fd
    cudaDestroyExternalSemaphore: release external-semaphore arg0
    cudaGraphicsUnregisterResource: release graphics-resource|driver-graphics-resource arg0
    cudaGraphicsMapResources: activate graphics-mapping arg1[arg0]
    cudaGraphicsUnmapResources: undo graphics-mapping|driver-graphics-mapping arg1[arg0]
    cudaDeviceRegisterAsyncNotification: take arg2, acquire async-notification *arg3
    cudaDeviceUnregisterAsyncNotification: release async-notification arg1
    cudaLogsRegisterCallback: take arg1, acquire log-callback *arg2
    cudaLogsUnregisterCallback: release log-callback arg0

    # Devices and errors.
    cudaSetDevice: switch device arg0, setup
    cudaGetDevice: save device *arg0, setup, no-context
    cudaDeviceReset: reset, no-context
    cudaDeviceEnablePeerAccess: activate peer-access arg0
    cudaDeviceDisablePeerAccess: undo peer-access arg0
    cudaSetDeviceFlags: setup
    cudaDeviceGetLimit: setup
    cudaDeviceSetLimit: setup
    cudaDeviceGetCacheConfig: setup
    cudaDeviceSetCacheConfig: setup
    cudaDeviceGetStreamPriorityRange: setup
    cudaInitDevice: setup, no-context
    cudaChooseDevice: setup, no-context
    cudaSetValidDevices: setup, no-context
    cudaGetDeviceFlags: setup, no-context
    cudaGetDeviceCount: setup, no-context
    cudaGetDeviceProperties: setup, no-context
    cudaDeviceGetAttribute: setup, no-context
    cudaDeviceGetP2PAttribute: setup, no-context
    cudaDeviceCanAccessPeer: setup, no-context
    cudaDeviceGetByPCIBusId: setup, no-context
    cudaDeviceGetPCIBusId: setup, no-context
    cudaDriverGetVersion: setup, no-context
    cudaRuntimeGetVersion: setup, no-context
    cudaGetDriverEntryPoint: setup, no-context
    cudaGetDriverEntryPointByVersion: setup, no-context
    cudaGetErrorName: setup, no-context
    cudaGetErrorString: setup, no-context
    cudaGetLastError: no-context
    cudaPeekAtLastError: no-context
    cudaCreateChannelDesc: no-context

  driver_functions.h:
    make_cudaExtent: no-context
    make_cudaPitchedPtr: no-context
    make_cudaPos: no-context

  cuda_profiler_api.h:
    cudaProfilerStart: activate profiling
    cudaProfilerStop: undo profiling|driver-profiling
