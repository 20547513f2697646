// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses what a summary holds, and copies it out of the execution.
///
/// A function may make any number of tests on things that its callers cannot
/// see. The summary keeps just enough of them to show each effect and each way
/// out once, and fixes the outcome of the rest. So every path of a summary is a
/// path of the function, and its size does not grow with the depth of the
/// calls.

#include "flow/exec/Summarize.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {
namespace {

constexpr size_t MaxResources = 128, MaxStores = 512, MaxNumberStores = 32;
constexpr size_t MaxEffects = 512, MaxMinorEffects = 32, MaxThrows = 6;
/// A summary with more tests of its inputs keeps only those that decide the
/// fate of a resource.
constexpr size_t MaxExactTests = 8;
constexpr size_t MaxTests = 512, MaxNodes = 20'000, MaxSurvivalTests = 64;
/// A summary with more tests of any kind is made again, in brief.
constexpr size_t MaxFullTests = 24, MaxBriefEffects = 4;
/// How many results that are not constants each get a path.
constexpr size_t MaxResults = 3;
/// A handle that is global, or made on demand, is followed this many calls up.
constexpr unsigned MaxLazyDepth = 2;

unsigned depth(const Trace *T, unsigned Limit) {
  unsigned Result = 0;
  for (; T && Result <= Limit; T = T->Inner)
    ++Result;
  return Result;
}

bool isOpaqueTest(const Variable &V) {
  return V.Subject->IsOpaque && V.Otherwise == NoSurprise;
}

bool holdsReference(const Value &V) {
  return llvm::any_of(V, [](const Alternative &A) {
    return A.Is->K == Term::Handle || A.Is->K == Term::Heap ||
           A.Is->K == Term::Function || A.Is->isInput();
  });
}

/// Visits the tests of \p Root's nodes that are not yet in \p Seen.
void forEachNewTest(Cond Root, llvm::SmallPtrSetImpl<const void *> &Seen,
                    llvm::function_ref<void(const Variable &)> Visit) {
  for (llvm::SmallVector<Cond> Work{Root}; !Work.empty();) {
    const Cond C = Work.pop_back_val();
    if (C.isConstant() || !Seen.insert(C.key()).second)
      continue;
    Visit(C.top());
    Work.append({C.low(), C.high()});
  }
}

class Summarizer {
public:
  Summarizer(Execution &Run, const llvm::DenseMap<const Term *, Cond> &Held,
             bool IsBrief)
      : Run(Run), Held(Held), IsBrief(IsBrief) {}

  std::unique_ptr<Summary> build();

private:
  void chooseExits();
  void chooseResources();
  void chooseEffects();
  void addEffect(Effect);
  void chooseStores();
  void letGo(const Summary::Store &);
  void dropAssertions();
  void forgetInputs();
  void chooseTests();
  /// Whether callers will not know what the test is about.
  bool isHidden(const Variable &V) const {
    return V.Subject->IsInternal || Forgotten.contains(V.Subject);
  }

  template <class Fn> void forEachCond(Fn Visit);
  template <class Fn> void forEachValue(Fn Visit);
  bool isVisible(const Term *Address) const {
    return comesFromCaller(Address) || (Address->object()->K == Term::Heap &&
                                        Held.lookup(Address->object()));
  }

  const Term *freeze(const Term *);
  const Term *standIn(const Term *Input);
  Cond freeze(Cond);

