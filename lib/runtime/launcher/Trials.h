// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Compares a run in which a call failed with the normal run.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_TRIALS_H
#define CUDALEAK_RUNTIME_LAUNCHER_TRIALS_H

#include "runtime/launcher/Findings.h"
#include "runtime/launcher/Runner.h"

namespace cudaleak::launcher {

/// Fails a site's first call and its last, which finds what earlier passes of
/// a loop lose.
void addFaults(const Tally &Call, std::vector<Fault> &Faults);

struct Trial {
  enum { Survived, EndedProcess, NotReached, TimedOut } Outcome = NotReached;
  /// If it survived: the sites with more live than in the normal run. Their
  /// counts are that excess.
  std::vector<Tally> Excess;
  std::vector<std::string> Problems;
};

class Baseline {
public:
  /// \p Normal has to have recorded its calls.
  Baseline(const Run &Normal, Symbolizer &Symbols);

  llvm::ArrayRef<Tally> sites() const { return Sites; }
  /// One trial for each fault, in the same order.
  llvm::Expected<std::vector<Trial>> run(Runner &P,
                                         llvm::ArrayRef<Fault> Faults);

private:
  using Line = std::pair<Kind, std::string>;

  std::vector<Tally> sitesOfTrial(const Run &R) const;
  std::map<Line, uint64_t> liveByLine(llvm::ArrayRef<Tally> All);
  bool endedProcess(const Ledger &Failing, int RunStatus);
  Trial judge(const Run &Faulty);

  Symbolizer &Symbols;
  std::vector<Tally> Sites;
  std::map<uint64_t, const Tally *> ByHash;
  std::map<Line, uint64_t> ByLine;
  /// Whether a process that called CUDA ended other than through `exit`.
  bool EndsAbruptly = false;
};

struct FailEachResult {
  std::vector<RuntimeFinding> Findings;
  std::vector<std::string> Problems;
  size_t Sites = 0, Runs = 0, EndedProcess = 0, NotReached = 0;
};

/// Fails each call site of \p Normal in turn.
llvm::Expected<FailEachResult> failEach(Runner &P, const Run &Normal,
                                        Symbolizer &Symbols);

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_TRIALS_H
