# NCCL. Destroying a communicator drops what is registered with it.
version: 1

libraries:
  nccl:
    headers: [nccl.h]
    status: [ncclResult_t]
    context: made

resources:
  nccl-communicator: {noun: NCCL communicator, traits: [library-handle]}
  nccl-memory: {noun: NCCL memory, traits: [memory]}
  nccl-registration: {noun: NCCL buffer registration, traits: [optional]}
  nccl-window: {noun: NCCL window, traits: [optional]}
  nccl-reduction: {noun: NCCL reduction operator, traits: [optional]}
  nccl-group: {noun: NCCL group, kind: scope}

functions:
  nccl.h:
    ncclCommInitRank: acquire nccl-communicator *arg0
    ncclCommInitRankConfig: acquire nccl-communicator *arg0
    ncclCommInitRankScalable: acquire nccl-communicator *arg0
    ncclCommInitAll: acquire nccl-communicator arg0[arg1]
    ncclCommSplit: acquire nccl-communicator *arg3
    ncclCommShrink: acquire nccl-communicator *arg3
    ncclCommDestroy: release nccl-communicator arg0
    ncclCommAbort: release nccl-communicator arg0
    ncclMemAlloc: acquire nccl-memory *arg0 bytes arg1
    ncclMemFree: release nccl-memory arg0
    ncclCommRegister: acquire nccl-registration *arg3
    ncclCommDeregister: release nccl-registration arg1
    ncclCommWindowRegister: acquire nccl-window *arg3
    ncclCommWindowDeregister: release nccl-window arg1
    ncclRedOpCreatePreMulSum: acquire nccl-reduction *arg0
    ncclRedOpDestroy: release nccl-reduction arg0
    ncclGroupStart: activate nccl-group, no-context
    ncclGroupEnd: undo nccl-group, no-context
    ncclGroupSimulateEnd: undo nccl-group, no-context
    ncclGetVersion: setup, no-context
    ncclGetUniqueId: setup, no-context
    ncclGetErrorString: setup, no-context
    ncclGetLastError: setup, no-context