  Execution &Run;
  const llvm::DenseMap<const Term *, Cond> &Held;
  /// A brief summary tests no input but the parameters, and leaves out the
  /// handles that are global or made on demand.
  const bool IsBrief;
  std::unique_ptr<Summary> S = std::make_unique<Summary>();
  Cond Exits, Errors, Throws, Succeeds;
  /// The inputs whose tests are taken to come out either way.
  llvm::SmallPtrSet<const Term *, 8> Forgotten;
  /// The outcomes of the tests that the summary does without.
  Choices Fixed;
  /// The ranges that those outcomes leave to the terms tested.
  llvm::DenseMap<const Term *, std::pair<int64_t, int64_t>> Narrowed;
  llvm::DenseMap<const Term *, size_t> HandleNumbers;
  llvm::DenseMap<const Term *, const Term *> Terms, StandIns;
  llvm::DenseMap<const Variable *, const Variable *> Tests;
  llvm::DenseMap<const void *, Cond> Nodes;
};

void Summarizer::chooseExits() {
  const Function &F = *Run.Book.Subject;
  S->Returns = Run.Returns;
  S->FatalCleanup = Run.FatalCleanup;
  if (F.is(Function::ReturnsValue))
    S->Result = Run.Result;
  Exits = Run.Returns;
  if (F.is(Function::NoExcept)) {
    S->FatalCleanup |= Run.onShutdown(Run.Throws);
    return;
  }
  Exits |= Run.Throws;
  S->Thrown = Run.Thrown.on(Run.Throws);
  for (Throw T : Run.ThrowSites) {
    if (!(T.When &= Run.Throws))
      continue;
    if (S->Throws.size() < MaxThrows)
      S->Throws.push_back(T);
    else
      S->Throws.back().When |= T.When;
  }
}

void Summarizer::chooseResources() {
  llvm::SmallPtrSet<const Term *, 8> InFields, Passed, HandedOut;
  for (const Memory::Cell &C : Run.Mem.cells()) {
    for (auto [Guard, T] : C.Holds) {
      if (T->K != Term::Handle || !isVisible(C.Address))
        continue;
      if (Run.Book.fieldOf(C.Address))
        InFields.insert(T);
      else if (C.Address->K == Term::Param)
        HandedOut.insert(T);
      if (!Run.Book.globalOf(C.Address))
        Passed.insert(T);
    }
  }

  for (const Resource &R : Run.Book.Resources) {
    const Cond Kept = Exits & (R.Handle ? Held.lookup(R.Handle) : R.Live);
    if (!Kept || (!R.Handle && R.IsReported) ||
        S->Resources.size() == MaxResources)
      continue;
    // What is filled on demand is its holder's concern, and after a few calls
    // no longer that of the callers.
    const bool IsGlobal =
        R.Holder && Run.Book.globalOf(R.Holder) && !Passed.contains(R.Handle);
    const bool IsOnDemand =
        (IsGlobal || InFields.contains(R.Handle)) &&
        R.Acquired.given(Exits).dependsOn([&](const Variable &V) {
          return V.Otherwise == NoSurprise &&
                 (IsGlobal || (V.Subject->K == Term::Initial &&
                               V.Subject->Of != Sort::Signed &&
                               V.Subject->Of != Sort::Unsigned));
        });
    if ((IsGlobal || IsOnDemand || R.IsLazy) &&
        (IsBrief || depth(R.Origin, MaxLazyDepth) > MaxLazyDepth) &&
        !Run.Result.is(R.Handle))
      continue;
    if (R.Handle && !(Kept & (R.owed() | R.Released)))
      continue;
    if (R.Handle)
      HandleNumbers[R.Handle] = S->Resources.size();
    Resource &Copy = S->Resources.emplace_back(
        Resource{.Of = R.Of,
                 .Handle = R.Handle,
                 .Key = R.Key,
                 .Origin = R.Origin,
                 .Anchor = InFields.contains(R.Handle) && !HandedOut.contains(R.Handle) ? R.Anchor : nullptr,
                 .Acquired = R.Acquired,
                 .Live = R.Live & Kept,
                 .Released = R.Released & Kept,
                 .Excused = (R.Excused | R.Lent) & Kept,
                 .Name = R.Name,
                 .Excuse = R.Excuse});
    Copy.IsLazy = R.IsLazy || (IsGlobal && IsOnDemand);
    if (Copy.Released && !R.Releases.empty())
      Copy.Releases.emplace_back(Cond(), R.Releases[0].second);
  }
}

/// Merges \p E into an earlier effect where their order does not matter.
void Summarizer::addEffect(Effect E) {
  size_t Alike = 0;
  for (Effect &Old : llvm::reverse(S->Effects)) {
    const bool Same = Old.K == E.K && Old.On == E.On && Old.Mode == E.Mode &&
                      Old.Of == E.Of && Old.Part == E.Part &&
                      Old.Fault == E.Fault;
    if (Same && (E.K != Effect::Undo || !Old.When.meets(E.When))) {
      Old.When |= E.When;
      Old.IsRenewal &= E.IsRenewal;
      return;
    }
    Alike += Old.K == E.K ? 1 : 0;
  }
  const bool IsMinor =
      E.K == Effect::Use || E.K == Effect::Switch || E.K == Effect::Lost;
  if (!IsMinor || Alike < (IsBrief ? MaxBriefEffects : MaxMinorEffects))
    S->Effects.push_back(E);
}

void Summarizer::chooseEffects() {
  Cond HasContext;
  for (Effect E : Run.Book.Effects) {
    if (S->Effects.size() > MaxEffects)
      return;
    // A helper may skip by ending the process.
    if (E.K == Effect::Skip && E.When.isAlways() && !Exits)
      addEffect(E);
    if (!(E.When &= Exits))
      continue;
    switch (E.K) {
    case Effect::Acts:
    case Effect::Success:
    case Effect::Failure:
      continue;
    case Effect::MakesContext:
      HasContext |= E.When;
      break;
    case Effect::NeedsContext:
      if (E.Mode != 0 || HasContext.meets(E.When))
        continue;
      break;
    case Effect::Switch: {
      // A switch that is undone on every path is nobody else's concern.
      const Term *Cell = Run.Book.switchCell(*E.Of);
      const Value Final = Run.Mem.read(Cell, Sort::Pointer);
      if (Exits.implies(Final.is(Run.Alg.initial(Cell, Sort::Pointer)) |
                        Final.is(Run.Book.unsettled())))
        continue;
      break;
    }
    case Effect::Release:
    case Effect::Undo:
      if (E.K == Effect::Release &&
          (!comesFromCaller(E.On) ||
           (!E.Of && E.On->root()->K == Term::Global)))
        continue;
      // To release a null handle does nothing, so callers need not test for it.
      if (E.K == Effect::Release && E.On->Min == 0 && Run.Alg.isTested(E.On) &&
          !E.When.meets(Run.Alg.equals(E.On, 0)))
        E.When = E.When.forSome(
            [&](const Variable &V) { return V.Subject == E.On && V.Bound == 1; });
      // If code that is not visible decides, the release may happen.
      if (ReleaseMode{E.Mode} == ReleaseMode::Now &&
          E.When.dependsOn(isOpaqueTest) &&
          !Exits.barring(AnySurprise).implies(E.When)) {
        E.When = E.When.forSome(isOpaqueTest);
        E.Mode = static_cast<uint8_t>(ReleaseMode::Eventually);
      }
      break;
    case Effect::Escape:
    case Effect::Forgive:
      if (!comesFromCaller(E.On) || E.On->root()->K == Term::Global)
        continue;
      E.When = E.When.forSome(isOpaqueTest);
      break;
    default:
      break;
    }
    // Whether these happen matters little, and they are in every function.
    if (E.K == Effect::MakesContext || E.K == Effect::Setup)
      E.When = Cond::always();
    addEffect(E);
  }
}

/// What a store that is left out would have kept has to escape instead.
void Summarizer::letGo(const Summary::Store &Store) {
  for (auto [When, T] : Store.New) {
    if (T->object()->K == Term::Heap)
      Run.Book.Escaped[T->object()] = Cond::always();
    else if (comesFromCaller(T) && T->root()->K == Term::Param &&
             T->Of != Sort::Signed && T->Of != Sort::Bool)
      addEffect({.K = Effect::Escape, .When = Cond::always(), .On = T});
  }
}

void Summarizer::chooseStores() {
  for (const Memory::Fill &F : Run.Mem.fills())
    if (isVisible(F.Address) && F.When.meets(Exits) &&
        S->Fills.size() < MaxNumberStores)
      S->Fills.push_back({.Address = F.Address,
                          .Mode = F.Mode,
                          .When = F.When,
                          .Source = F.Source});

  const bool HoldHandles = !S->Resources.empty();
  size_t NumNumbers = 0;
  for (const Memory::Cell &C : Run.Mem.cells()) {
    if (!isVisible(C.Address))
      continue;
    Summary::Store Store{C.Address, C.Of, {}, C.Writer};
    // Callers cannot tell one handle that they do not hear of from another.
    const Term *Unheard = nullptr;
    for (auto [Guard, T] : C.Holds) {
      if ((T->K == Term::Initial && T->A == C.Address) || !Guard.meets(Exits))
        continue;
      const bool IsUnheard =
          T->K == Term::Handle ? !HandleNumbers.contains(T)
                               : T->K == Term::Symbol && T->IsOpaque && !T->From &&
                                     T->Min > 0;
      if (IsUnheard && !Unheard)
        Unheard = T;
      Store.New.add(Guard, IsUnheard ? Unheard : T);
    }
    if (Store.New.empty())
      continue;
    // Of a global, only handles and flags are of interest.
    if (Run.Book.globalOf(C.Address) &&
        llvm::none_of(Store.New, [&](const Alternative &A) {
          return A.Is->K == Term::Const || A.Is->K == Term::Param ||
                 HandleNumbers.contains(A.Is) || (!IsBrief && A.Is->K == Term::Handle) || A.Is->K == Term::Function ||
                 (A.Is->K == Term::Heap && HoldHandles);
        })) {
      letGo(Store);
      continue;
    }
    if (!holdsReference(Store.New) && C.Of != Sort::Pointer) {
      // The elements of numeric arrays decide nothing.
      if ((C.Address->K == Term::Index && C.Address->B->IsInternal) ||
          ++NumNumbers > MaxStores / 2)
        continue;
      const bool IsConstant = llvm::all_of(Store.New, [](const Alternative &A) {
        return A.Is->K == Term::Const;
      });
      if (NumNumbers > MaxNumberStores && !IsConstant)
        Store.New = Run.Alg.symbol(Term::Blurred, C.Of);
    }
    S->Stores.push_back(Store);
  }
}

template <class Fn> void Summarizer::forEachValue(Fn Visit) {
  Visit(S->Result);
  Visit(S->Thrown);
  for (Summary::Store &Store : S->Stores)
    Visit(Store.New);
  for (Resource &R : S->Resources)
    Visit(R.Key);
}

template <class Fn> void Summarizer::forEachCond(Fn Visit) {
  Visit(S->Returns);
  Visit(S->FatalCleanup);
  for (Throw &T : S->Throws)
    Visit(T.When);
  for (Effect &E : S->Effects)
    Visit(E.When);
  for (Memory::Fill &F : S->Fills)
    Visit(F.When);
  for (Resource &R : S->Resources)
    for (Cond *C : {&R.Acquired, &R.Live, &R.Released, &R.Excused})
      Visit(*C);
}

/// A path that ends the process concerns a caller only if its arguments alone
/// choose it, as with a check helper. Others are made to look like the nearest
/// path that goes on.
void Summarizer::dropAssertions() {
  const Cond Fatal = std::exchange(S->FatalCleanup, Cond());
  Projection Project(Exits | ~Exits.forSome([](const Variable &V) {
    return V.Subject->K != Term::Param &&
           (V.Subject->IsInternal || V.Subject->Of != Sort::Status);
  }));
  forEachCond([&](Cond &C) { C = Project(C); });
  forEachValue([&](Value &V) {
    Value Projected;
    for (auto [When, T] : V)
      Projected.add(Project(When), T);
    V = Projected;
  });
  Exits = Project(Exits);
  Errors = Project(Run.errorExits());
  Throws = Project(Run.Throws);
  Succeeds =
      Project(Run.Returns - Run.errorExits() - Run.Failed).barring(AnySurprise);
  // Callers need only know that there is such a path, unless a global decides.
  S->FatalCleanup = Fatal.forSome([](const Variable &V) {
    return !V.Subject->anyPart([](const Term &T) {
      return T.global() != nullptr;
    }) || V.Subject->Of != Sort::Bool;
  });
}

void Summarizer::forgetInputs() {
  llvm::SmallPtrSet<const void *, 32> Seen;
  llvm::SmallPtrSet<const Term *, 16> Inputs;
  llvm::SmallPtrSet<const Variable *, 16> Counted;
  auto Gather = [&](Cond Root) {
    forEachNewTest(Root.barring(Unlikely), Seen, [&](const Variable &V) {
      if (!V.Subject->IsInternal && Counted.insert(&V).second)
        Inputs.insert(V.Subject);
    });
  };
  forEachCond(Gather);
  forEachValue([&](const Value &V) {
    for (const Alternative &A : V)
      Gather(A.When);
  });
  if (Counted.size() <= MaxExactTests && !IsBrief)
    return;

  // What matters is what tells one successful path from another.
  auto Simplify = [&](Cond C) {
    return Succeeds ? C.barring(AnySurprise).given(Succeeds) : C;
  };
  auto Keep = [&](Cond C) {
    if (IsBrief) return;
    Simplify(C).forEachTest([&](const Variable &V) {
      if (!V.Subject->anyPart(
              [](const Term &T) { return T.global() != nullptr; }))
        Inputs.erase(V.Subject);
    });
  };
  for (const Effect &E : S->Effects)
    if (E.isCleanup() && E.Of)
      Keep(E.When);
  for (const Resource &R : S->Resources)
    if (!R.IsLazy)
      Keep(R.Live);
  // A status is what a check helper is given, and a flag or mode what a
  // logger is.
  Inputs.remove_if([](const Term *T) {
    return T->K == Term::Param || T->Of == Sort::Status;
  });
  Forgotten.insert_range(Inputs);

  auto IsForgotten = [&](const Variable &V) {
    return Forgotten.contains(V.Subject);
  };
  for (Effect &E : S->Effects) {
    if (E.K == Effect::Escape || E.K == Effect::Forgive ||
        (E.K == Effect::Release && !E.Of) ||
        (E.isCleanup() && Simplify(E.When).dependsOn(IsForgotten))) {
      if (E.isCleanup() && E.When.dependsOn(IsForgotten))
        E.Mode = static_cast<uint8_t>(ReleaseMode::Eventually);
      E.When = E.When.forSome(IsForgotten);
      if (IsBrief) E.When = E.When.forSome([&](const Variable &V) { return isHidden(V); });
    }
  }
  llvm::erase_if(S->Effects, [&](const Effect &E) {
    return E.K == Effect::Use && Simplify(E.When).dependsOn(IsForgotten);
  });
  for (Resource &R : S->Resources)
    if (Simplify(R.Live).dependsOn(IsForgotten))
      R.Excused = Cond::always();
  auto Blur = [&](Value &V, Sort Of) {
    if (llvm::none_of(
            V, [](const Alternative &A) { return A.Is->isReference(); }) &&
        llvm::any_of(V, [&](const Alternative &A) {
          return Simplify(A.When).dependsOn(IsForgotten);
        })) {
      for (auto [When, T] : V)
        if (T->isInput() && T->Of != Sort::Signed && T->Of != Sort::Bool)
          addEffect({.K = Effect::Escape, .When = Cond::always(), .On = T});
      V = Run.Alg.symbol(&V == &S->Result ? Term::Opaque : Term::Blurred, Of);
    }
  };
  for (Summary::Store &Store : S->Stores) {
    // Callers cannot tell whether a handle of theirs is replaced.
    if (Store.Of == Sort::Pointer && Store.Address->root()->K == Term::Param &&
        llvm::any_of(Store.New, [&](const Alternative &A) {
          return !A.Is->isZero() && Simplify(A.When).dependsOn(IsForgotten);
        }))
      addEffect({.K = Effect::Escape,
                 .Mode = static_cast<uint8_t>(EscapeMode::Replace),
                 .When = Cond::always(),
                 .On = Run.Alg.initial(Store.Address, Store.Of)});
    Blur(Store.New, Store.Of);
  }
  Blur(S->Result, Run.Book.Subject->Result);
  llvm::erase_if(S->Stores, [&](const Summary::Store &Store) {
    const bool IsDropped = Run.Book.globalOf(Store.Address) &&
                           (S->Resources.empty() || !holdsReference(Store.New));
    if (IsDropped)
      letGo(Store);
    return IsDropped;
  });
}

void Summarizer::chooseTests() {
  llvm::SetVector<const Variable *> Internal;
  llvm::SmallPtrSet<const void *, 32> Seen;
  auto Gather = [&](Cond Root) {
    forEachNewTest(Root, Seen, [&](const Variable &V) {
      if (isHidden(V))
        Internal.insert(&V);
    });
  };
  Cond Survives = S->Returns.barring(AnySurprise);
  Gather(Survives);
  const auto Deciding =
      llvm::to_vector(Internal.getArrayRef().take_front(MaxSurvivalTests));
  forEachCond(Gather);
  forEachValue([&](const Value &V) {
    for (const Alternative &A : V)
      Gather(A.When);
  });
  if (Internal.empty())
    return;

  // By default a test comes out so that the function returns, and succeeds.
  for (const Variable *V : Deciding) {
    Choices One;
    One.set(*V, V->Expected);
    const Cond Expected = One.fix(Survives);
    One.set(*V, !V->Expected);
    const Cond Other = One.fix(Survives);
    if (Expected != Other && Expected.implies(Other))
      Fixed.set(*V, !V->Expected);
    Survives = Fixed.outcome(*V) == V->Expected ? Expected : Other;
  }
  if (Succeeds)
    for (const Variable *V : Fixed.departures(Succeeds))
      if (isHidden(*V))
        Fixed.set(*V, !Fixed.outcome(*V));

  llvm::SmallPtrSet<const Variable *, 16> Kept;
  auto Show = [&](Cond C) {
    if (C)
      Kept.insert_range(Fixed.departures(C));
  };
  auto ShowFailing = [&](Cond C) {
    Show(C - C.barring(AnyFailure));
    Show(C.barring(Surprise(SetupFails | Unlikely)) - C.barring(AnySurprise));
  };
  Show(S->Returns);
  Show(S->FatalCleanup);
  for (const Effect &E : S->Effects)
    if (E.Of || E.K == Effect::Lost || E.K == Effect::Reset ||
        E.K == Effect::Skip || E.K == Effect::Work || E.K == Effect::Audit ||
        E.K == Effect::TestFails || E.K == Effect::NeedsContext ||
        E.K == Effect::Wait)
      Show(E.When);
  for (const Throw &T : S->Throws) {
    Show(T.When);
    ShowFailing(T.When);
  }
  for (const Resource &R : S->Resources) {
    Show(R.Live);
    Show(R.Released);
    Show(R.Live & Throws);
    Show(R.Live & Errors);
  }
  llvm::SmallPtrSet<const Term *, 16> Exported, Open;
  size_t NumResults = 0;
  forEachValue([&](const Value &V) {
    const bool HasHandle = llvm::any_of(
        V, [&](const Alternative &A) { return HandleNumbers.contains(A.Is); });
    for (auto [Guard, T] : V) {
      const bool IsShown = &V == &S->Result &&
                           (T->K == Term::Const || ++NumResults <= MaxResults);
      if (HasHandle || IsShown)
        Show(Guard & Exits);
      if (IsShown) {
        ShowFailing(Guard & Exits);
        Open.insert(T);
      }
      Exported.insert(T);
    }
  });

  // A caller may test a value again, and must then get the same answer.
  for (const Variable *V : Kept)
    Open.insert(V->Subject);
  auto Stays = [&](const Variable *V) {
    return Kept.contains(V) ||
           (Exported.contains(V->Subject) && Open.contains(V->Subject) &&
            V->Subject->K != Term::Handle);
  };
  for (const Variable *V : Internal) {
    const Term *T = V->Subject;
    if (Stays(V) || !Exported.contains(T) || !T->IsInternal ||
        T->K == Term::Handle)
      continue;
    auto &[Min, Max] = Narrowed.try_emplace(T, T->Min, T->Max).first->second;
    if (Fixed.takes(Run.Alg.less(T, V->Bound)))
      Max = std::min(Max, V->Bound - 1);
    else
      Min = std::max(Min, V->Bound);
  }
  for (const Variable *V : Internal) {
    if (Stays(V))
      Fixed.unset(*V);
    else
      Fixed.set(*V, Fixed.outcome(*V));
  }
}

const Term *Summarizer::freeze(const Term *T) {
  if (!T)
    return nullptr;
  if (const Term *Old = Terms.lookup(T))
    return Old;
  Term Copy = *T;
  if (auto Range = Narrowed.find(T); Range != Narrowed.end())
    std::tie(Copy.Min, Copy.Max) = Range->second;
  if (T->K == Term::Heap && Run.Book.Escaped.lookup(T))
    Copy.Mode = static_cast<uint8_t>(HeapMode::Foreign);
  if (T->K == Term::Handle && HandleNumbers.contains(T)) {
    Copy.Imm = static_cast<int64_t>(HandleNumbers.lookup(T));
  } else if (T->K == Term::Handle || T->K == Term::Local ||
             (T->K == Term::Initial && !comesFromCaller(T))) {
    Copy = {.K = Term::Symbol,
            .Mode = Term::Opaque,
            .Of = T->Of,
            .Min = T->K == Term::Initial ? Copy.Min : 1,
            .Max = Copy.Max};
  } else {
    Copy.A = freeze(T->A);
    Copy.B = freeze(T->B);
  }
  return Terms[T] = new (S->Arena) Term(Copy);
}

const Term *Summarizer::standIn(const Term *Input) {
  const Term *&Known = StandIns[Input];
  if (!Known)
    Known = new (S->Arena) Term{.K = Term::Symbol,
                                .Mode = Term::Opaque,
                                .Of = Input->Of,
                                .Min = Input->Min,
                                .Max = Input->Max};
  return Known;
}

Cond Summarizer::freeze(Cond C) {
  if (C.isConstant())
    return C;
  if (auto Old = Nodes.find(C.key()); Old != Nodes.end())
    return Old->second;
  const Variable &V = C.top();
  if (!Tests.contains(&V)) {
    S->Tests.push_back(new (S->Arena) Variable{
        Forgotten.contains(V.Subject) ? standIn(V.Subject) : freeze(V.Subject),
        V.Bound, V.Otherwise, V.Expected, V.Level});
    Tests[&V] = S->Tests.back();
  }
  const Cond Copy(new (S->Arena) Cond::Node{
      Tests.lookup(&V), freeze(C.low()), freeze(C.high())});
  return Nodes[C.key()] = Copy;
}

std::unique_ptr<Summary> Summarizer::build() {
  chooseExits();
  chooseResources();
  chooseEffects();
  chooseStores();
  if (S->Effects.size() > MaxEffects || S->Stores.size() > MaxStores)
    return nullptr;
  dropAssertions();
  forgetInputs();
  chooseTests();

  forEachCond([&](Cond &C) { C = freeze(Fixed.fix(C)); });
  forEachValue([&](Value &V) {
    Value Copy;
    for (auto [Guard, T] : V)
      Copy.add(freeze(Fixed.fix(Guard)), freeze(T));
    V = Copy;
  });
  for (Effect &E : S->Effects)
    E.On = freeze(E.On);
  for (Memory::Fill &F : S->Fills) {
    F.Address = freeze(F.Address);
    F.Source = freeze(F.Source);
  }
  for (Summary::Store &Store : S->Stores)
    Store.Address = freeze(Store.Address);
  for (Resource &R : S->Resources)
    R.Handle = freeze(R.Handle);
  for (const Term *Input : Run.Invoked)
    S->Invoked.push_back(freeze(Input));
  llvm::sort(S->Tests, [](const Variable *L, const Variable *R) {
    return L->Level < R->Level;
  });
  if (S->Tests.size() > MaxTests || Nodes.size() > MaxNodes || Run.gaveUp())
    return nullptr;
  return std::move(S);
}

} // namespace

std::unique_ptr<Summary> summarize(Execution &Run) {
  // Callers will not hear of a shared object that dies here, so what they put
  // in it has to be let go.
  auto Held = Run.reachable(/*SharedObjectsLive=*/false);
  llvm::SmallSetVector<const Term *, 4> Dying;
  for (const Memory::Cell &C : Run.Mem.cells())
    if (const Term *Object = C.Address->object();
        Object->K == Term::Heap && HeapMode{Object->Mode} == HeapMode::Shared)
      Dying.insert(Object);
  for (const Term *Object : Dying)
    if (!Held.lookup(Object))
      Run.Book.escape(Object, EscapeMode::Keep, Cond::always(),
                      "held by a shared_ptr");

  std::unique_ptr<Summary> Full = Summarizer(Run, Held, false).build();
  if (Run.gaveUp() || (Full && Full->Tests.size() <= MaxFullTests))
    return Full;
  return Summarizer(Run, Held, true).build();
}

} // namespace cudaleak::flow
