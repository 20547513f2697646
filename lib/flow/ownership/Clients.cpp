// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses the orders of calls that are worth playing, and plays them.

#include "flow/ownership/Clients.h"
#include "flow/exec/Execute.h"
#include "flow/ownership/Inquiry.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak::flow {

static constexpr size_t MaxClosers = 3;

namespace {

/// A function, and which of its parameters the object is.
struct Call {
  const Conduct *To = nullptr;
  unsigned Param = 0;

  bool operator==(const Call &) const = default;
};

/// What is known of an object before it is opened.
struct Start {
  const Conduct *Creator = nullptr;
  /// Its class has no constructor but for the initialisers of its members.
  bool HasDefaults = false;
  bool operator==(const Start &) const = default;
};

class Client {
public:
  Client(const Accesses &Index, const Conduct &Opener, Start From,
         const Holding &First)
      : First(*First.Slots[0].Path[0]),
        Player(*Opener.Of, Index.program(), Index.program().options()) {
    llvm::SmallVector<Value> Args = Player.parameters();
    if (From.HasDefaults)
      for (const Field &Part : Opener.Of->Parent->Fields)
        if (Part.StartsNull && recordOf(Part).Id == recordOf(this->First).Id)
          Player.clear(alg().field(Args[*First.Slots[0].Param].only(), Part));
    if (const Conduct *Creator = From.Creator) {
      Value &Subject = Args[*First.Slots[0].Param];
      const Value Made =
          call({Creator, Creator->Of->is(Function::Constructor) ? 0 : UINT_MAX},
               Subject);
      for (auto [When, T] : Made)
        if (T->K == Term::Heap)
          Player.assume(When - alg().equals((Subject = T).only(), 0));
    }
    Player.call(*Opener.Of, *Opener.Summarised, Args);
    // An object whose constructor throws is never destroyed.
    if (!Opener.Of->is(Function::Constructor))
      Player.catchAll();
    if (const Acquisition *R = acquisitionOf(Player.soFar(), First))
      Object = objectOf(*R);
  }

  /// False if it cannot be played.
  bool play(llvm::ArrayRef<Call> Calls) {
    for (const Call &Each : Calls)
      if (Object)
        call(Each, Object);
    return Object && (Run = Player.finish());
  }

  /// The paths that leave \p H live, whatever the outcome of the tests that no
  /// call has decided. With \p ByFailure, those that do so only because a call
  /// fails.
  Cond loses(const Holding &H, bool ByFailure) const {
    const Acquisition *R = acquisitionOf(*Run, H);
    if (!R || objectOf(*R) != Object)
      return {};
    // An argument may choose the path to a failure, such as a second pass of a
    // loop.
    const Cond Safe = (R->Acquired - R->owed()).exists([&](const Variable &V) {
      return V.Otherwise == NoFailure &&
             !(ByFailure && V.Subject->K == Term::Param);
    });
    const Cond Lost = ((R->owed() & Run->Returns) - Safe).assumingNo(Unlikely);
    return ByFailure ? Lost - Lost.assumingNo(CallFails)
                     : Run->withoutFailure(Lost);
  }

  /// The paths on which a second call of the opener overwrites \p H, if none
  /// sees to it.
  Cond overwrites(const Holding &H) const {
    const Acquisition *R = acquisitionOf(*Run, H);
    if (!R || !R->Releases.empty() || R->givenUp() || R->lent() || R->Swept)
      return {};
    Cond Refilled;
    for (const Acquisition &Next : Run->Book.Acquisitions)
      if (&Next != R && Next.Origin->Inner == H.Origin)
        Refilled |= Next.owed();
    const Cond Lost = Run->withoutFailure(
        (R->owed() & Refilled & Run->Returns) -
        Run->reachable(/*SharedObjectsLive=*/true).lookup(R->Handle));
    return Lost.dependsOn(isWidenedTest) ? Cond() : Lost;
  }

  std::shared_ptr<const Execution> Run;

private:
  Algebra &alg() const { return Player.soFar().Alg; }

  Value call(Call Each, const Value &Subject) {
    llvm::SmallVector<Value> Args;
    for (const size_t I : llvm::seq(Each.To->Of->Params.size()))
      Args.push_back(
          I == Each.Param ? Subject : alg().symbol(Term::Opaque, Sort::Signed));
    return Player.call(*Each.To->Of, *Each.To->Summarised, Args);
  }

