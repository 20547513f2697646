// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Why the analysis gives up on a handle.

#ifndef CUDALEAK_IR_REASON_H
#define CUDALEAK_IR_REASON_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>

namespace cudaleak::ir {

enum class Reason : uint8_t {
#define CUDALEAK_REASON(Name, Text, Hint) Name,
#include "ir/Reasons.def"
};

/// Ends the sentence "it is given up here, because ...".
llvm::StringRef describe(Reason);

/// What would let the analysis go on. See Reasons.def for what is to be filled
/// in. Empty if nothing would.
llvm::StringRef hintFor(Reason);

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_REASON_H
