// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives what an entry hands out to each entry that takes its type.

#include "flow/ownership/Allocators.h"
#include "flow/exec/Contract.h"
#include "flow/exec/Execute.h"
#include "llvm/ADT/Sequence.h"

namespace cudaleak::flow {

/// Whether an entry may be there to do something else with a handle than to
/// take it back. Ex) void print(float *Values, size_t Count);
static bool onlyUses(const Conduct &Own, const Entry &Each) {
  const Summary &S = *Own.Summarised;
  if (!S.Returns || Each.IsDeallocate)
    return !S.Returns;
  const bool Works = llvm::any_of(S.Effects, [&](const Effect &E) {
    return E.isWork() ||
           (E.K == Effect::Use && E.On->root()->K == Term::Param &&
            (Each.TakesBack >> E.On->root()->Imm & 1));
  });
  const bool Releases = llvm::any_of(S.Effects, [&](const Effect &E) {
    return E.isCleanup() && E.On && E.On->K == Term::Param;
  });
  return !Releases &&
         (Works || !S.Handovers.empty() ||
          (Own.Of->readsAnyOf(Each.TakesBack) &&
           (!Each.Implements || Own.Of->is(Function::ReturnsValue))));
}

namespace {
/// As in `Pool.deallocate(Pool.allocate(Size), Size)`.
class RoundTrip {
public:
  RoundTrip(Program &Whole, const Conduct &Allocate, const Entry &Gives)
      : Allocate(Allocate), Gives(Gives),
        Player(*Allocate.Of, Whole, Whole.options()) {}

  /// The acquisitions of the first call that are handed out, and that the
  /// second does nothing with on any path. Nothing if that is not known.
  std::optional<std::vector<const Summary::Handover *>>
  play(const Conduct &Deallocate, const Entry &Takes) {
    const Execution &Run = Player.soFar();
    const Function &F = *Allocate.Of;
    llvm::SmallVector<Value> Args = Player.parameters();
    const std::optional<unsigned> Through =
        Gives.IsBoxed ? 0 : contractOf(F, *Allocate.Summarised).Through;
    Value Block = Player.call(F, *Allocate.Summarised, Args);
    const Value Box = Through ? Args[*Through] : Value();
    if (Through) {
      Block = Run.Mem.read(Box.only(), Sort::Pointer);
      Args.erase(Args.begin() + *Through);
    }
    Player.call(
        *Deallocate.Of, *Deallocate.Summarised,
        argumentsOf(*Deallocate.Of, Takes, Takes.IsBoxed ? Box : Block, Args));

    const std::unique_ptr<const Execution> Played = Player.finish();
    if (!Played)
      return std::nullopt;
    std::vector<const Summary::Handover *> Lost;
    for (auto [H, R] :
         llvm::zip(Allocate.Summarised->Handovers, Played->Book.Acquisitions))
      if (isLost(*Played, H, R, Block))
        Lost.push_back(&H);
    return Lost;
  }

private:
  /// \param Others The first call's arguments. `this` is the first.
  llvm::SmallVector<Value> argumentsOf(const Function &F, const Entry &Takes,
                                       const Value &Block,
                                       llvm::ArrayRef<Value> Others) const {
    if (Takes.Shape != Gives.Shape ||
        F.is(Function::HasThis) != Allocate.Of->is(Function::HasThis))
      Others = Others.take_front(F.is(Function::HasThis) &&
                                 Allocate.Of->is(Function::HasThis));
    llvm::SmallVector<Value> Args;
    for (const size_t I : llvm::seq(F.Params.size()))
      Args.push_back(I < 32 && (Takes.TakesBack >> I & 1) ? Block
                     : Others.empty()
                         ? Player.soFar().Alg.symbol(Term::Opaque, Sort::Signed)
                         : Others.consume_front());
    return Args;
  }

  static bool isLost(const Execution &Run, const Summary::Handover &H,
                     const Acquisition &R, const Value &Block) {
    const Term *Own = R.Handle ? R.Handle : R.Key.only();
    return Own && Block.is(Own) && !H.Anchor && !H.IsLazy && R.Cells.empty() &&
           !R.isScope() && R.Releases.empty() && !R.givenUp() && !R.lent() &&
           Run.withoutFailure(R.owed() & Run.Returns & Block.is(Own));
  }

  const Conduct &Allocate;
  const Entry &Gives;
  Replay Player;
};
} // namespace

/// The entries that may be the counterpart of \p Gives: those that take the
/// same other arguments, or else all that take a handle.
static llvm::SmallVector<const Entry *> partnersOf(const Unit &U,
                                                   const Entry &Gives) {
  llvm::SmallVector<const Entry *> All, Twins;
  for (const Entry &Each : U.Entries) {
    if (Each.Table != Gives.Table || Each.TakesBack == 0 ||
        Each.IsBoxed != Gives.IsBoxed)
      continue;
    All.push_back(&Each);
    if (Each.Shape == Gives.Shape && Each.IsDeallocate)
      Twins.push_back(&Each);
  }
  return Twins.empty() ? All : Twins;
}

/// Adds the handles of \p Allocate that no partner takes back.
static void judge(const Accesses &Index, const Conduct &Allocate,
                  const Entry &Gives, std::vector<BrokenAllocator> &Out) {
  std::optional<std::vector<const Summary::Handover *>> Lost;
  const Function *Idle = nullptr;
  for (const Entry *Each : partnersOf(Index.unit(), Gives)) {
    const Conduct *Own = Index.conduct(Index.unit(), Each->Function);
    auto Left =
        Own && Own->Summarised
            ? RoundTrip(Index.program(), Allocate, Gives).play(*Own, *Each)
            : std::nullopt;
    if (!Left)
      return;
    if (Lost)
      llvm::erase_if(*Left,
                     [&](auto *H) { return !llvm::is_contained(*Lost, H); });
    Lost = std::move(Left);
    if (!Idle && !onlyUses(*Own, *Each))
      Idle = Own->Of;
  }
  if (Idle && Lost)
    for (const Summary::Handover *H : *Lost)
      Out.push_back({Allocate.Of, Idle, H});
}

std::vector<BrokenAllocator> brokenAllocators(const Accesses &Index) {
  std::vector<BrokenAllocator> All;
  for (const Entry &Each : Index.unit().Entries) {
    const Function &F = Index.unit().Functions[Each.Function];
    if (!Each.HandsOut || !F.is(Function::HasBody) ||
        !F.is(Function::Reported) ||
        Index.calls().involvement(F) != Involvement::Lifetimes)
      continue;
    if (const Conduct &Own = Index.conduct(F);
        Own.Summarised && !Own.Summarised->Handovers.empty())
      judge(Index, Own, Each, All);
  }
  // Ex) void *allocate_sync(size_t Size) { return allocate(nullptr, Size); }
  auto WrapsAnother = [&](const BrokenAllocator &Outer) {
    return llvm::any_of(All, [&](const BrokenAllocator &Inner) {
      return Outer.Gives->Origin->Inner == Inner.Gives->Origin;
    });
  };
  std::vector<BrokenAllocator> Result;
  llvm::copy_if(All, std::back_inserter(Result), std::not_fn(WrapsAnother));
  return Result;
}

} // namespace cudaleak::flow
