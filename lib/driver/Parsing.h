// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns compile commands into units: from the cache, or by parsing.

#ifndef CUDALEAK_DRIVER_PARSING_H
#define CUDALEAK_DRIVER_PARSING_H

#include "driver/Session.h"
#include "ir/Unit.h"
#include "model/Model.h"

namespace cudaleak::driver {

/// A symbol that the analysis of a unit may look up.
struct Need {
  Hash Symbol = 0;
  /// The identifier that a file must hold to define it or add to it.
  std::string Name;
  bool IsShared = false, IsInterface = false;
};

struct Lowered {
  /// A blob in the cache; 0 if there is no unit.
  Hash Unit = 0;
  /// The unit, only if the cache could not take it.
  std::string Bytes;
  Hash Source = 0;
  std::vector<Hash> Defined, Shared;
  std::vector<Need> Needed;
  /// The identifiers by which others call what it defines.
  std::vector<std::string> DefinedNames;
  /// The real paths of the project's files that it read. Sorted.
  std::vector<std::string> Read;
  /// Why there is no unit, or why functions are missing from it.
  std::string Failure;

  /// Null if there is no unit, or the cache has lost it.
  std::shared_ptr<const ir::Unit> load(const Cache &) const;
};

/// One result for each untranslated command.
llvm::Expected<std::vector<Lowered>> lowerAll(Session &, const model::Model &,
                                              llvm::ArrayRef<CompileCommand>);

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_PARSING_H
