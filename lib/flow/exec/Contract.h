// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reduces summaries to what a model's row would say, for a call whose target
/// is not known.

#ifndef CUDALEAK_FLOW_EXEC_CONTRACT_H
#define CUDALEAK_FLOW_EXEC_CONTRACT_H

#include "flow/exec/Summary.h"

namespace cudaleak::flow {

struct Contract {
  /// The handle that the function hands out, and of which it keeps no copy.
  const Summary::Handover *Gives = nullptr;
  /// Those of other kinds that it hands out instead, on some paths.
  llvm::SmallVector<const Summary::Handover *, 0> OrGives;
  /// The parameter that it is written through. Nothing if it is the result.
  std::optional<unsigned> Through;
  /// For such a parameter, whether the result says if it was.
  bool CanFail = false;

  /// The release of a parameter.
  const Effect *Takes = nullptr;
};

Contract contractOf(const Function &, const Summary &);
/// That on which all the implementations agree. Empty if there are none, or
/// they do not.
Contract contractOf(Callees &, const Unit &From, const Interface &);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_EXEC_CONTRACT_H