  static const Acquisition *acquisitionOf(const Execution &In,
                                          const Holding &H) {
    const auto Found =
        llvm::find_if(In.Book.Acquisitions, [&](const Acquisition &R) {
          return R.Origin->Inner == H.Origin;
        });
    return Found == In.Book.Acquisitions.end() ? nullptr : &*Found;
  }

  const Term *objectOf(const Acquisition &R) const {
    for (const Term *Cell : R.Cells)
      for (const Term *T = Cell; T; T = T->parent() ? T->parent() : homeOf(T))
        if (T->K == Term::Field &&
            recordOf(T->field()).Id == recordOf(First).Id)
          return T->A;
    return nullptr;
  }
  const Term *homeOf(const Term *Array) const {
    const Execution &In = Run ? *Run : Player.soFar();
    return Array->K == Term::Heap ? In.Names.pointerTo(Array) : nullptr;
  }

  /// The first field of the slots.
  const Field &First;
  Replay Player;
  const Term *Object = nullptr;
};

} // namespace

/// The creator is the one constructor, or the one function of the unit that
/// returns a new object.
static Start startOf(const Accesses &Index, const Owner &Own,
                     const Conduct &Opener) {
  llvm::SmallVector<const Conduct *> Found;
  for (const Conduct *Each : Own.Members)
    if (Each->Of->is(Function::Constructor))
      Found.push_back(Each);
  for (const Function &F : Index.unit().Functions)
    if (Own.Of->Methods.empty() && F.is(Function::HasBody) &&
        Index.unit().Records[F.ResultRecord].Id == Own.Of->Id)
      if (const Conduct &Each = Index.conduct(F);
          Each.Summarised &&
          llvm::any_of(Each.Summarised->Result, [](const Alternative &A) {
            return A.Is->K == Term::Heap;
          }))
        Found.push_back(&Each);
  if (Found.size() == 1 && Found[0] != &Opener && Found[0]->Summarised)
    return {Found[0]};
  return {.HasDefaults =
              Opener.Of->is(Function::HasThis) &&
              llvm::none_of(Own.Of->Methods, [&](uint32_t Method) {
                return Own.In->Functions[Method].is(Function::Constructor);
              })};
}

/// The closers that release some other slot of the owner, and not that of \p Q.
static llvm::SmallVector<Call> closersOf(const Inquiry &Q, const Owner &Own,
                                         const Conduct &Last) {
  llvm::SmallVector<Call> Result;
  for (const Conduct *Each : Own.Members) {
    const Access *Other = Each->findIn(Releases, *Own.Of);
    if (Other && Other->Of.Param && Each != &Last && Each->Summarised &&
        !Q.releases(*Each) &&
        !Each->findIn(Fills | Renews | Assigns, *Own.Of) &&
        Each->findIn(Clears, *Own.Of) && Each->Of->is(Function::Public) &&
        !Each->Of->is(Function::Destructor) &&
        !llvm::is_contained(Own.Destroyers, Each) && Result.size() < MaxClosers)
      Result.push_back({Each, *Other->Of.Param});
  }
  return Result;
}

/// The teardown that is seen to release a holding, if a client can call that on
/// the object.
static std::optional<Call> teardownOf(const Holding &H,
                                      const Custody &Verdict) {
  // Which function it calls is known only once the opener has run.
  // Ex) Event{create(), [](cudaEvent_t *Own) { cudaEventDestroy(*Own); }}
  if (Verdict.What == Custody::Kind::Unknown && Verdict.Of && Verdict.Deed &&
      Verdict.Deed->Why == Reason::IndirectCall && H.Slots.size() == 1 &&
      H.NumInner == 0 && !H.IsKeyed &&
      llvm::is_contained(Verdict.Of->Destroyers, Verdict.By) &&
      Verdict.By->Summarised && Verdict.By->Of->Params.size() == 1)
    return Call{Verdict.By, 0};
  // Ex) ~Buffer() { if (!IsPinned) free(Data); }
  if (Verdict.What == Custody::Kind::Unknown &&
      Verdict.Why == Reason::MisfitRelease && Verdict.Of &&
      Verdict.By->Summarised && Verdict.By->Of->is(Function::Destructor) &&
      H.Slots.size() == 1 && H.NumInner == 0 && H.IsInSubject &&
      H.IsAtKnownIndex && !H.IsVague)
    return Call{Verdict.By, 0};
  if (Verdict.What != Custody::Kind::Released || !Verdict.Of ||
      H.Slots.size() > 1 || H.NumInner > 0 || H.IsKeyed || H.IsPooled ||
      H.IsVague || !H.IsAtKnownIndex || H.Slots[0].IsBehindPointer ||
      !Verdict.By->Summarised)
    return std::nullopt;
  const Slot &Released = Verdict.Deed->Of;
  if (Verdict.Deed->How != Releases || !Released.Param ||
      Released.Path.size() != H.Slots[0].Path.size())
    return std::nullopt;
  // Where there is no destroyer, another closer may be the one for this state.
  const bool IsLast = llvm::is_contained(Verdict.Of->Destroyers, Verdict.By);
  const auto Releasers =
      llvm::count_if(Verdict.Of->Members, [&](const Conduct *Each) {
        return Each->does(Empties, Released.field()->Id) &&
               !Each->does(Fills, Released.field()->Id);
      });
  return IsLast || Releasers == 1
             ? std::optional(Call{Verdict.By, *Released.Param})
             : std::nullopt;
}

