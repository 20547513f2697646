// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes terms and sets of paths as text, for those who work on the analysis.

#ifndef CUDALEAK_FLOW_SYMBOLIC_PRINT_H
#define CUDALEAK_FLOW_SYMBOLIC_PRINT_H

#include "flow/symbolic/Term.h"

namespace cudaleak::flow {

/// Names each unknown when it first comes up, so one printer is to be used for
/// all that belongs together.
class TermPrinter {
public:
  /// \p F names the parameters.
  explicit TermPrinter(const ir::Function &F) : F(F) {}

  /// An address is written as `&Layer->Weights`, and what was there on entry as
  /// `Layer->Weights`.
  std::string print(const Term *);
  /// As a formula over tests, such as `cudaMalloc#1 == 0 and Size >= 1`.
  std::string print(Cond);
  std::string print(const Value &);
  /// The variable or field at an address.
  std::string printCell(const Term *Address);

private:
  std::string print(const Variable &, bool Outcome);
  std::string name(const Term *, llvm::StringRef Stem);

  const ir::Function &F;
  llvm::DenseMap<const Term *, unsigned> Numbers;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_SYMBOLIC_PRINT_H
