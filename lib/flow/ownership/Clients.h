// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Plays an object's life as a client would: it is made, opened, maybe closed,
/// and destroyed.
///
/// The clients are rows of summaries. They find a release that is there, and is
/// never reached.

#ifndef CUDALEAK_FLOW_OWNERSHIP_CLIENTS_H
#define CUDALEAK_FLOW_OWNERSHIP_CLIENTS_H

#include "flow/ownership/Custody.h"

namespace cudaleak::flow {

/// A handle that is still live when a client has ended.
struct Remnant {
  const Holding *Of = nullptr;
  /// The closer that the client calls, if any, and then the last function.
  const Function *Closer = nullptr, *Last = nullptr;
  /// The paths of the client that lose it. Unless they succeed, the opener
  /// fails half way.
  std::shared_ptr<const Execution> Run;
  Cond When;
  bool NeedsFailure = false;
  /// The last function is the opener again.
  bool IsOverwritten = false;
};

/// \param Custodies One for each holding of \p Opener.
std::vector<Remnant> playClients(const Accesses &, const Conduct &Opener,
                                 llvm::ArrayRef<Custody> Custodies);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_CLIENTS_H
