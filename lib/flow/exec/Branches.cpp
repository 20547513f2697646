// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks back for the branch that guards a call.

#include "flow/exec/Branches.h"

namespace cudaleak::flow {

static constexpr size_t MaxGuardDistance = 24;

const Decision *
Branches::guardOf(Cond Where, llvm::function_ref<bool(const Decision &)> Accept,
                  size_t Time) const {
  const auto End = llvm::partition_point(
      All, [&](const Decision &D) { return D.Time <= Time; });
  for (const Decision &D : llvm::reverse(
           all().take_front(End - All.begin()).take_back(MaxGuardDistance))) {
    const Cond Side = Where.meets(D.Taken) ? D.Taken : ~D.Taken;
    if (Where.implies(Side) && Where.implies(D.Reached) && Accept(D))
      return &D;
  }
  return nullptr;
}

Guard Branches::flagGuarding(Cond Where) const {
  auto IsFlag = [](const Decision &D) { return D.IsFlag; };
  if (llvm::none_of(all().take_back(MaxGuardDistance), IsFlag))
    return {};
  const Decision *D = guardOf(Where, IsFlag);
  return D ? Guard{D->At, D->TestsTruth,
                   D->TestsTruth && !Where.meets(D->Taken)}
           : Guard{};
}

} // namespace cudaleak::flow
