// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The registry of checks, which every front end shares.

#ifndef CUDALEAK_CHECKS_CHECKS_H
#define CUDALEAK_CHECKS_CHECKS_H

#include "flow/exec/Facts.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace cudaleak::checks {

/// Words some kinds of defect. The steps that lead to one become its notes.
class Check {
public:
  struct Wording {
    std::string Message;
    /// What to do about it. It is shown as a last note if there is no fix.
    std::string Advice;
  };

  virtual ~Check() = default;

  /// With its prefix: `cudaleak-leak-on-error`.
  virtual llvm::StringRef name() const = 0;

  /// This check's findings among \p Facts.
  std::vector<Finding> run(const flow::Facts &Facts) const;

private:
  /// Nothing if the defect is another check's.
  virtual std::optional<Wording> word(const flow::Defect &) const = 0;
};

llvm::ArrayRef<const Check *> allChecks();

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_CHECKS_H
