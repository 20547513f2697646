// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Starts and ends LLVM's profiler.

#include "support/TimeTrace.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace cudaleak {

/// Shorter scopes count only towards the totals.
static constexpr unsigned MinMicroseconds = 100;

static std::string TraceFolder;

Error TimeTrace::enable(StringRef Folder) {
  if (const std::error_code Code = sys::fs::create_directories(Folder))
    return createFileError(Folder, Code);
  TraceFolder = Folder;
  return Error::success();
}

TimeTrace::TimeTrace(StringRef Name) : Name(Name) {
  if (TraceFolder.empty())
    return;
  // A worker starts with a copy of its parent's.
  timeTraceProfilerCleanup();
  timeTraceProfilerInitialize(MinMicroseconds, Name);
}

TimeTrace::~TimeTrace() {
  if (TraceFolder.empty())
    return;
  SmallString<128> Path;
  sys::fs::createUniquePath(TraceFolder + "/" + Name + "-%%%%%%%%.json", Path,
                            /*MakeAbsolute=*/false);
  if (Error Failure = timeTraceProfilerWrite(Path, ""))
    WithColor::defaultWarningHandler(std::move(Failure));
  timeTraceProfilerCleanup();
}

} // namespace cudaleak
