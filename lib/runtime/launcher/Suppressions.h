// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Suppression files, in the format of LeakSanitizer's.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_SUPPRESSIONS_H
#define CUDALEAK_RUNTIME_LAUNCHER_SUPPRESSIONS_H

#include "runtime/launcher/Findings.h"
#include "llvm/Support/Regex.h"

namespace cudaleak::launcher {

class Suppressions {
public:
  /// An error names the file and the line.
  static llvm::Expected<Suppressions> read(llvm::ArrayRef<std::string> Files);

  bool matches(const RuntimeFinding &F) const;

private:
  struct Rule {
    llvm::StringRef Kind;
    llvm::Regex Pattern;
  };

  std::vector<Rule> Rules;
};

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_SUPPRESSIONS_H
