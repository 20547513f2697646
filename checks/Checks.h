// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The registry of checks, which every front end shares. Each source file of
/// this folder, apart from Checks.cpp, is one check.

#ifndef CUDALEAK_CHECKS_CHECKS_H
#define CUDALEAK_CHECKS_CHECKS_H

#include "checks/support/Analyzer.h"

namespace cudaleak::checks {

llvm::ArrayRef<const Check *> allChecks();

/// With their prefix, in the same order.
llvm::ArrayRef<llvm::StringRef> checkNames();

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_CHECKS_H
