// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Asks the conditions of drafts, and weighs those about one leak against each
/// other.

#include "checks/support/Sifter.h"
#include "flow/ownership/Custody.h"
#include "ir/Symbols.h"

namespace cudaleak::checks {

Sifter::Sifter(const Accesses &Index)
    : Index(Index), Callers(Index.program(), Index.unit()) {
  for (const Function &F : Index.unit().Functions)
    if (F.Signature != 0)
      Signatures[F.Name].insert(F.Signature);
}

void Sifter::drop(const Draft &D, std::optional<Reason> Why) {
  if (Why && !D.Result.Acquisition.empty())
    Verdicts[D.Result.Acquisition].Dropped = Why;
}

/// Whether the other unit that holds an acquisition blames it on its class.
bool Sifter::isBlamedOnOwner(Place Acquisition) {
  if (!Acquisition || Acquisition.In == &Index.unit())
    return false;
  const Accesses &Theirs =
      Others.try_emplace(Acquisition.In, Index.program(), *Acquisition.In)
          .first->second;
  return llvm::any_of(Theirs.conducts(Theirs.unit()), [&](const Conduct *R) {
    return llvm::any_of(R->Holdings, [&](const Holding &H) {
      return reportedAt(*H.Origin) == Acquisition && H.NumInner == 0 &&
             custodyOf(Theirs, H, *R).isFault();
    });
  });
}

bool Sifter::conditionsHold(const Draft &D) {
  assert(!D.Result.Message.empty() && "the check has not called say()");
  for (const auto &[Holds, Otherwise] : D.Conditions)
    if (!Holds(Index))
      return drop(D, Otherwise), false;
  return true;
}

void Sifter::addFromPaths(llvm::ArrayRef<Draft> All, const Function &F) {
  llvm::SmallVector<const Trace *> ErrorLosses;
  for (const Draft &D : All)
    if (D.ErrorLoss)
      ErrorLosses.push_back(D.ErrorLoss);
  for (const Draft &D : All) {
    if (isBlamedOnOwner(D.Blamed.first)) {
      drop(D, Reason::StaysInCallee);
      continue;
    }
    if (!conditionsHold(D))
      continue;
    if (D.ErrorLoss && !Callers.processGoesOn(D.ErrorLoss, F, ErrorLosses)) {
      drop(D, Reason::CallersEndProcess);
      continue;
    }
    Draft &Kept = Standing.emplace_back(D);
    if (D.Conditions.empty())
      Kept.restsOn(F);
    else
      Kept.restsOnClassOf(F);
    Kept.Result.Known.Signature = F.Signature;
    for (const uint64_t Other : Signatures[F.Name])
      if (Other != F.Signature)
        Kept.Result.Known.Overloads.push_back(Other);
  }
}

void Sifter::add(std::deque<Draft> All,
                 llvm::function_ref<void(Draft &)> Ground) {
  for (Draft &D : All)
    if (conditionsHold(D) && !(D.Blamed.second == Blame::OuterForgets &&
                               isBlamedOnOwner(D.Blamed.first)))
      Ground(Standing.emplace_back(std::move(D)));
}

/// The files and records that a finding rests on. Sorted.
std::vector<uint64_t> Sifter::groundsOf(const Draft &D) const {
  CallGraph &Calls = Index.calls();
  std::vector<uint64_t> All;
  auto AddFunction = [&](const Function &F) {
    if (const Function *Body = Calls.definition(F))
      llvm::append_range(All, Calls.reachedFiles(*Body));
  };
  auto AddRecord = [&](const Record &R, const Unit &In) {
    All.push_back(R.Id);
    for (const uint32_t Member :
         {R.Destructor, R.Destroy, R.CopyConstructor, R.CopyAssignment,
          R.MoveConstructor, R.MoveAssignment})
      AddFunction(In.Functions[Member]);
    for (const uint32_t Method : R.Methods)
      AddFunction(In.Functions[Method]);
  };

  for (const Function *F : D.Functions)
    AddFunction(*F);
  for (auto [R, In] : D.Records)
    AddRecord(*R, *In);
  for (const Unit *In : D.Units) {
    All.push_back(groundOf(In->File));
    for (const Conduct *Each : Index.conducts(*In))
      AddFunction(*Each->Of);
  }
  for (const Field *Part : D.Fields) {
    AddRecord(recordOf(*Part), *Part->Parent);
    // A function that only passes the field on may be its teardown, once its
    // callee releases it.
    std::vector<const Unit *> Units = Calls.sharers(*Part);
    Units.push_back(Part->Parent);
    for (const Unit *In : Units)
      llvm::for_each(llvm::make_pointee_range(Index.mentioners(Part->Id, *In)),
                     AddFunction);
  }
  if (D.ErrorLoss)
    for (const Unit *Caller : Calls.program(Index.unit()))
      All.push_back(groundOf(Caller->File));
  llvm::sort(All);
  All.erase(llvm::unique(All), All.end());
  return All;
}

std::vector<Finding> Sifter::finish() {
  std::map<Location, const Draft *> Best;
  for (const Draft &D : Standing)
    if (const auto [At, How] = D.Blamed; At)
      if (const Draft *&Known = Best[At.location()];
          !Known || How < Known->Blamed.second)
        Known = &D;

  std::map<std::tuple<Location, llvm::StringRef, llvm::StringRef, Blame>,
           size_t>
      Twins;
  std::vector<std::pair<Finding, llvm::StringRef>> Kept;
  for (const Draft &D : Standing) {
    const auto [At, How] = D.Blamed;
    const Draft &Shown = At && Best[At.location()]->Blamed.second != How
                             ? *Best[At.location()]
                             : D;
    if (!D.Result.Acquisition.empty())
      Verdicts[D.Result.Acquisition].Findings.emplace(Shown.Result.Where,
                                                      Shown.Result.Check);
    if (&Shown != &D)
      continue;
    Finding New = D.Result;
    New.Known.Grounds = groundsOf(D);
    const auto [Twin, IsNew] = Twins.try_emplace(
        {D.Result.Where, D.Result.Check, D.Result.Subject, How}, Kept.size());
    if (IsNew) {
      Kept.emplace_back(std::move(New), D.Advice);
      continue;
    }
    Finding &First = Kept[Twin->second].first;
    First.Known.merge(New.Known);
    // A fix has to suit every instantiation and every path.
    if (First.Fix != New.Fix)
      First.Fix.clear();
  }

  std::vector<Finding> Result;
  for (auto &[Each, Advice] : Kept) {
    if (Each.Fix.empty())
      Each.Notes.push_back({Each.Where, Advice.str()});
    Result.push_back(std::move(Each));
  }
  return Result;
}

const Sifter::Verdict *
Sifter::verdictOn(const std::vector<SourceCall> &Calls) const {
  const auto Found = Verdicts.find(Calls);
  return Found == Verdicts.end() ? nullptr : &Found->second;
}

} // namespace cudaleak::checks
