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
