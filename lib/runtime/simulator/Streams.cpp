// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Streams, events and graphs. The only work that takes time is a host
/// function, and all of those run in order on one thread.

#include "runtime/preload/Process.h"
#include "runtime/simulator/StandIn.h"
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_map>
#include <utility>

namespace cudaleak::runtime::simulator {
namespace {

struct Work {
  std::mutex Lock;
  std::condition_variable Changed;
  /// The first is the one that is running.
  std::deque<std::function<void()>> Queue;
  std::thread::id Worker;
  /// The graph that each capturing stream records into.
  std::unordered_map<const void *, uint64_t> Captures;
};

} // namespace

static void serve(Work &W) {
  std::unique_lock Guard(W.Lock);
  while (true) {
    W.Changed.wait(Guard, [&] { return !W.Queue.empty(); });
    std::function<void()> Next = std::move(W.Queue.front());
    Guard.unlock();
    Next();
    Guard.lock();
    W.Queue.pop_front();
    W.Changed.notify_all();
  }
}

static void enqueue(const void *Stream, std::function<void()> HostFunction) {
  if (isCapturing(Stream))
    return;
  Work &W = perProcess<Work>();
  std::scoped_lock Guard(W.Lock);
  if (W.Worker == std::thread::id()) {
    std::thread Started(serve, std::ref(W));
    W.Worker = Started.get_id();
    Started.detach();
  }
  W.Queue.push_back(std::move(HostFunction));
  W.Changed.notify_all();
}

void finishWork() {
  Work &W = perProcess<Work>();
  std::unique_lock Guard(W.Lock);
  if (W.Worker != std::this_thread::get_id())
    W.Changed.wait(Guard, [&] { return W.Queue.empty(); });
}

static int query() {
  Work &W = perProcess<Work>();
  std::scoped_lock Guard(W.Lock);
  return W.Queue.empty() ? cudaSuccess : cudaErrorNotReady;
}

static uint64_t graphOf(const void *Stream) {
  Work &W = perProcess<Work>();
  std::scoped_lock Guard(W.Lock);
  auto It = W.Captures.find(Stream);
  return It == W.Captures.end() ? 0 : It->second;
}

bool isCapturing(const void *Stream) { return Stream && graphOf(Stream); }

static int beginCapture(const void *Stream) {
  Work &W = perProcess<Work>();
  std::scoped_lock Guard(W.Lock);
  return W.Captures.emplace(Stream, freshHandle()).second
             ? cudaSuccess
             : cudaErrorIllegalState;
}

static int endCapture(const void *Stream) {
  Work &W = perProcess<Work>();
  std::scoped_lock Guard(W.Lock);
  return W.Captures.erase(Stream) ? cudaSuccess : cudaErrorIllegalState;
}

static constinit thread_local int CaptureMode = cudaStreamCaptureModeGlobal;

static std::vector<StandIn> graphs() {
  auto Begin = [](auto Stream, auto...) { return beginCapture(Stream); };
  auto End = [](auto Stream, auto) { return endCapture(Stream); };
  auto IsCapturing = [](auto Stream, auto *Out) {
    put(Out, graphOf(Stream) != 0);
  };
  auto CaptureInfo = [](auto Stream, auto *Status, auto *Id, auto *Graph,
                        auto *...Dependencies) {
    put(Status, graphOf(Stream) != 0);
    put(Id, graphOf(Stream));
    put(Graph, graphOf(Stream));
    (put(Dependencies, 0UL), ...);
  };
  auto Exchange = [](auto *Mode) {
    put(Mode, std::exchange(CaptureMode, *Mode));
  };
  auto AddAllocation = [](auto *Node, auto, auto, auto, auto *Parameters) {
    put(Node, freshHandle());
    put(&Parameters->dptr, lend(Parameters->bytesize));
  };
  auto AddNode = [](auto *Node, auto, auto, auto, auto, auto *Parameters) {
    put(Node, freshHandle());
    if (int{Parameters->type} == cudaGraphNodeTypeMemAlloc)
      put(&Parameters->alloc.dptr, lend(Parameters->alloc.bytesize));
    if (int{Parameters->type} != cudaGraphNodeTypeConditional)
      return;
    auto &Branches = Parameters->conditional;
    put(&Branches.phGraph_out, lend(Branches.size * sizeof(CUgraph)));
    for (unsigned I = 0; I < Branches.size; ++I)
      put(Branches.phGraph_out + I, freshHandle());
  };
  auto Fresh = [](auto *Out, auto...) { put(Out, freshHandle()); };
  auto NoNodes = [](auto, auto, size_t *Count) { put(Count, 0); };
  auto Update = [](auto, auto, auto *Result) { *Result = {}; };
  return {
      STAND_IN(cudaStreamBeginCapture, Begin),
      STAND_IN(cudaStreamBeginCaptureToGraph, Begin),
      STAND_IN(cuStreamBeginCapture, Begin),
      STAND_IN(cuStreamBeginCaptureToGraph, Begin),
      STAND_IN_AT(Before, cudaStreamEndCapture, End),
      STAND_IN_AT(Before, cuStreamEndCapture, End),
      STAND_IN(cudaStreamIsCapturing, IsCapturing),
      STAND_IN(cuStreamIsCapturing, IsCapturing),
      STAND_IN(cudaStreamGetCaptureInfo, CaptureInfo),
      STAND_IN(cuStreamGetCaptureInfo, CaptureInfo),
      STAND_IN(cudaStreamUpdateCaptureDependencies, Succeed),
      STAND_IN(cuStreamUpdateCaptureDependencies, Succeed),
      STAND_IN(cudaThreadExchangeStreamCaptureMode, Exchange),
      STAND_IN(cuThreadExchangeStreamCaptureMode, Exchange),
      STAND_IN(cudaGraphAddMemAllocNode, AddAllocation),
      STAND_IN(cuGraphAddMemAllocNode, AddAllocation),
      STAND_IN(cudaGraphAddNode, AddNode),
      STAND_IN(cuGraphAddNode, AddNode),
      STAND_IN(cudaGraphConditionalHandleCreate, Fresh),
      STAND_IN(cuGraphConditionalHandleCreate, Fresh),
      STAND_IN(cudaGraphGetNodes, NoNodes),
      STAND_IN(cudaGraphGetRootNodes, NoNodes),
      STAND_IN(cuGraphGetNodes, NoNodes),
      STAND_IN(cuGraphGetRootNodes, NoNodes),
      STAND_IN(cudaGraphExecUpdate, Update),
      STAND_IN(cuGraphExecUpdate, Update),
  };
}

std::vector<StandIn> streamStandIns() {
  auto Wait = [](auto...) { finishWork(); };
  auto Query = [](auto) { return query(); };
  auto Zero = [](auto, auto *Out) { put(Out, 0); };
  auto Identify = [](auto Stream, auto *Out) { put(Out, Stream); };
  auto HostFunction = [](auto Stream, auto *Run, void *Data) {
    enqueue(Stream, [=] { Run(Data); });
  };
  auto Callback = [](auto Stream, auto *Run, void *Data, unsigned) {
    enqueue(Stream, [=] { Run(Stream, {}, Data); });
  };
  std::vector<StandIn> All = graphs();
  All.insert(All.end(),
             {
                 STAND_IN(cudaDeviceSynchronize, Wait),
                 STAND_IN(cudaStreamSynchronize, Wait),
                 STAND_IN(cudaEventSynchronize, Wait),
                 STAND_IN(cuCtxSynchronize, Wait),
                 STAND_IN(cuCtxSynchronize_v2, Wait),
                 STAND_IN(cuStreamSynchronize, Wait),
                 STAND_IN(cuEventSynchronize, Wait),
                 STAND_IN(cudaStreamQuery, Query),
                 STAND_IN(cudaEventQuery, Query),
                 STAND_IN(cuStreamQuery, Query),
                 STAND_IN(cuEventQuery, Query),
                 STAND_IN(cudaEventElapsedTime, Answer<1>),
                 STAND_IN(cuEventElapsedTime, Answer<1>),
                 STAND_IN(cudaStreamGetFlags, Zero),
                 STAND_IN(cudaStreamGetPriority, Zero),
                 STAND_IN(cuStreamGetFlags, Zero),
                 STAND_IN(cuStreamGetPriority, Zero),
                 STAND_IN(cudaStreamGetId, Identify),
                 STAND_IN(cuStreamGetId, Identify),
                 STAND_IN(cudaStreamGetDevice,
                          [](auto, int *Out) { put(Out, currentDevice()); }),
                 STAND_IN(cudaLaunchHostFunc, HostFunction),
                 STAND_IN(cuLaunchHostFunc, HostFunction),
                 STAND_IN(cudaStreamAddCallback, Callback),
                 STAND_IN(cuStreamAddCallback, Callback),
             });
  return All;
}

} // namespace cudaleak::runtime::simulator
