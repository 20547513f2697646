// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The words for each reason.

#include "ir/Reason.h"

namespace cudaleak::ir {

namespace {

struct Words {
  llvm::StringLiteral Text, Hint;
};

constexpr Words Table[] = {
#define CUDALEAK_REASON(Name, Text, Hint) {Text, Hint},
#include "ir/Reasons.def"
};

} // namespace

llvm::StringRef describe(Reason Why) {
  return Table[static_cast<size_t>(Why)].Text;
}

llvm::StringRef hintFor(Reason Why) {
  return Table[static_cast<size_t>(Why)].Hint;
}

} // namespace cudaleak::ir
