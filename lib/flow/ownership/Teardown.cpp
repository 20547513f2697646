// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Recognises destructors and free functions that can be relied on.

#include "flow/ownership/Teardown.h"

namespace cudaleak::flow {

/// The function that frees a struct, or that releases the most of its fields
/// and fills none. Ex) void freeLayer(Layer *L) { cudaFree(L->Weights);
/// free(L); }
static const Function *freeFunction(const Accesses &Index, const Record &Owner,
                                    const Unit &In) {
  llvm::SmallVector<std::pair<int64_t, const Function *>> Candidates;
  // The struct may be reached in any way, if all its users are visible.
  for (const Field &Part : In.Fields)
    if (!Owner.IsExternal && recordOf(Part).Id == Owner.Id)
      for (const Conduct *R : Index.local(Part.Id))
        if (R->CleansUp && R->treats(Part.Id, Releases) && !R->fillsAny())
          Candidates.emplace_back(0, R->Of);

  std::vector<const Unit *> Units = Index.calls().sharers(Owner, In);
  Units.insert(Units.begin(), &Index.unit());
  for (const Unit *Each : Units) {
    for (const Function &F : Each->Functions) {
      if (!F.is(Function::HasBody) || F.is(Function::HasThis) ||
          recordOf(F).Id != Owner.Id)
        continue;
      const Conduct &R = Index.conduct(F);
      const auto Released =
          llvm::count_if(Each->Fields, [&](const Field &Part) {
            return recordOf(Part).Id == Owner.Id && R.treats(Part.Id, Releases);
          });
      if (((R.CleansUp && Released > 0) || R.treats(Owner.Id, Frees)) &&
          !R.GaveUp && !R.treats(Owner.Id, Lends | Shares) && !R.fillsAny())
        Candidates.emplace_back(Released, &F);
    }
  }
  return Candidates.empty()
             ? nullptr
             : llvm::max_element(Candidates, llvm::less_first())->second;
}

/// A method, other than a constructor, whose body is in no unit. Null if there
/// is none.
static const Function *missingMethod(const Accesses &Index, const Record &Owner,
                                     const Unit &In) {
  for (const uint32_t Method : Owner.Methods)
    if (const Function &F = In.Functions[Method];
        !F.is(Function::Constructor) && !Index.calls().definition(F))
      return &F;
  return nullptr;
}

/// Why a destructor may release \p Part although it is not seen to.
static std::optional<Reason>
doubtAbout(const Conduct *Destructor, const Record &Owner, const Field &Part) {
  if (!Destructor)
    return Reason::MethodWithoutBody;
  if (Destructor->GaveUp)
    return Reason::ComplexTeardown;
  if (Destructor->treats(Part.Id, Releases))
    return Reason::FieldMayBeReleased;
  if (Destructor->treats(Part.Id, Lends | Shares))
    return Reason::FieldEscapes;
  if (Destructor->treats(Owner.Id, Releases | Lends | Shares))
    return Reason::ObjectEscapes;
  return std::nullopt;
}

Teardown teardownOf(const Accesses &Index, const Field &Part, const Holding &H,
                    const Function &Acquirer) {
  if (recordOf(Part).IsImmortal ||
      (H.IsInSubject && recordOf(Acquirer).IsImmortal))
    return {nullptr, Reason::Immortal};
  llvm::SmallVector<std::pair<const Record *, const Unit *>, 2> Owners{
      {&recordOf(Part), Part.Parent}};
  if (H.IsInSubject && Acquirer.Record != 0)
    Owners.emplace_back(&recordOf(Acquirer), Acquirer.Parent);
  // No code outside the class or the file can release it.
  const bool IsHidden = !Part.IsPublic || !recordOf(Part).IsExternal;

  const Function *Missing = nullptr;
  for (auto [Owner, In] : Owners) {
    Missing = Missing ? Missing : missingMethod(Index, *Owner, *In);
    const bool AnswersForField = IsHidden || Owner == &recordOf(Part);
    if (Owner->Destructor != 0) {
      const Conduct *Destructor = Index.conduct(*In, Owner->Destructor);
      const Function *Shown =
          Destructor ? Destructor->Of : &In->Functions[Owner->Destructor];
      if (const std::optional<Reason> Doubt =
              doubtAbout(Destructor, *Owner, Part))
        return {Shown, Doubt};
      if ((Destructor->CleansUp && AnswersForField) || (!Missing && IsHidden))
        return {Shown};
      return IsHidden ? Teardown{Missing, Reason::MethodWithoutBody}
                      : Teardown{Shown, Reason::PublicField};
    }
    if (const Function *Free = freeFunction(Index, *Owner, *In);
        Free && AnswersForField && (!Missing || !Free->is(Function::HasThis)))
      return {Free};
  }
  if (!IsHidden || !H.IsInSubject || !Acquirer.is(Function::HasThis))
    return {nullptr, Reason::NoTeardown};
  return Missing ? Teardown{Missing, Reason::MethodWithoutBody} : Teardown{};
}

} // namespace cudaleak::flow
