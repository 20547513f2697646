// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges a function that puts a new handle in a field of its caller's object,
/// and drops what was there.

#include "flow/ownership/UnitJudge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

/// Reports a field that is filled again, if the code shows that it holds a
/// handle by then.
void UnitJudge::judgeRefill(const Refill &Again, const Report &Filler) {
  const Field &Part = *Again.Part;
  // The fields that it releases before it fills them.
  llvm::SmallVector<uint64_t> Renewed;
  for (auto [Id, How] : Filler.Treatments)
    if (How & Renews)
      Renewed.push_back(Id);
  if (Renewed.empty() && !Again.IsTested && !Filler.Of->is(Function::HasThis))
    return;

  const std::vector<const Report *> Users = treatersOf(Part);
  auto Empties = [&](const Report *R) {
    return R->treats(Part.Id, Releases) && !R->treats(Part.Id, Fills) &&
           !R->Of->is(Function::Destructor);
  };
  const Unit &In = *Filler.Of->Parent;
  const bool IsBuiltFull =
      Filler.Of->is(Function::HasThis) && llvm::none_of(Users, Empties) &&
      llvm::all_of(recordOf(*Filler.Of).Methods,
                   [&](uint32_t Method) {
                     if (!In.Functions[Method].is(Function::Constructor))
                       return true;
                     const Report *R = Whole.report(In, Method);
                     return R && R->treats(Part.Id, Fills);
                   }) &&
      Filler.Of->is(Function::Public);
  const Holding *First = nullptr;
  for (const Report *R : Users) {
    const bool FillsBoth = llvm::any_of(Renewed, [&](uint64_t Id) {
      return R->treats(Id, Fills) && !R->treats(Id, Renews);
    });
    const bool AlwaysRunsFirst =
        IsBuiltFull && R->Of->is(Function::Constructor);
    if (!Again.IsTested && !FillsBoth && !AlwaysRunsFirst)
      continue;
    for (const Holding &H : R->Holdings)
      if (!First && R != &Filler && H.IsDirect && H.Of->Id == Again.Of->Id &&
          H.Fields.back()->Id == Part.Id)
        First = &H;
  }
  // A field that nothing releases is not owned, or is reported for that.
  if (!First || llvm::none_of(Users, [&](const Report *R) {
        return R->treats(Part.Id, Releases);
      }))
    return;
  const Place At = reportedAt(*Again.Origin);
  Defect D = makeDefect(Defect::Kind::MemberOverwritten, At, Filler.Of->Name,
                        Part.Name, Again.Of);
  addStep(D, Step::Kind::Fills, reportedAt(*First->Origin));
  addAcquisition(D, *Again.Origin);
  Found.push_back({.Fault = std::move(D), .Acquisition = At});
}

} // namespace cudaleak::flow
