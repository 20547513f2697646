// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a program that has the checks built in tells them of itself.

#ifndef CUDALEAK_TOOL_TIDY_MODULE_HOST_H
#define CUDALEAK_TOOL_TIDY_MODULE_HOST_H

namespace cudaleak::tidy {

/// clangd takes a remark for a note, and drops one that follows no warning.
inline bool HostDropsRemarks = false;

} // namespace cudaleak::tidy

#endif // CUDALEAK_TOOL_TIDY_MODULE_HOST_H
