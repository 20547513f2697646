// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a run found, and how it is written out.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_FINDINGS_H
#define CUDALEAK_RUNTIME_LAUNCHER_FINDINGS_H

#include "runtime/launcher/Symbolizer.h"
#include "llvm/Support/JSON.h"

namespace cudaleak::launcher {

/// A call, and how the program came to make it.
struct Trace {
  /// What it has to do with the finding: "first released here".
  std::string Role;
  std::string Callee;
  Stack Calls;
};

struct RuntimeFinding {
  /// The name of the static check for the same fault.
  std::string Check;
  std::string Message, Noun;
  uint64_t Count = 0, Bytes = 0;
  Trace Where;
  std::vector<Trace> Related;
};

/// Words what \p S counts as live. \p Failed is the call that had to fail.
RuntimeFinding describe(const Tally &S, Symbolizer &Symbols,
                        const Tally *Failed = nullptr);

/// Leaks, open activations and faulty releases. A switch that was left in
/// another position is none, since that is often meant.
std::vector<RuntimeFinding> findingsOf(llvm::ArrayRef<Tally> Sites,
                                       Symbolizer &Symbols);

/// Largest first, then by count and by place.
void sortFindings(std::vector<RuntimeFinding> &Findings);

/// In Clang's form, with a note for each caller in the user's code.
void writeText(llvm::raw_ostream &OS, const RuntimeFinding &F,
               llvm::StringRef Indent = "");
llvm::json::Value toJSON(const RuntimeFinding &F);

/// "1 leak", "2 leaks".
std::string counted(uint64_t Count, llvm::StringRef Noun);

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_FINDINGS_H
