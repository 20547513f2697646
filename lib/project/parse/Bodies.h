// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Which function bodies the analysis can do without.

#ifndef CUDALEAK_PROJECT_PARSE_BODIES_H
#define CUDALEAK_PROJECT_PARSE_BODIES_H

#include "lower/Catalog.h"
#include "llvm/ADT/DenseMap.h"

namespace cudaleak::project {

/// A kernel, or a function that is `__device__` and not `__host__`.
bool isDeviceOnly(const clang::Decl &);

/// Answers for the declarations of one translation unit.
class Bodies {
public:
  /// Without a territory, it takes that of the unit's source file.
  Bodies() = default;
  explicit Bodies(const Territory &Own) : Own(&Own) {}

  bool isProjects(const clang::Decl &D) {
    return provenance(D) == lower::Provenance::Project;
  }
  bool isDependency(const clang::Decl &D) {
    return provenance(D) == lower::Provenance::Dependency;
  }

  /// Whether a body need not be parsed. The standard library's templates are
  /// needed, since they instantiate the project's destructors and lambdas.
  bool canSkip(const clang::Decl &);

  bool isInToolkit(const clang::Decl &D) {
    return provenance(D) == lower::Provenance::Toolkit;
  }

  /// Whether a specialisation is a library's, and none of its arguments is
  /// anyone else's, so that its body leads to no code that is analysed.
  bool canLeaveUninstantiated(const clang::FunctionDecl &);

private:
  lower::Provenance provenance(const clang::Decl &);
  bool involvesProject(const clang::Decl &);
  bool involvesProject(const clang::TemplateArgument &);

  const Territory *Own = nullptr;
  Territory OfSource;
  std::optional<lower::Catalog> Libraries;
  llvm::DenseMap<const clang::Decl *, bool> Involved;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PARSE_BODIES_H
