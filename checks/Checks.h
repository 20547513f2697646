// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The registry of checks, which every front end shares.

#ifndef CUDALEAK_CHECKS_CHECKS_H
#define CUDALEAK_CHECKS_CHECKS_H

#include "flow/Facts.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cudaleak::checks {

/// Words one kind of defect, with its notes and its fix.
class Check {
public:
  virtual ~Check() = default;

  /// With its prefix: `cudaleak-leak-on-error`.
  virtual llvm::StringRef name() const = 0;

  /// This check's findings among \p Facts.
  std::vector<report::Finding> run(const flow::Facts &Facts) const;
};

llvm::ArrayRef<const Check *> allChecks();

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_CHECKS_H
