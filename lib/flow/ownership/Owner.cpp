// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds destroyers and closers, in the units that may hold them.

#include "flow/ownership/Owner.h"
#include "flow/ownership/Accesses.h"

namespace cudaleak::flow {

/// How many calls may lie between an entry of a table and the function that
/// fills a slot.
static constexpr unsigned MaxCallsToOpener = 3;

/// Whether the text of a function says that it may free an object.
static bool mayFree(const Function &F, const Record &Of) {
  return F.is(Function::HasBody) && !F.is(Function::HasThis) &&
         (recordOf(F).Id == Of.Id || llvm::any_of(F.Code, [&](const Instr &I) {
            const auto Free = I.get<op::Free>();
            return Free && F.Parent->Records[Free->Record].Id == Of.Id;
          }));
}

Owner ownerOf(const Accesses &Index, const Record &Of, const Unit &In) {
  Owner Result{&Of, &In};
  llvm::SetVector<const Conduct *> Members;
  for (const uint32_t Method : llvm::concat<const uint32_t>(
           Of.Methods, llvm::ArrayRef(Of.Destructor))) {
    if (const Conduct *Own = Index.conduct(In, Method))
      Members.insert(Own);
    else if (Method != 0 &&
             !In.Functions[Method].is(Function::Constructor | Function::Const))
      Result.Missing = &In.Functions[Method];
  }
  if (Of.Destructor != 0) {
    const Conduct *Own = Index.conduct(In, Of.Destructor);
    Result.Destructor = Own ? Own->Of : &In.Functions[Of.Destructor];
  }
  if (const Conduct *Destroy =
          Index.conduct(In, Of.Destructor ? Of.Destructor : Of.Destroy))
    Result.Destroyers.push_back(Destroy);

  std::vector<const Unit *> Units = Index.calls().sharers(Of, In);
  llvm::append_values(Units, &In, &Index.unit());
  for (const Unit *Each :
       llvm::SetVector<const Unit *>(llvm::from_range, Units)) {
    if (Of.Destructor != 0 && Each != &Index.unit())
      continue;
    llvm::SetVector<const Conduct *> Candidates(llvm::from_range,
                                                Index.conducts(*Each));
    for (const Function &F : Each->Functions)
      if (Of.Destructor == 0 && mayFree(F, Of))
        Candidates.insert(&Index.conduct(F));
    for (const Conduct *Own : Candidates) {
      const bool Ends = Own->does(Destroys, Of.Id);
      if (Ends || Own->findIn(Empties | Undoes | Clears, Of))
        Members.insert(Own);
      if (Ends && Result.Destructor == nullptr && Of.Destroy == 0 &&
          !Own->findIn(Fills, Of))
        Result.Destroyers.push_back(Own);
    }
  }
  Result.Members.assign(Members.begin(), Members.end());
  return Result;
}

std::vector<const Conduct *> tableSiblings(const Accesses &Index,
                                           const Function &Opener) {
  const Unit &U = *Opener.Parent;
  if (U.Entries.empty())
    return {};
  llvm::SmallSetVector<const Function *, 8> Openers;
  Openers.insert(&Opener);
  for (size_t First = 0, Depth = 0; Depth < MaxCallsToOpener; ++Depth)
    for (const size_t End = Openers.size(); First < End; ++First)
      Openers.insert_range(Index.calls().users(*Openers[First]));
  llvm::SmallDenseSet<uint64_t> Tables;
  for (const Entry &Each : U.Entries)
    if (!Each.IsMethod && Openers.contains(&U.Functions[Each.Function]))
      Tables.insert(Each.Table);
  std::vector<const Conduct *> Result;
  for (const Entry &Each : U.Entries)
    if (Tables.contains(Each.Table) &&
        !Openers.contains(&U.Functions[Each.Function]))
      if (const Conduct *Own = Index.conduct(U, Each.Function))
        Result.push_back(Own);
  return Result;
}

bool isImmortal(const Record &Of, llvm::ArrayRef<const Unit *> Units,
                bool CleansUp) {
  Lifespan All = Of.Objects;
  for (const Unit *In : Units) {
    for (const Record &Same : In->Records) {
      if (Same.Id != Of.Id)
        continue;
      All.HasLasting |= Same.Objects.HasLasting;
      All.HasOther |= Same.Objects.HasOther;
      All.IsDestructible |= Same.Objects.IsDestructible;
    }
  }
  // A destructor that releases something is meant to run, unless nobody else
  // can make an object.
  const bool OthersMayMakeOne = All.HasOther || (Of.IsExternal && CleansUp);
  return !All.IsDestructible ||
         (All.HasLasting && !(All.IsConstructible && OthersMayMakeOne));
}

} // namespace cudaleak::flow
