// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Compares the calls that a function holds with those that were executed.

#include "checks/support/BlindSpots.h"
#include "checks/support/Inspection.h"
#include "llvm/ADT/Sequence.h"
#include <map>

namespace cudaleak::checks {

static SourceCall callAt(Place At) {
  return {At.location(), At.site().LastLine, At.callee().str()};
}

/// Whether the user wrote \p I, and it acquires or releases, or its callee
/// does.
static bool changesLifetimes(const Function &F, const Instr &I,
                             CallGraph &Calls) {
  const auto Call = I.get<op::Call>();
  if (!Call)
    return I.is<op::Acquire, op::Release, op::Activate, op::Undo>();
  const Function *Callee =
      Call->has(CallImplicit) ? nullptr : F.functionAt(Call->Callee);
  const Function *Body = Callee ? Calls.definition(*Callee) : nullptr;
  return Body && Calls.involvement(*Body) == Involvement::Lifetimes;
}

/// The last call or test that some path reaches on the way to an instruction.
static SourceCall obstacleTo(const Execution &Run, Reg Unreached) {
  llvm::SmallDenseSet<Label> Leading;
  bool Leads = true;
  for (const Reg R : llvm::reverse(llvm::seq(Unreached))) {
    const Instr &I = Run.F.Code[R];
    if (const auto Target = I.get<op::Target>(); Target && Leads)
      Leading.insert(Target->Name);
    else if (const auto Goto = I.get<op::Goto>())
      Leads = Leading.contains(Goto->To);
    else if (const auto Branch = I.get<op::Branch>())
      Leads = Leading.contains(Branch->Then) || Leading.contains(Branch->Else);
    else if (I.is<op::Return, op::Throw, op::Exit>())
      Leads = false;
    if (Leads && Run.Reached[R] && I.is<op::Call, op::Branch>() && I.site()) {
      SourceCall Result = callAt({Run.F.Parent, I.site()});
      Result.Callee = I.is<op::Call>() ? Result.Callee : "";
      return Result;
    }
  }
  return {};
}

std::vector<BlindSpot> missedCalls(const Execution &Run, CallGraph &Calls) {
  const Function &F = Run.F;
  std::set<BlindSpot> Found;
  for (auto [R, I] : llvm::enumerate(F.Code)) {
    const Place At{F.Parent, I.site()};
    const bool IsOpaque =
        I.is<op::Call>() && llvm::is_contained(Run.OpaqueCalls, At);
    if (At && (IsOpaque || (!Run.Reached[R] && !Run.IsPruned)) &&
        !At.callee().empty() && changesLifetimes(F, I, Calls))
      Found.insert(IsOpaque
                       ? BlindSpot{callAt(At), BlindSpot::Kind::Unsummarised}
                       : BlindSpot{callAt(At), BlindSpot::Kind::Unreachable, "",
                                   obstacleTo(Run, R)});
  }
  // A macro may hold one call twice.
  for (size_t R = 0; R < F.Code.size() && !Found.empty(); ++R)
    if (const Place At{F.Parent, F.Code[R].site()};
        At && Run.Reached[R] && !At.callee().empty())
      std::erase_if(Found, [&](const BlindSpot &Spot) {
        return Spot.What == BlindSpot::Kind::Unreachable &&
               Spot.Call.Where.Line == At.site().Line &&
               Spot.Call == callAt(At);
      });
  return {Found.begin(), Found.end()};
}

std::vector<BlindSpot> blindSpots(const Accesses &Index) {
  const Unit &U = Index.unit();
  // A call in a template is missed only if every instantiation misses it.
  std::map<Location, std::vector<BlindSpot>> ByFunction;
  for (const Conduct *Each : Index.conducts(U)) {
    const std::vector<BlindSpot> &Own = inspectionOf(*Each).Missed;
    if (auto [Known, IsNew] =
            ByFunction.try_emplace(placeOf(*Each->Of).location(), Own);
        !IsNew && Each->Of->is(Function::Reported))
      llvm::erase_if(Known->second, [&](const BlindSpot &Spot) {
        return !llvm::binary_search(Own, Spot);
      });
  }
  std::set<BlindSpot> All;
  for (const auto &[Where, Spots] : ByFunction)
    All.insert(Spots.begin(), Spots.end());
  for (const Function &F : U.Functions)
    for (const auto &[At, Callee, Operand] : F.WithoutRow)
      if (F.is(Function::Reported) &&
          !Index.calls().definition(U.Functions[Callee]))
        All.insert({callAt({&U, At}), BlindSpot::Kind::NoRow, Operand});
  return {All.begin(), All.end()};
}

} // namespace cudaleak::checks
