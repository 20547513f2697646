// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Which function bodies the analysis can do without.

#ifndef CUDALEAK_PROJECT_BODIES_H
#define CUDALEAK_PROJECT_BODIES_H

#include "flow/lower/Catalog.h"
#include "llvm/ADT/DenseMap.h"

namespace cudaleak::project {

/// A kernel, or a function that is `__device__` and not `__host__`.
bool isDeviceOnly(const clang::Decl &);

/// Answers for the declarations of one translation unit.
class Bodies {
public:
  /// Without a territory, it takes that of the unit's source file.
  Bodies() = default;
  explicit Bodies(const flow::Territory &Own) : Own(&Own) {}

  bool isProjects(const clang::Decl &D) {
    return provenance(D) == flow::Provenance::Project;
  }
  bool isDependency(const clang::Decl &D) {
    return provenance(D) == flow::Provenance::Dependency;
  }

  /// Whether a body need not be parsed. The standard library's templates are
  /// needed, since they instantiate the project's destructors and lambdas.
  bool canSkip(const clang::Decl &);

  bool isInToolkit(const clang::Decl &D) {
    return provenance(D) == flow::Provenance::Toolkit;
  }

  /// Whether a specialisation is a library's, and none of its arguments is
  /// anyone else's, so that its body leads to no code that is analysed.
  bool canLeaveUninstantiated(const clang::FunctionDecl &);

private:
  flow::Provenance provenance(const clang::Decl &);
  bool involvesProject(const clang::Decl &);
  bool involvesProject(const clang::TemplateArgument &);

  const flow::Territory *Own = nullptr;
  flow::Territory OfSource;
  std::optional<flow::Catalog> Libraries;
  llvm::DenseMap<const clang::Decl *, bool> Involved;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_BODIES_H
