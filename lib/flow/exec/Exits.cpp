// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The conventions for success and failure, by the type of a function's result.

#include "flow/exec/Exits.h"
#include "flow/exec/Execution.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

static Cond pathsWith(const Execution &Run, Effect::Kind K, size_t Since = 0) {
  Cond Paths;
  for (const Effect &E : llvm::drop_begin(Run.Book.Effects, Since))
    if (E.K == K)
      Paths |= E.When;
  return Paths;
}

/// Ex) if (int Code = step()) return Code;
static bool passesCodeOn(const Execution &Run, const Term *Result, Cond When) {
  return Result->isSymbol(Term::Opaque) && Result->From &&
         Run.Alg.isTested(Result) &&
         !(When & Run.Returns & Run.Alg.equals(Result, 0));
}

/// Where \p Result, which is returned on the paths \p When, stands for an
/// error.
static Cond isErrorResult(const Execution &Run, const Term *Result, Cond When) {
  if (Run.F.is(Function::Main) || Run.F.Result == Sort::Status)
    return ~Run.Alg.equals(Result, 0);
  if (Run.F.Result == Sort::Bool || Run.F.Result == Sort::Pointer)
    return Cond::when(Result->isZero());
  return Cond::when(Result->Max < 0 || passesCodeOn(Run, Result, When));
}

Exits::Exits(const Execution &Run)
    : Run(Run), Error(Run.Throws | (Run.Returns & Run.failed())) {
  if (Run.F.is(Function::HasResultSlot)) {
    Error |= Run.Returns & pathsWith(Run, Effect::Failure);
    // If some path returns `Status::OK()`, the others return something worse.
    if (const Cond Successes = pathsWith(Run, Effect::Success))
      Error |= Run.Returns - Successes;
  } else if (Run.F.is(Function::ReturnsValue)) {
    for (auto [Guard, T] : Run.Result) {
      const Cond Fails = isErrorResult(Run, T, Guard);
      Error |= Run.Returns & Guard & Fails;
    }
  }
  All = Run.Returns | Run.Spins | Run.Finishes;
  if (!Run.F.is(Function::NoExcept))
    All |= Run.Throws;
}

/// The result by which a function says that all is well, or null.
static const Term *successResult(const Execution &Run, bool IsExitCode) {
  const Function &F = Run.F;
  if (F.Result == Sort::Bool)
    return Run.Alg.constant(1);
  if (F.Result == Sort::Status || F.is(Function::Main) ||
      (F.Result == Sort::Signed && IsExitCode))
    return Run.Alg.zero();
  // Ex) enum class Outcome { Failed, Passed }, where only Passed is returned
  // unless something fails.
  const Term *Only = Run.Result.on(Run.withoutFailure(Run.Returns)).only();
  return Only && Only->K == Term::Const && F.Result != Sort::Pointer &&
                 (Only->isZero() || F.is(Function::ReturnsEnum))
             ? Only
             : nullptr;
}

Cond Exits::success(bool IsExitCode) const {
  if (!Run.F.is(Function::ReturnsValue))
    return Run.ZeroExits | pathsWith(Run, Effect::Success);
  const Term *Success = successResult(Run, IsExitCode);
  // If only a throw leads to that value, the throw is what was expected.
  if (!Success || !Run.withoutFailure(Run.Returns &
                                      Run.Alg.equals(Run.Result, Success->Imm)))
    return Run.withoutFailure(Run.ZeroExits) ? Run.ZeroExits : Cond();
  return (Run.Returns & Run.Result.is(Success)) | Run.ZeroExits;
}

Cond Exits::skip(size_t Since) const {
  return (Run.Returns & Run.Result.is(Run.Alg.constant(SkipCode))) |
         pathsWith(Run, Effect::Skip, Since);
}

Cond Exits::carriesOn(size_t Since) const {
  const Cond GoesOn = Run.Book.workAfter(Since) | Run.Spins | Run.ZeroExits;
  return GoesOn |
         (Run.F.is(Function::Main) ? Run.Returns & Run.Alg.equals(Run.Result, 0)
                                   : Run.Returns - Error);
}

Cond Exits::succeeding(Cond C) const { return Run.withoutFailure(C - Error); }

Cond Exits::atEnd(Cond C) const {
  C = (C & All).assumingNo(Unlikely);
  // A failure that ends the process leaks nothing.
  const Cond Final = Run.F.is(Function::Main) ? ~Run.Spins : Run.Finishes;
  return succeeding(C & Final) ? C : C - Final;
}

bool assignsErrorCode(const Function &F, const op::Store &Store) {
  return (Store.Flags & StoreAssigned) && Store.Type == Sort::Status &&
         constantOf(F.Code[Store.Value]).value_or(0) != 0;
}

Cond onShutdown(Algebra &Alg, Cond C) {
  // The value of cudaErrorCudartUnloading and of CUDA_ERROR_DEINITIALIZED.
  constexpr int64_t ShutdownError = 4;
  llvm::SmallSetVector<const Term *, 4> Statuses;
  C -= C.assumingNo(Unlikely);
  C.forEachTest([&](const Variable &V) {
    if (V.Subject->isSymbol(Term::CleanupStatus) && V.Bound == ShutdownError)
      Statuses.insert(V.Subject);
  });
  for (const Term *Status : Statuses)
    C &= Alg.equals(Status, 0) | Alg.equals(Status, ShutdownError);
  return C;
}

llvm::SmallPtrSet<const Function *, 4> exitCodeSources(const Function &Main) {
  auto LocalAt = [&](Reg Address) -> std::optional<uint32_t> {
    const auto Local = Main.Code[Address].get<op::Local>();
    return Local ? std::optional(Local->Index) : std::nullopt;
  };
  llvm::SmallPtrSet<const Function *, 4> Found;
  llvm::SetVector<Reg> Work;
  for (const Instr &I : Main.Code)
    if (const auto Return = I.get<op::Return>())
      Work.insert(Return->Value);
    else if (const auto Exit = I.get<op::Exit>())
      Work.insert(Exit->Code);
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    const Instr &I = Main.Code[Work[Next]];
    if (const auto Call = I.get<op::Call>();
        Call && Main.functionAt(Call->Callee)) {
      Found.insert(Main.functionAt(Call->Callee));
    } else if (I.is<op::Arith>()) {
      Work.insert_range(I.operands());
    } else if (const auto Load = I.get<op::Load>();
               Load && LocalAt(Load->Address)) {
      for (const Instr &Other : Main.Code)
        if (const auto Store = Other.get<op::Store>();
            Store && LocalAt(Store->Address) == LocalAt(Load->Address))
          Work.insert(Store->Value);
    }
  }
  return Found;
}

} // namespace cudaleak::flow
