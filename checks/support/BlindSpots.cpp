// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Compares the calls that a function holds with those that were executed.

#include "checks/support/BlindSpots.h"
#include "checks/support/Inspection.h"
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

std::vector<BlindSpot> missedCalls(const Execution &Run, CallGraph &Calls) {
  const Function &F = Run.F;
  std::set<BlindSpot> Found;
  for (auto [R, I] : llvm::enumerate(F.Code)) {
    const Place At{F.Parent, I.site()};
    const bool IsOpaque =
        I.is<op::Call>() && llvm::is_contained(Run.OpaqueCalls, At);
    if (At && (IsOpaque || (!Run.Reached[R] && !Run.IsPruned)) &&
        !At.callee().empty() && changesLifetimes(F, I, Calls))
      Found.insert({callAt(At), IsOpaque ? BlindSpot::Kind::Unsummarised
                                         : BlindSpot::Kind::Unreachable});
  }
  // A macro may hold one call twice.
  for (size_t R = 0; R < F.Code.size() && !Found.empty(); ++R)
    if (const Place At{F.Parent, F.Code[R].site()};
        At && Run.Reached[R] && !At.callee().empty())
      Found.erase({callAt(At), BlindSpot::Kind::Unreachable});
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
