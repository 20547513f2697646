// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives up on the handles that someone else may hold.

#ifndef CUDALEAK_FLOW_EXEC_ESCAPES_H
#define CUDALEAK_FLOW_EXEC_ESCAPES_H

#include "flow/exec/Ledger.h"
#include "flow/symbolic/Memory.h"

namespace cudaleak::flow {

/// Calls \p Visit on each handle or object that \p T is, or is computed from.
void forEachReference(const Term *T,
                      llvm::function_ref<void(const Term *)> Visit);

/// Gives up on the handles that a value is or leads to. For those of the
/// caller's, it records an effect.
void escape(Ledger &, const Memory &, const Value &, EscapeMode, Cond When,
            Cause);

/// Carries out and records an Effect::EscapeElements.
void escapeElements(Ledger &, const Memory &, const Effect &);

/// Gives up on the array that \p Element was read from, if it is not known
/// which element that is. Ex) cudaFree(Buffers[slotOf(Key)]);
void escapeArrayOf(Ledger &, const Memory &, const Term *Element, Cond When,
                   const Trace *At);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_ESCAPES_H
