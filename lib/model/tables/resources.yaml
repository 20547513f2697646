# The resources of the runtime and driver APIs. Most come in pairs, because a
# fix-it releases a handle through the API that acquired it.
version: 1

resources:
  # The runtime API.
  device-memory: {traits: [memory, freed-by-reset]}
  managed-memory: {release: cudaFree, traits: [memory, freed-by-reset]}
  stream-ordered-memory: {noun: stream-ordered memory, traits: [memory, stream-ordered]}
  pinned-memory: {noun: pinned host memory, traits: [memory, freed-by-reset]}
  host-registration: {noun: host memory registration, traits: [freed-by-reset, on-host-memory]}
  ipc-memory: {noun: IPC memory, kind: counted, traits: [memory, freed-by-reset]}
  array: {noun: CUDA array, traits: [freed-by-reset]}
  mipmapped-array: {traits: [freed-by-reset]}
  stream: {traits: [freed-by-reset]}
  event: {traits: [freed-by-reset]}
  memory-pool: {}
  graph: {}
  graph-exec: {noun: executable graph, traits: [freed-by-reset]}
  user-object: {kind: counted, traits: [optional]}
  library: {}
  texture-object: {traits: [freed-by-reset]}
  surface-object: {traits: [freed-by-reset]}
  external-memory: {traits: [freed-by-reset]}
  external-semaphore: {traits: [freed-by-reset]}
  graphics-resource: {traits: [freed-by-reset]}
  async-notification: {noun: notification callback, traits: [optional]}
  log-callback: {traits: [optional]}
  capture: {noun: stream capture, kind: scope, traits: [records-work]}
  capture-mode: {kind: switch}
  graphics-mapping: {kind: scope}
  peer-access: {kind: scope, traits: [optional]}
  profiling: {kind: scope, traits: [optional]}
  device: {noun: current device, kind: switch, traits: [selects-device]}
  # A heap object with a thrust::device_vector in it.
  device-vector: {noun: object with device memory, release: delete}
  # What an allocator of Thrust or a memory resource of libcu++ hands out.
  allocator-memory: {noun: device memory, release: deallocate, traits: [memory]}

  # The driver API.
  driver-device-memory: {noun: device memory, traits: [memory, freed-by-reset]}
  driver-managed-memory: {noun: managed memory, release: cuMemFree, traits: [memory, freed-by-reset]}
  driver-stream-ordered-memory: {noun: stream-ordered memory, traits: [memory, stream-ordered]}
  driver-pinned-memory: {noun: pinned host memory, traits: [memory, freed-by-reset]}
  driver-host-registration: {noun: host memory registration, traits: [freed-by-reset, on-host-memory]}
  driver-ipc-memory: {noun: IPC memory, kind: counted, traits: [memory, freed-by-reset]}
  driver-array: {noun: CUDA array, traits: [freed-by-reset]}
  driver-mipmapped-array: {noun: mipmapped array, traits: [freed-by-reset]}
  driver-stream: {noun: stream, traits: [freed-by-reset]}
  driver-event: {noun: event, traits: [freed-by-reset]}
  driver-memory-pool: {noun: memory pool}
  driver-graph: {noun: graph}
  driver-graph-exec: {noun: executable graph, traits: [freed-by-reset]}
  driver-user-object: {noun: user object, kind: counted, traits: [optional]}
  driver-library: {noun: library}
  driver-texture-object: {noun: texture object, traits: [freed-by-reset]}
  driver-surface-object: {noun: surface object, traits: [freed-by-reset]}
  driver-external-memory: {noun: external memory, traits: [freed-by-reset]}
  driver-external-semaphore: {noun: external semaphore, traits: [freed-by-reset]}
  driver-graphics-resource: {noun: graphics resource, traits: [freed-by-reset]}
  driver-async-notification: {noun: notification callback, traits: [optional]}
  driver-log-callback: {noun: log callback, traits: [optional]}
  driver-capture: {noun: stream capture, kind: scope, traits: [records-work]}
  driver-graphics-mapping: {noun: graphics mapping, kind: scope}
  driver-peer-access: {noun: peer access, kind: scope, traits: [optional]}
  driver-profiling: {noun: profiling, kind: scope, traits: [optional]}
  context: {}
  context-reference: {kind: counted}
  primary-context: {kind: counted, empty: -1}
  green-context: {}
  context-stack: {noun: context, kind: scope, traits: [gives-context]}
  current-context: {kind: switch, traits: [gives-context]}
  module: {traits: [freed-by-reset]}
  link-state: {traits: [freed-by-reset]}
  address-range: {noun: reserved address range}
  physical-memory: {kind: counted}
  memory-mapping: {}
  texture-reference: {traits: [freed-by-reset]}
