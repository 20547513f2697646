// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Stores units.

#include "ir/Unit.h"
#include "support/Archive.h"

namespace cudaleak::ir {

void Unit::adoptChildren() {
  for (Function &F : Functions)
    F.Parent = this;
  for (Global &G : Globals)
    G.Parent = this;
  for (Field &F : Fields)
    F.Parent = this;
}

/// A parameter that is a scalar is first stored in a variable.
static bool reads(const Function &F, Reg Param) {
  Reg Variable = Param;
  for (const Instr &I : F.Code) {
    if (const auto Store = I.get<op::Store>();
        Store && Variable == Param && Store->Value == Param &&
        F.Code[Store->Address].is<op::Local>())
      Variable = Store->Address;
    else if (llvm::is_contained(I.operands(), Variable))
      return true;
  }
  return llvm::any_of(F.Args,
                      [&](const Argument &A) { return A.Value == Variable; });
}

bool Function::readsAnyOf(uint32_t Chosen) const {
  for (auto [R, I] : llvm::enumerate(Code))
    if (const auto Param = I.get<op::Param>(); Param && Param->Number < 32 &&
                                               (Chosen >> Param->Number & 1) &&
                                               reads(*this, R))
      return true;
  return false;
}

std::string serialize(const Unit &U) { return encode(U); }

std::shared_ptr<const Unit> deserialize(llvm::StringRef Bytes) {
  std::optional<Unit> Read = decode<Unit>(Bytes);
  if (!Read)
    return nullptr;
  auto U = std::make_shared<Unit>(std::move(*Read));
  U->adoptChildren();
  return U;
}

} // namespace cudaleak::ir
