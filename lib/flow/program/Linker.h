// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// How the analysis reaches the other units of a program.

#ifndef CUDALEAK_FLOW_PROGRAM_LINKER_H
#define CUDALEAK_FLOW_PROGRAM_LINKER_H

#include "ir/Unit.h"

namespace cudaleak::flow {

/// Finds the other units of a program. Called from several threads. The units
/// that it returns must outlive the analyzer.
class Linker {
public:
  virtual ~Linker() = default;

  /// The unit whose definition a call in \p From reaches. Null if there is
  /// none, or if it cannot be told which.
  virtual const ir::Unit *definer(const ir::Unit &From,
                                  llvm::StringRef Symbol) = 0;

  /// The units that list \p Symbol as shared and may be in one program with
  /// \p From, in an order that does not depend on scheduling.
  virtual std::vector<const ir::Unit *> sharers(const ir::Unit &From,
                                                llvm::StringRef Symbol) = 0;

  /// All the units of the program that \p From is in. Empty if they are not
  /// known, or if it is in a library, whose callers may be anywhere.
  virtual std::vector<const ir::Unit *> program(const ir::Unit &From) = 0;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_LINKER_H
