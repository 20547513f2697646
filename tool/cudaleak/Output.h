// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Keeps `-o` from replacing a user's file, as when the report's name is
/// forgotten in `-o *.cu`.

#ifndef CUDALEAK_TOOL_OUTPUT_H
#define CUDALEAK_TOOL_OUTPUT_H

#include "llvm/Support/Error.h"
#include <set>

namespace cudaleak::tool {

/// Fails if \p Path is an existing file that holds code, a program or a
/// project's settings, or is one of the real paths \p Inputs.
llvm::Error checkOutput(llvm::StringRef Path,
                        const std::set<std::string> &Inputs = {});

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_OUTPUT_H
