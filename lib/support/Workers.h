// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Runs tasks in child processes, so that one that crashes, hangs or exhausts
/// memory costs that task alone.

#ifndef CUDALEAK_SUPPORT_WORKERS_H
#define CUDALEAK_SUPPORT_WORKERS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <csignal>
#include <string>

namespace cudaleak {

struct Limits {
  unsigned Workers = 1;
  /// For each task.
  std::chrono::seconds Time{300};
  uint64_t MemoryBytes = uint64_t(4) << 30;
};

struct Reply {
  enum class Ending { Finished, Crashed, OverLimit };

  Ending How = Ending::Finished;
  /// What the task returned, or else a phrase that says why it did not.
  std::string Bytes;
};

/// Tasks are numbered from 0, and start in that order as far as they are ready.
struct Tasks {
  size_t Count = 0;
  /// Called in a copy of the process as it was at some point of runInWorkers.
  /// One copy may run many tasks, and keep what it learns in between.
  llvm::function_ref<std::string(size_t)> Run;
  /// Called in this process, once for each task.
  llvm::function_ref<void(size_t, Reply)> Done;
  /// If set, may hold a task back until another one is done.
  llvm::function_ref<bool(size_t)> IsReady = nullptr;
  /// Each keeps all cores busy by itself, so they run one at a time.
  bool IsThreaded = false;
};

/// The process must have one thread. Fails if no worker can be started, or if
/// an interrupt is waiting.
llvm::Error runInWorkers(const Tasks &, const Limits &);

/// While one exists, an interrupt only makes runInWorkers fail. It takes effect
/// on destruction, after what was constructed later has cleaned up.
class DeferredInterrupts {
public:
  DeferredInterrupts();
  DeferredInterrupts(const DeferredInterrupts &) = delete;
  ~DeferredInterrupts();

private:
  sigset_t Previous;
};

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_WORKERS_H
