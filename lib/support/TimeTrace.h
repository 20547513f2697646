// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes what `llvm::TimeTraceScope` records, from any process or thread.

#ifndef CUDALEAK_SUPPORT_TIMETRACE_H
#define CUDALEAK_SUPPORT_TIMETRACE_H

#include "llvm/Support/Error.h"
#include "llvm/Support/TimeProfiler.h"

namespace cudaleak {

/// Records the scopes of this thread for as long as it exists, and then writes
/// them to a file of their own. Does nothing unless enable() has been called.
class TimeTrace {
public:
  /// Makes the folder for the files. To be called before any thread or worker
  /// is started.
  static llvm::Error enable(llvm::StringRef Folder);

  /// \param Name The start of the file's name.
  explicit TimeTrace(llvm::StringRef Name);
  TimeTrace(const TimeTrace &) = delete;
  ~TimeTrace();

private:
  llvm::StringRef Name;
};

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_TIMETRACE_H
