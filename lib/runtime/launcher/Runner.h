// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs a program under the checker: once as it is, and again for each call
/// that is to fail.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_RUNNER_H
#define CUDALEAK_RUNTIME_LAUNCHER_RUNNER_H

#include "runtime/launcher/Ledgers.h"
#include <chrono>
#include <csignal>

namespace cudaleak::launcher {

struct Run {
  std::vector<Ledger> Ledgers;
  /// As a shell gives it: 128 plus the number of a fatal signal.
  int Status = 0;
  bool TimedOut = false;
  /// Why it was not observed in full, apart from what the ledgers say.
  std::vector<std::string> Problems;

  /// All the reasons, each once.
  std::vector<std::string> problems() const;
};

/// The call to fail.
struct Fault {
  const Tally *Where;
  /// Counts from 1.
  uint64_t Occurrence;
};

/// Whether the driver is installed and has a device.
bool hasGPU();

/// While one exists, signals for this process are held back. They are passed on
/// to the program, or end the trials.
class Runner {
public:
  struct Options {
    /// The path of `cudaleak`, beside whose folder the checker is.
    std::string Launcher;
    /// Zero to use the real ones.
    unsigned SimulatedDevices = 0;
    /// Standard output is kept for a report, so the program's goes to
    /// standard error.
    bool ReserveOutput = false;
    unsigned Jobs = 1;
    /// For each trial. Zero derives it from the time that the normal run took.
    std::chrono::seconds TimeLimit{0};
  };

  static llvm::Expected<std::unique_ptr<Runner>>
  prepare(llvm::ArrayRef<std::string> Command, Options How);
  ~Runner();

  /// With this process's input and output. \p RecordCalls adds the sites of all
  /// calls that could fail.
  llvm::Expected<Run> runNormally(bool RecordCalls);

  /// Runs silently and in parallel, and gives each result to \p Done with the
  /// index of its fault, in no particular order.
  llvm::Error runTrials(llvm::ArrayRef<Fault> Faults,
                        llvm::function_ref<void(size_t, const Run &)> Done);

private:
  using Clock = std::chrono::steady_clock;

  struct Child {
    pid_t Pid;
    std::string Ledgers;
    size_t Index;
    Clock::time_point Deadline;
    bool TimedOut = false;
  };

  Runner(llvm::ArrayRef<std::string> Command, Options How);
  llvm::Error setUpEnvironment();
  llvm::Expected<Child> spawn(const std::string &Fail, bool IsTrial);
  /// Gives the next signal, or zero at \p Deadline.
  int await(Clock::time_point Deadline, siginfo_t *Info = nullptr);
  void awaitOrphans();
  Run collect(const Child &Ended, int WaitStatus);

  std::vector<std::string> Command;
  Options How;
  std::string Folder;
  std::map<std::string, std::string> Environment;
  sigset_t Held, OldMask;
  unsigned Runs = 0;
  bool WasInterrupted = false;
};

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_RUNNER_H
