// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The files that a user leaves out on purpose.

#ifndef CUDALEAK_PROJECT_CONFIG_EXCLUSIONS_H
#define CUDALEAK_PROJECT_CONFIG_EXCLUSIONS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/GlobPattern.h"

namespace cudaleak::project {

class Exclusions {
public:
  /// A glob is matched against a file's path from \p Base, and against those of
  /// its folders. `*` takes in slashes too. With no slash, it may match any one
  /// name in the path.
  llvm::Error add(llvm::StringRef Glob, llvm::StringRef Base);

  /// \param File A real path.
  bool contains(llvm::StringRef File) const;

private:
  struct Rule {
    /// What Pattern refers to.
    std::shared_ptr<const std::string> Text;
    llvm::GlobPattern Pattern;
    std::string Base;
    /// Whether it has no slash, and whether it starts with `*`.
    bool IsName, Floats;
  };

  std::vector<Rule> Rules;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CONFIG_EXCLUSIONS_H
