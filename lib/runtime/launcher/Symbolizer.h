// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns a site's addresses into functions and source lines.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_SYMBOLIZER_H
#define CUDALEAK_RUNTIME_LAUNCHER_SYMBOLIZER_H

#include "runtime/launcher/Ledgers.h"
#include "support/Finding.h"

namespace cudaleak::launcher {

/// One level of a stack. A frame has several if calls were inlined into it.
struct Place {
  Frame Code;
  std::string Function;
  /// Its file is empty without debug information.
  Location Source;

  /// It has a source line, and that is not in a system or toolkit header, or in
  /// Python.
  bool isUsers() const;
  /// `file:line:column`, or failing that `module+offset`.
  std::string describe() const;
};

/// Innermost first.
using Stack = std::vector<Place>;

/// Where the user would say that a call of \p Callee is.
Place blame(const Stack &S, llvm::StringRef Callee);

class Symbolizer {
public:
  Symbolizer();
  ~Symbolizer();

  /// Leaves out what called `main`.
  Stack stackOf(const Tally &S);
  Place blame(const Tally &S) { return launcher::blame(stackOf(S), S.Callee); }

  /// The optimiser may have merged calls or turned them into jumps here.
  bool isOptimized(const Frame &F);

private:
  struct State;
  std::unique_ptr<State> Own;
};

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_SYMBOLIZER_H
