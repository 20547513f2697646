// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Answers a call from its row in the model and from its stand-in, if any.

#include "runtime/simulator/Simulator.h"
#include "runtime/preload/Books.h"
#include "runtime/preload/Modules.h"
#include "runtime/simulator/StandIn.h"
#include <algorithm>

namespace cudaleak::runtime {

using namespace simulator;

int simulatedDevices() {
  static const int Count = [] {
    const char *Text = std::getenv(env::Simulate);
    return Text ? std::clamp<long>(std::strtol(Text, nullptr, 10), 1,
                                   ledger::MaxDevices)
                : 0;
  }();
  return Count;
}

static std::vector<StandIn> indexStandIns() {
  std::vector<StandIn> ByFunction(Functions.size());
  for (auto *List : {contextStandIns, deviceStandIns, kernelStandIns,
                     memoryStandIns, streamStandIns})
    for (const StandIn &Each : List())
      for (const char *Suffix : {"", "_ptsz", "_ptds"})
        if (const Function *F = findFunction(std::string(Each.Symbol) + Suffix))
          ByFunction[F - Functions.data()] = Each;
  return ByFunction;
}

static int actOut(Call &C, const Function &F) {
  for (const ClauseEntry &E : F.Clauses) {
    int Error = cudaSuccess;
    // Ending a capture need not give out its graph.
    if (E.Does == ClauseEntry::Acquire &&
        (C.count(E.On) || &E == F.Clauses.data()))
      Error = acquire(C, E);
    else if (E.Does == ClauseEntry::Release)
      Error = release(C, E);
    if (Error)
      return F.Api == Family::Other ? F.Failure : Error;
  }
  return cudaSuccess;
}

int simulator::refuse(const std::string &What) {
  books().problem("the simulator cannot stand in for " + What +
                  "; run it on a machine with a GPU");
  return cudaErrorNotSupported;
}

static int fallBack(Call &C, const Function &F) {
  if (F.Simulated == Fallback::Refuse)
    return refuse("'" + std::string(F.Symbol) + "'");
  for (const Output &Out : F.Outputs)
    C.write(Out.On, Out.With == Output::Handle ? freshHandle()
                                               : Out.With == Output::One);
  return actOut(C, F);
}

static int run(Call &C, const Function &F, const StandIn &Own) {
  if (!Own.Code)
    return fallBack(C, F);
  if (int Error = Own.When == StandIn::After ? actOut(C, F) : 0)
    return Error;
  cudaleakInvoke(&C, Own.Code, F.StackWords);
  return C.status() == 0 && Own.When == StandIn::Before ? actOut(C, F)
                                                        : C.status();
}

bool simulate(Call &C, const Function &F) {
  static const auto &StandIns = *new std::vector(indexStandIns());
  const StandIn &Own = StandIns[&F - Functions.data()];
  if (!Own.Code && F.Simulated == Fallback::Forward)
    return false;
  std::ranges::fill(C.Results, 0);
  // The compiler's hooks return what they like.
  if (Own.Code && !F.Failure) {
    cudaleakInvoke(&C, Own.Code, F.StackWords);
    return true;
  }
  int Status = enter(F);
  if (Status == cudaSuccess)
    Status = run(C, F, Own);
  C.Results[0] = Status;
  if (Status && Status != cudaErrorNotReady && F.Api == Family::Runtime &&
      !isInChecker(C.returnAddress()))
    LastError = Status;
  return true;
}

} // namespace cudaleak::runtime
