// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The options that `check` and `why` share.

#ifndef CUDALEAK_TOOL_CUDALEAK_REQUESTOPTIONS_H
#define CUDALEAK_TOOL_CUDALEAK_REQUESTOPTIONS_H

#include "driver/Driver.h"
#include "tool/cudaleak/Command.h"

namespace cudaleak::tool {

Command &checkCommand();
Command &whyCommand();
llvm::cl::OptionCategory &inputOptions();

/// All but the paths. \p Flags are the arguments after `--`.
llvm::Expected<driver::Request> readRequest(llvm::ArrayRef<std::string> Flags);

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_CUDALEAK_REQUESTOPTIONS_H