/// The order "open, open".
static std::optional<Remnant> playTwice(const Accesses &Index,
                                        const Conduct &Opener, const Holding &H,
                                        const Custody &Verdict) {
  const Function &F = *Opener.Of;
  if (!H.IsRepeated || H.root() || H.IsPooled ||
      Verdict.What != Custody::Kind::Released ||
      (F.is(Function::HasThis) && !F.is(Function::Public)))
    return std::nullopt;
  const llvm::TimeTraceScope Timed("Replay", F.Name);
  Client By(Index, Opener, {}, H);
  const Cond Lost = By.play(Call{&Opener, F.is(Function::HasResultSlot)})
                        ? By.overwrites(H)
                        : Cond();
  if (!Lost || By.Run->overflowed())
    return std::nullopt;
  return Remnant{
      .Of = &H, .Last = &F, .Run = By.Run, .When = Lost, .IsOverwritten = true};
}

std::vector<Remnant> playClients(const Accesses &Index, const Conduct &Opener,
                                 llvm::ArrayRef<Custody> Custodies) {
  std::vector<Remnant> Result;
  if (!Opener.Summarised)
    return Result;
  // A program may well end when it cannot open something.
  const bool GoesOnAfterFailure =
      !Index.main() && Index.calls().program(Index.unit()).empty();
  struct Played {
    Start From;
    llvm::SmallVector<Call, 2> Calls;
    std::unique_ptr<Client> By;
  };
  std::vector<Played> All;

  for (auto [H, Verdict] : llvm::zip_equal(Opener.Holdings, Custodies)) {
    if (std::optional<Remnant> Lost = playTwice(Index, Opener, H, Verdict)) {
      Result.push_back(std::move(*Lost));
      continue;
    }
    const std::optional<Call> Last = teardownOf(H, Verdict);
    if (!Last)
      continue;
    /// Adds the remnant of one order of calls, if there is one.
    auto Play = [&](Start From, llvm::SmallVector<Call, 2> Calls,
                    bool WantsFailure) {
      auto Known = llvm::find_if(All, [&](const Played &P) {
        return P.From == From && P.Calls == Calls;
      });
      if (Known == All.end()) {
        const llvm::TimeTraceScope Timed("Replay", Opener.Of->Name);
        auto New = std::make_unique<Client>(Index, Opener, From, H);
        if (!New->play(Calls))
          New = nullptr;
        Known = All.insert(All.end(), {From, Calls, std::move(New)});
      }
      const Cond Lost = Known->By ? Known->By->loses(H, WantsFailure) : Cond();
      if (!Lost || Known->By->Run->overflowed())
        return false;
      Result.push_back({&H, Calls.size() > 1 ? Calls[0].To->Of : nullptr,
                        Last->To->Of, Known->By->Run, Lost, WantsFailure});
      return true;
    };
    if (Play({}, {*Last}, /*WantsFailure=*/false) ||
        llvm::any_of(
            closersOf(Inquiry(Index, H, H.Slots[0]), *Verdict.Of, *Last->To),
            [&](Call Closer) {
              return Play({}, {Closer, *Last}, /*WantsFailure=*/false);
            }) ||
        !GoesOnAfterFailure || Play({}, {*Last}, /*WantsFailure=*/true))
      continue;
    if (H.Slots[0].Param && !Opener.Of->is(Function::Constructor))
      Play(startOf(Index, *Verdict.Of, Opener), {*Last}, /*WantsFailure=*/true);
  }
  return Result;
}

} // namespace cudaleak::flow
