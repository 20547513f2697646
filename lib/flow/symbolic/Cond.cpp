// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The operations on decision diagrams.

#include "flow/symbolic/Cond.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include <algorithm>

namespace cudaleak::flow {

/// The room left between neighbouring levels for later tests.
static constexpr uint64_t LevelGap = uint64_t{1} << 42;
static constexpr uint64_t FirstLevel = uint64_t{1} << 63;

static constexpr size_t TestsPerChapter = 64;
/// A test that guards more than this, as a debugging flag does, belongs with
/// none of them.
static constexpr unsigned MaxFollowers = 4;
static constexpr size_t MaxCacheSize = 1U << 18;

static uint64_t level(Cond C) { return C.isConstant() ? 0 : C.top().Level; }

Cond Diagram::add(Variable Test) {
  auto *V = new (Arena) Variable(Test);
  V->Owner = this;
  V->Number = NumTests;
  Nodes.emplace_back();
  V->Chapter = Anchor->Chapter;
  if (Anchor->Below && Anchor->Level - Anchor->Below->Level < 2)
    spreadLevels();
  V->Below = std::exchange(Anchor->Below, V);
  V->Level = Anchor->Level -
             (V->Below ? std::min((Anchor->Level - V->Below->Level) / 2,
                                  LevelGap >> 16)
                       : LevelGap);
  Anchor = V;
  // Each test may add a frame to the recursion in select().
  Steps += 64;
  ++NumTests;
  return node(*V, Cond(), Cond::always());
}

void Diagram::resetSteps(size_t Allowed) {
  if (overflowed()) {
    // These hold what was worked out wrongly meanwhile.
    Cache.assign(Cache.size(), {});
    Assumed.clear();
  }
  MaxSteps = Steps + Allowed;
}

void Diagram::addChapter() {
  Anchor = Top =
      new (Arena) Variable{.Level = Top ? Top->Level + LevelGap : FirstLevel,
                           .Below = Top,
                           .Chapter = Top ? Top->Chapter + 1 : 0};
  ChapterStart = NumTests;
}

void Diagram::mayEndChapter() {
  if (NumTests - ChapterStart >= TestsPerChapter)
    addChapter();
}

Variable *Diagram::later(Variable *L, Variable *R) {
  return !L || (R && std::pair(R->Chapter, L->Level) >
                         std::pair(L->Chapter, R->Level))
             ? R
             : L;
}

void Diagram::near(Cond C) {
  if (C.isConstant())
    return;
  auto *Last = const_cast<Variable *>(C.node()->Last);
  if (Last != Anchor &&
      (Last->Followers++ < MaxFollowers || later(Anchor, Last) == Last))
    Anchor = Last;
}

void Diagram::spreadLevels() {
  uint64_t Level = FirstLevel;
  for (Variable *V = Top; V; V = V->Below)
    V->Level = Level -= LevelGap;
}

static uint64_t mix(uint64_t A, uint64_t B, uint64_t C) {
  return llvm::densemap::detail::mix((A * 0x9e3779b1 + B) * 0x85ebca6b + C);
}

uint64_t Cond::number() const {
  return (node() ? node()->Number * 2 : 0) + isInverted();
}

Cond Diagram::node(const Variable &V, Cond Low, Cond High) {
  assert(V.Owner == this && "the test is another diagram's");
  assert(level(Low) < V.Level && level(High) < V.Level && "tests out of order");
  if (Low == High)
    return Low;
  const bool Inverts = Low.isInverted();
  Low = Low.invertedIf(Inverts);
  High = High.invertedIf(Inverts);
  const Cond::Node *&N = Nodes[V.Number][Low.number() << 32 | High.number()];
  if (!N) {
    auto *Last = const_cast<Variable *>(&V);
    for (const Cond Next : {Low, High})
      if (!Next.isConstant())
        Last = later(Last, const_cast<Variable *>(Next.node()->Last));
    N = new (Arena) Cond::Node{&V, Low, High, Last, ++NumNodes};
  }
  return Cond(N).invertedIf(Inverts);
}

// What the cache forgets costs steps, so that must not depend on addresses.
Diagram::Cached &Diagram::slot(Cond If, Cond Then, Cond Else) {
  return Cache[mix(If.number(), Then.number(), Else.number()) &
               (Cache.size() - 1)];
}

void Diagram::remember(const Cached &Done) {
  if (Cache.size() < NumNodes && Cache.size() < MaxCacheSize)
    Cache.assign(Cache.size() * 4, {});
  slot(Done.If, Done.Then, Done.Else) = Done;
}

/// What is left of \p C once the test \p V, which is not below its top, has
/// come out false and true.
static std::pair<Cond, Cond> split(Cond C, const Variable &V) {
  return !C.isConstant() && &C.top() == &V ? std::pair(C.low(), C.high())
                                           : std::pair(C, C);
}

static Cond higher(Cond L, Cond R) { return level(L) < level(R) ? R : L; }

Cond Diagram::select(Cond If, Cond Then, Cond Else) {
  // Of the many ways to write one operation, the cache is to see only one.
  bool Inverts = false;
  if (Then.isConstant() || (If.isInverted() && !Else.isConstant())) {
    If = ~If;
    std::swap(Then, Else);
  }
  if (Else.isInverted()) {
    Inverts = true;
    Then = ~Then;
    Else = ~Else;
  }
  if (!Else && Then.number() < If.number())
    std::swap(If, Then);

  if (const Cached &Old = slot(If, Then, Else);
      Old.If == If && Old.Then == Then && Old.Else == Else)
    return Old.Result.invertedIf(Inverts);
  if (++Steps > MaxSteps)
    return {};

  const Variable &V = higher(higher(If, Then), Else).top();
  const auto [IfLow, IfHigh] = split(If, V);
  const auto [ThenLow, ThenHigh] = split(Then, V);
  const auto [ElseLow, ElseHigh] = split(Else, V);
  const Cond Low = IfLow.select(ThenLow, ElseLow);
  const Cond Result = node(V, Low, IfHigh.select(ThenHigh, ElseHigh));
  remember({If, Then, Else, Result});
  return Result.invertedIf(Inverts);
}

Cond Cond::select(Cond Then, Cond Else) const {
  if (isConstant())
    return isAlways() ? Then : Else;
  if (Then.node() == node())
    Then = when(Then == *this);
  if (Else.node() == node())
    Else = when(Else != *this);
  if (Then == Else)
    return Then;
  if (Then.isConstant() && Else.isConstant())
    return invertedIf(!Then);
  assert(top().Owner && "the sets of a summary can only be translated");
  return top().Owner->select(*this, Then, Else);
}

bool Diagram::meet(Cond L, Cond R) {
  if (R.number() < L.number())
    std::swap(L, R);
  if (const Cached &Old = slot(L, R, {});
      Old.If == L && Old.Then == R && !Old.Else)
    return static_cast<bool>(Old.Result);
  if (++Steps > MaxSteps)
    return false;
  const Variable &V = higher(L, R).top();
  const auto [LeftLow, LeftHigh] = split(L, V);
  const auto [RightLow, RightHigh] = split(R, V);
  if (LeftHigh.meets(RightHigh) || LeftLow.meets(RightLow))
    return true;
  remember({L, R});
  return false;
}

bool Cond::meets(Cond Other) const {
  if (isConstant() || Other.isConstant())
    return *this && Other;
  return node() == Other.node() ? *this == Other
                                : top().Owner->meet(*this, Other);
}

Cond Cond::assumingNo(FailureKind Kinds) const {
  if (isConstant())
    return *this;
  Diagram &Owner = *top().Owner;
  if (auto Old = Owner.Assumed.find({key(), Kinds}); Old != Owner.Assumed.end())
    return Old->second;
  const Cond Result = top().Otherwise & Kinds
                          ? (top().Expected ? high() : low()).assumingNo(Kinds)
                          : Owner.node(top(), low().assumingNo(Kinds),
                                       high().assumingNo(Kinds));
  return Owner.Assumed[{key(), Kinds}] = Result;
}

Cond Cond::exists(llvm::function_ref<bool(const Variable &)> Chosen) const {
  llvm::DenseMap<const void *, Cond> Done;
  auto Visit = [&](auto &Self, Cond C) -> Cond {
    if (C.isConstant())
      return C;
    if (auto Old = Done.find(C.key()); Old != Done.end())
      return Old->second;
    const Cond Low = Self(Self, C.low()), High = Self(Self, C.high());
    const Cond Result =
        Chosen(C.top()) ? Low | High : C.top().Owner->node(C.top(), Low, High);
    return Done[C.key()] = Result;
  };
  return Visit(Visit, *this);
}

// Coudert and Madre's "restrict".
Cond Cond::restrict(Cond Care) const {
  llvm::DenseMap<std::pair<const void *, const void *>, Cond> Done;
  auto Visit = [&](auto &Self, Cond C, Cond In) -> Cond {
    if (C.isConstant() || In.isConstant())
      return C;
    if (auto Old = Done.find({C.key(), In.key()}); Old != Done.end())
      return Old->second;
    Cond Result;
    if (level(In) > level(C)) {
      Result = Self(Self, C, In.low() | In.high());
    } else {
      const bool Splits = level(In) == level(C);
      const Cond Low = Splits ? In.low() : In, High = Splits ? In.high() : In;
      Result = !Low    ? Self(Self, C.high(), High)
               : !High ? Self(Self, C.low(), Low)
                       : C.top().Owner->node(C.top(), Self(Self, C.low(), Low),
                                             Self(Self, C.high(), High));
    }
    return Done[{C.key(), In.key()}] = Result;
  };
  return Visit(Visit, *this, Care);
}

// The generalised cofactor.
Cond Projection::project(Cond C, Cond In) {
  if (C.isConstant() || In.isConstant())
    return C;
  if (auto Old = Done.find({C.key(), In.key()}); Old != Done.end())
    return Old->second;
  const Variable &V = higher(C, In).top();
  if (++V.Owner->Steps > V.Owner->MaxSteps)
    return {};
  auto Low = [&](Cond Of) { return level(Of) == V.Level ? Of.low() : Of; };
  auto High = [&](Cond Of) { return level(Of) == V.Level ? Of.high() : Of; };
  const Cond Result = !Low(In)    ? project(High(C), High(In))
                      : !High(In) ? project(Low(C), Low(In))
                                  : V.Owner->node(V, project(Low(C), Low(In)),
                                                  project(High(C), High(In)));
  return Done[{C.key(), In.key()}] = Result;
}

bool Cond::dependsOn(llvm::function_ref<bool(const Variable &)> Chosen) const {
  llvm::SmallPtrSet<const Node *, 32> Seen;
  llvm::SmallVector<Cond, 16> Work{*this};
  while (!Work.empty()) {
    const Cond C = Work.pop_back_val();
    if (C.isConstant() || !Seen.insert(C.node()).second)
      continue;
    if (Chosen(C.top()))
      return true;
    Work.append({C.low(), C.high()});
  }
  return false;
}

void Cond::forEachTest(llvm::function_ref<void(const Variable &)> Visit) const {
  dependsOn([&](const Variable &V) {
    Visit(V);
    return false;
  });
}

std::optional<bool> Choices::get(const Variable &V) const {
  auto Found = Outcomes.find(&V);
  return Found == Outcomes.end() ? std::nullopt : std::optional(Found->second);
}

Cond Choices::fix(Cond C) {
  if (C.isConstant())
    return C;
  if (auto Old = Fixed.find(C.key()); Old != Fixed.end())
    return Old->second;
  const std::optional<bool> Outcome = get(C.top());
  const Cond Result =
      Outcome ? fix(*Outcome ? C.high() : C.low())
              : C.top().Owner->node(C.top(), fix(C.low()), fix(C.high()));
  return Fixed[C.key()] = Result;
}

bool Choices::takes(Cond C) const {
  while (!C.isConstant())
    C = outcome(C.top()) ? C.high() : C.low();
  return C.isAlways();
}

std::vector<const Variable *> Choices::departures(Cond C) const {
  // A failure weighs more than any number of other departures, and an early
  // one less than a late one.
  constexpr uint64_t Impossible = uint64_t{1} << 60;
  auto Weight = [](const Variable &V) -> uint64_t {
    if (V.Otherwise == NoFailure)
      return 1U << 20;
    return (1ULL << (V.Otherwise == Unlikely ? 48 : 34)) + V.Number;
  };
  llvm::DenseMap<const void *, uint64_t> Costs;
  auto Next = [&](Cond At, bool Departs) {
    return outcome(At.top()) != Departs ? At.high() : At.low();
  };
  auto Cost = [&](auto &Self, Cond At) -> uint64_t {
    if (At.isConstant())
      return At ? 0 : Impossible;
    if (auto Old = Costs.find(At.key()); Old != Costs.end())
      return Old->second;
    uint64_t Best = Self(Self, Next(At, false));
    if (Best > Weight(At.top()))
      Best = std::min(Best, Self(Self, Next(At, true)) + Weight(At.top()));
    return Costs[At.key()] = Best;
  };
  std::vector<const Variable *> Result;
  while (!C.isConstant()) {
    const bool Departs = Cost(Cost, Next(C, false)) != Cost(Cost, C);
    if (Departs)
      Result.push_back(&C.top());
    C = Next(C, Departs);
  }
  return Result;
}

Choices Choices::pathIn(Cond C) {
  Choices Path;
  for (const Variable *V : Path.departures(C))
    Path.set(*V, !V->Expected);
  return Path;
}

} // namespace cudaleak::flow
