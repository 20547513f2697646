// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// From what the user named to the compile commands of a run.

#ifndef CUDALEAK_PROJECT_INPUTS_H
#define CUDALEAK_PROJECT_INPUTS_H

#include "project/Session.h"

namespace cudaleak::project {

struct Inputs {
  /// Untranslated. All that the project has, since any may define a callee.
  std::vector<CompileCommand> Commands;
  /// Indices of those whose findings are asked for. Sorted.
  std::vector<size_t> Wanted;
  /// Commands for headers. Each is used only if no wanted file includes it.
  std::vector<CompileCommand> Headers;
  /// Empty if there is none.
  std::string Database;
};

llvm::Expected<Inputs> findInputs(Session &);

/// The CMake or Meson target that a command builds for, or else nothing.
std::string targetOf(const CompileCommand &);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_INPUTS_H
