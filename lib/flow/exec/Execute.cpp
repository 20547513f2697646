// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Sets the budgets, and starts the interpreter.

#include "flow/exec/Execute.h"
#include "flow/exec/Application.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::flow {

static constexpr size_t BaseSteps = 20'000, StepsPerInstr = 25;
static constexpr int64_t BaseFuel = 100'000, FuelPerInstr = 100;
static constexpr size_t StepsPerReplayedCall = 150'000;

std::unique_ptr<Execution> execute(const Function &F, Callees &Others,
                                   Options Opts, Detail Level, size_t Budget) {
  const llvm::TimeTraceScope Timed("Execute", F.Name);
  auto Run = std::make_unique<Execution>(F);
  Run->Reached.resize(F.Code.size());
  Run->Alg.diagram().allowSteps(Budget *
                                (BaseSteps + StepsPerInstr * F.Code.size()));
  Interpreter Machine(*Run, Others, Opts, Level);
  Machine.addFuel(BaseFuel +
                  FuelPerInstr * static_cast<int64_t>(F.Code.size()));
  Run->Result = Machine.runBody(F).Result;
  if (Machine.gaveUp())
    return nullptr;
  Run->Classified.emplace(*Run);
  Run->Held = Run->reachable(/*SharedObjectsLive=*/true);
  return Run->overflowed() ? nullptr : std::move(Run);
}

Replay::Replay(const Function &Subject, Callees &Others, Options Opts)
    : Run(std::make_unique<Execution>(Subject)),
      Machine(std::make_unique<Interpreter>(*Run, Others, Opts, Detail::Full)) {
  // The frame in which the calls are made.
  Machine->Stack.push(Subject);
  Machine->Flow.enter();
  Machine->addFuel(BaseFuel);
}

Replay::~Replay() = default;

llvm::SmallVector<Value> Replay::parameters() const {
  llvm::SmallVector<Value> Args;
  for (size_t I = 0; I < Run->F.Params.size(); ++I)
    Args.push_back(Run->Alg.leaf(Term::Param, static_cast<int64_t>(I), nullptr,
                                 Sort::Signed));
  return Args;
}

Value Replay::call(const Function &F, const Summary &S,
                   llvm::ArrayRef<Value> Args, uint8_t Flags) {
  Run->Alg.diagram().allowSteps(StepsPerReplayedCall);
  CallResult Got;
  if (Machine->Flow.running())
    Got = runKnown(*Machine, F, S, Args,
                   {placeOf(F), static_cast<uint8_t>(Flags | CallImplicit)});
  Throws = Got.Throws;
  return Got.Result;
}

void Replay::catchAll() {
  Machine->Flow.setRunning(Machine->Flow.running() |
                           std::exchange(Throws, Cond()));
}

void Replay::clear(const Term *Address) {
  Machine->Cells.fill(Address, FillMode::Zero);
}

void Replay::assume(Cond Paths) {
  Machine->Flow.setRunning(Machine->Flow.running() & Paths);
}

std::unique_ptr<const Execution> Replay::finish() {
  Run->Returns = Machine->Flow.running();
  Run->Alg.seal();
  return Machine->gaveUp() ? nullptr : std::move(Run);
}

} // namespace cudaleak::flow
