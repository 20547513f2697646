// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns places and traces into notes.

#include "checks/support/Draft.h"

namespace cudaleak::checks {

/// Of a longer chain of wrappers, only the two ends are shown.
static constexpr size_t MaxCalls = 8;

static llvm::SmallVector<Place> placesOf(const Trace *T) {
  llvm::SmallVector<Place> Result;
  for (; T; T = T->Inner)
    if (T->At && (!T->IsImplicit || !T->At.callee().empty()))
      Result.push_back(T->At);
  if (Result.size() > MaxCalls)
    Result.erase(Result.begin() + MaxCalls / 2, Result.end() - MaxCalls / 2);
  return Result;
}

std::vector<SourceCall> callsOf(const Trace *T) {
  std::vector<SourceCall> Result;
  for (const Place &At : placesOf(T))
    Result.push_back({At.location(), At.site().LastLine, At.callee().str()});
  return Result;
}

Draft::Draft(llvm::StringRef Check, Place At, llvm::StringRef Scope,
             llvm::StringRef Subject, const Family *Of)
    : Result{.Where = At.location(),
             .Check = Check.str(),
             .Scope = Scope.str(),
             .Subject = Subject.str()},
      Of(Of) {
  for (Place In{At.In, At.site().InMacro}; In; In.Id = In.site().InMacro)
    Result.Known.InMacros.push_back(In.location());
}

void Draft::say(const llvm::Twine &Message, const llvm::Twine &WhatToDo) {
  Result.Message = Message.str();
  Advice = WhatToDo.str();
}

std::string Draft::resource() const {
  const std::string Noun = Of ? Of->Resource.Noun : "handle";
  return Result.Subject.empty() ? Noun : Noun + " " + quoted(Result.Subject);
}

std::string Draft::remedy() const {
  return quoted(Of ? Of->Resource.Release : "", "its release function");
}

bool Draft::isActivation() const {
  using enum model::Resource::Kind;
  return Of &&
         (Of->Resource.Lifetime == Scope || Of->Resource.Lifetime == Switch);
}

void Draft::note(Place At, const llvm::Twine &Message) {
  if (!At)
    return;
  if (Note New{At.location(), Message.str()};
      !llvm::is_contained(Result.Notes, New))
    Result.Notes.push_back(std::move(New));
}

void Draft::noteCalls(const Trace *T, Phrase Last) {
  const llvm::SmallVector<Place> Chain = placesOf(T);
  for (const Place &At : Chain)
    if (At.location() != Result.Where)
      note(At, &At == &Chain.back() ? Last(At) : through(At));
}

void Draft::noteAcquisition(const Trace &Origin) {
  Result.Acquisition = callsOf(&Origin);
  noteCalls(&Origin, isActivation() ? activatesIt : acquiresIt);
}

void Draft::noteFailingCall(const Trace &Call) {
  Result.Failure = callsOf(&Call);
  noteCalls(&Call, fails);
  // It is worth saying even at the place of the finding.
  if (const llvm::SmallVector<Place> Chain = placesOf(&Call); !Chain.empty())
    note(Chain.back(), fails(Chain.back()));
}

void Draft::offerFix(Place At, llvm::StringRef Text) {
  std::optional<Edit> Change = At.edit();
  if (!Change)
    return;
  if (const size_t Hole = Change->Text.find('%');
      !Text.empty() && Hole != std::string::npos)
    Change->Text.replace(Hole, 1, Text);
  Result.Fix = {std::move(*Change)};
}

void Draft::restsOnClassOf(const Function &F) {
  restsOn(F);
  if (F.Record != 0)
    restsOn(recordOf(F), *F.Parent);
}

} // namespace cudaleak::checks
