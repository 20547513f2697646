// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The operations on decision diagrams.

#include "flow/symbolic/Cond.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include <algorithm>

namespace cudaleak::flow {

const Cond::Node Cond::True{};

/// The room left between neighbouring levels for later tests.
static constexpr uint64_t LevelGap = uint64_t{1} << 44;

static uint64_t level(Cond C) { return C.isConstant() ? 0 : C.top().Level; }

Cond Diagram::add(Variable Test) {
  auto *V = new (Arena) Variable(Test);
  V->Owner = this;
  V->Level = LevelGap;
  if (!Anchor) {
    Bottom = V;
  } else {
    if (Anchor->Above && Anchor->Above->Level - Anchor->Level < 2)
      spreadLevels();
    V->Above = std::exchange(Anchor->Above, V);
    V->Level = Anchor->Level +
               (V->Above ? std::min((V->Above->Level - Anchor->Level) / 2,
                                    LevelGap >> 16)
                         : LevelGap);
  }
  Anchor = V;
  // Each test may add a frame to the recursion in select().
  Steps += 64;
  ++NumTests;
  return node(*V, Cond(), Cond::always());
}

void Diagram::near(Cond C) {
  if (!C.isConstant())
    Anchor = const_cast<Variable *>(&C.top());
}

void Diagram::spreadLevels() {
  uint64_t Level = 0;
  for (Variable *V = Bottom; V; V = V->Above)
    V->Level = Level += LevelGap;
}

Cond Diagram::node(const Variable &V, Cond Low, Cond High) {
  if (Low == High)
    return Low;
  const Cond::Node *&N = Nodes[{&V, Low.node(), High.node()}];
  if (!N)
    N = new (Arena) Cond::Node{&V, Low.node(), High.node()};
  return Cond(N);
}

Cond Diagram::select(Cond If, Cond Then, Cond Else) {
  // A conjunction or disjunction is the same either way round.
  if (!Else && Then.node() < If.node() && !Then.isConstant())
    std::swap(If, Then);
  else if (Then.isAlways() && Else.node() < If.node() && !Else.isConstant())
    std::swap(If, Else);

  auto Bits = [](Cond C) { return reinterpret_cast<uintptr_t>(C.node()); };
  const size_t Hash = llvm::densemap::detail::mix(
      Bits(If) * 31 + Bits(Then) * 1021 + Bits(Else));
  const Cached &Old = Cache[Hash & (Cache.size() - 1)];
  if (Old.If == If && Old.Then == Then && Old.Else == Else)
    return Old.Result;
  if (++Steps > MaxSteps)
    return {};

  const Cond Top = std::max({If, Then, Else},
                            [](Cond L, Cond R) { return level(L) < level(R); });
  const Variable &V = Top.top();
  auto Low = [&](Cond C) { return level(C) == V.Level ? C.low() : C; };
  auto High = [&](Cond C) { return level(C) == V.Level ? C.high() : C; };
  const Cond WhenLow = Low(If).select(Low(Then), Low(Else));
  const Cond Result = node(V, WhenLow, High(If).select(High(Then), High(Else)));

  if (Cache.size() < Steps / 2 && Cache.size() < (1U << 20))
    Cache.assign(Cache.size() * 4, {});
  Cache[Hash & (Cache.size() - 1)] = {If, Then, Else, Result};
  return Result;
}

Cond Cond::select(Cond Then, Cond Else) const {
  if (isConstant())
    return N ? Then : Else;
  if (Then == *this)
    Then = always();
  if (Else == *this)
    Else = Cond();
  if (Then == Else)
    return Then;
  if (Then.isAlways() && !Else)
    return *this;
  return top().Owner->select(*this, Then, Else);
}

Cond Cond::barring(Surprise Kinds) const {
  if (isConstant())
    return *this;
  Diagram &Owner = *top().Owner;
  if (auto Old = Owner.Barred.find({N, Kinds}); Old != Owner.Barred.end())
    return Old->second;
  const Cond Result =
      top().Otherwise & Kinds
          ? (top().Expected ? high() : low()).barring(Kinds)
          : Owner.node(top(), low().barring(Kinds), high().barring(Kinds));
  return Owner.Barred[{N, Kinds}] = Result;
}

Cond Cond::forSome(llvm::function_ref<bool(const Variable &)> Chosen) const {
  llvm::DenseMap<const Node *, Cond> Done;
  auto Visit = [&](auto &Self, Cond C) -> Cond {
    if (C.isConstant())
      return C;
    if (auto Old = Done.find(C.N); Old != Done.end())
      return Old->second;
    const Cond Low = Self(Self, C.low()), High = Self(Self, C.high());
    const Cond Result =
        Chosen(C.top()) ? Low | High : C.top().Owner->node(C.top(), Low, High);
    return Done[C.N] = Result;
  };
  return Visit(Visit, *this);
}

// Coudert and Madre's "restrict".
Cond Cond::given(Cond Care) const {
  llvm::DenseMap<std::pair<const Node *, const Node *>, Cond> Done;
  auto Visit = [&](auto &Self, Cond C, Cond In) -> Cond {
    if (C.isConstant() || In.isConstant())
      return C;
    if (auto Old = Done.find({C.N, In.N}); Old != Done.end())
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
    return Done[{C.N, In.N}] = Result;
  };
  return Visit(Visit, *this, Care);
}

// The generalised cofactor.
Cond Projection::project(Cond C, Cond In) {
  if (C.isConstant() || In.isConstant())
    return C;
  if (auto Old = Done.find({C.node(), In.node()}); Old != Done.end())
    return Old->second;
  const Variable &V = (level(In) > level(C) ? In : C).top();
  if (++V.Owner->Steps > V.Owner->MaxSteps)
    return {};
  auto Low = [&](Cond Of) { return level(Of) == V.Level ? Of.low() : Of; };
  auto High = [&](Cond Of) { return level(Of) == V.Level ? Of.high() : Of; };
  const Cond Result = !Low(In)    ? project(High(C), High(In))
                      : !High(In) ? project(Low(C), Low(In))
                                  : V.Owner->node(V, project(Low(C), Low(In)),
                                                  project(High(C), High(In)));
  return Done[{C.node(), In.node()}] = Result;
}

bool Cond::dependsOn(llvm::function_ref<bool(const Variable &)> Chosen) const {
  llvm::SmallPtrSet<const Node *, 32> Seen;
  llvm::SmallVector<Cond, 16> Work{*this};
  while (!Work.empty()) {
    const Cond C = Work.pop_back_val();
    if (C.isConstant() || !Seen.insert(C.N).second)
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
  if (auto Old = Fixed.find(C.node()); Old != Fixed.end())
    return Old->second;
  const std::optional<bool> Outcome = get(C.top());
  const Cond Result =
      Outcome ? fix(*Outcome ? C.high() : C.low())
              : C.top().Owner->node(C.top(), fix(C.low()), fix(C.high()));
  return Fixed[C.node()] = Result;
}

bool Choices::takes(Cond C) const {
  while (!C.isConstant())
    C = outcome(C.top()) ? C.high() : C.low();
  return C.isAlways();
}

std::vector<const Variable *> Choices::departures(Cond C) const {
  // A surprise weighs more than any number of other departures.
  constexpr uint64_t Impossible = uint64_t{1} << 60;
  auto Weight = [](const Variable &V) -> uint64_t {
    return V.Otherwise == Unlikely ? 1ULL << 40 : V.Otherwise ? 1U << 20 : 1;
  };
  llvm::DenseMap<const Cond::Node *, uint64_t> Costs;
  auto Next = [&](Cond At, bool Departs) {
    return outcome(At.top()) != Departs ? At.high() : At.low();
  };
  auto Cost = [&](auto &Self, Cond At) -> uint64_t {
    if (At.isConstant())
      return At ? 0 : Impossible;
    if (auto Old = Costs.find(At.node()); Old != Costs.end())
      return Old->second;
    uint64_t Best = Self(Self, Next(At, false));
    if (Best > Weight(At.top()))
      Best = std::min(Best, Self(Self, Next(At, true)) + Weight(At.top()));
    return Costs[At.node()] = Best;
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
