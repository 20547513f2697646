// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The effects that concern scopes and switches.

#include "runtime/preload/Contexts.h"
#include "runtime/preload/Observation.h"
#include <algorithm>

namespace cudaleak::runtime {

using ledger::Kind;

namespace {

/// A switch's value, from when the program saves it until it next sets it.
struct SavedValue {
  const ResourceEntry *What;
  uint64_t Value;
};

} // namespace

/// One for each of the device, the context and the capture mode.
static constinit thread_local std::array<SavedValue, 3> SavedValues{};

static SavedValue &savedValueOf(const ResourceEntry *What) {
  auto *Found = std::ranges::find(SavedValues, What, &SavedValue::What);
  if (Found == SavedValues.end())
    Found = std::ranges::find(SavedValues, nullptr, &SavedValue::What);
  return Found == SavedValues.end() ? SavedValues.back() : *Found;
}

static bool isContextStack(const ResourceEntry *What) {
  return What->Name == "context-stack";
}

static auto findActivation(std::vector<Item *> &Open, const ResourceEntry *What,
                           uint64_t Value) {
  return std::ranges::find_if(
      Open, [&](Item *I) { return I->What == What && I->Value == Value; });
}

bool Observation::isCleanup() {
  return std::ranges::any_of(Callee.Clauses, [&](const ClauseEntry &E) {
    if (E.Does != ClauseEntry::Switch)
      return E.Does == ClauseEntry::Release || E.Does == ClauseEntry::Undo ||
             E.Does == ClauseEntry::Reset;
    std::scoped_lock Guard(tracker().Lock);
    std::vector<Item *> &Open = tracker().activations();
    return findActivation(Open, E.Resources.front(), C.read(E.On)) !=
           Open.end();
  });
}

void Observation::activate(const ClauseEntry &E) {
  const ResourceEntry *What = E.Resources.front();
  Item New{What, &site(Kind::Open, What)};
  if (E.On.Where != OperandEntry::None)
    New.Context = currentContext();
  Tracker &T = tracker();
  std::scoped_lock Guard(T.Lock);
  // Any thread may undo an activation that has a key.
  for (unsigned I = 0; I < C.count(E.On); ++I) {
    New.Value = C.read(E.On, I);
    T.insert(T.open(New));
  }
  if (E.On.Where != OperandEntry::None)
    return;
  if (isContextStack(What)) {
    // A context that is left as it was created is reported as a leak.
    const ClauseEntry &First = Callee.Clauses.front();
    New.IsQuiet = First.Does == ClauseEntry::Acquire;
    New.Value = New.IsQuiet ? C.read(First.On) : C.word(0);
  }
  T.activations().push_back(T.open(New));
}

/// Lower for an opening call that was made from nearer to the closing one.
static std::pair<ptrdiff_t, ptrdiff_t> distance(const SiteRecord &Opening,
                                                const SiteRecord &Closing) {
  return {
      -ptrdiff_t{sharedDepth(Opening, Closing)},
      std::abs(std::ssize(framesOf(Opening)) - std::ssize(framesOf(Closing)))};
}

/// When a callee forgets its pop, the caller's pop closes the callee's push,
/// and the caller's push is the one that stays. To blame the callee instead, a
/// pop is paired with the push whose stack is most like its own.
void Observation::undoInnermost(const ResourceEntry *What) {
  constexpr unsigned MaxCandidates = 8;
  SiteRecord &Closing = site(Kind::Release);
  std::scoped_lock Guard(tracker().Lock);
  std::vector<Item *> &Open = tracker().activations();
  auto Best = Open.rend();
  unsigned Seen = 0;
  for (auto It = Open.rbegin(); It != Open.rend() && Seen < MaxCandidates;
       ++It) {
    if ((*It)->What != What)
      continue;
    if (Seen++ == 0 || ((*It)->Value == (*Best)->Value &&
                        distance(*(*It)->Origin, Closing) <
                            distance(*(*Best)->Origin, Closing)))
      Best = It;
  }
  if (Best == Open.rend())
    return;
  tracker().close(*Best, Closing);
  Open.erase(std::next(Best).base());
}

/// Destroying a context takes one entry off the stack. If it is there twice,
/// the one that creating it made is taken, and a push stays open.
void Observation::leaveDestroyedContext(const ResourceEntry *What) {
  SiteRecord &Closing = site(Kind::Release);
  std::scoped_lock Guard(tracker().Lock);
  std::vector<Item *> &Open = tracker().activations();
  if (auto It = findActivation(Open, What, C.word(0)); It != Open.end()) {
    tracker().close(*It, Closing, /*IsSwept=*/true);
    Open.erase(It);
  }
}

void Observation::undo(const ClauseEntry &E) {
  if (Callee.Clauses.front().Does == ClauseEntry::Release)
    return leaveDestroyedContext(E.Resources.front());
  if (E.On.Where == OperandEntry::None)
    return undoInnermost(E.Resources.front());
  SiteRecord &Closing = site(Kind::Release);
  std::scoped_lock Guard(tracker().Lock);
  for (unsigned I = 0; I < C.count(E.On); ++I)
    if (Item *Open = tracker().extract(C.read(E.On, I), E.Resources))
      tracker().close(Open, Closing);
}

void Observation::flip(const ClauseEntry &E) {
  const ResourceEntry *What = E.Resources.front();
  SavedValue &Saved = savedValueOf(What);
  if (E.Does == ClauseEntry::Save) {
    Saved = {What, C.read(E.On)};
    return;
  }

  bool IsContext = What->Name == "current-context";
  if (IsContext && !SwitchValue)
    undoInnermost(findFunction("cuCtxPopCurrent_v2")->Clauses[0].Resources[0]);
  SiteRecord &Origin = site(Kind::Switched, What);
  Tracker &T = tracker();
  std::scoped_lock Guard(T.Lock);
  std::vector<Item *> &Open = T.activations();
  bool WasSaved = Saved.What == What;
  auto Restored = findActivation(Open, What, SwitchValue);
  bool IsRestoring =
      Restored != Open.end() || (WasSaved && Saved.Value == SwitchValue);
  if (IsContext && T.account())
    T.account()->SetContext = {What, &Origin, IsRestoring ? 0 : SwitchValue};

  if (Restored != Open.end()) {
    Saved = {};
    Open.erase(std::remove_if(Restored, Open.end(),
                              [&](Item *I) {
                                bool IsUndone = I->What == What;
                                if (IsUndone)
                                  T.close(I, Origin);
                                return IsUndone;
                              }),
               Open.end());
  } else if (WasSaved && !IsRestoring) {
    if (findActivation(Open, What, Saved.Value) == Open.end())
      Open.push_back(T.open({What, &Origin, Saved.Value}));
    Saved = {};
  }
}

} // namespace cudaleak::runtime
