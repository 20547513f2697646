// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Ledgers as plain data, read back from the files of checked processes.

#ifndef CUDALEAK_RUNTIME_LAUNCHER_LEDGERS_H
#define CUDALEAK_RUNTIME_LAUNCHER_LEDGERS_H

#include "runtime/Ledger.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <memory>
#include <vector>

namespace cudaleak::launcher {

using runtime::ledger::Kind;

struct Frame {
  std::string Module;
  uint64_t Address = 0;

  auto operator<=>(const Frame &) const = default;
};

/// See ledger::SiteRecord.
struct Tally {
  Kind Is = Kind::Held;
  uint64_t Hash = 0, Total = 0, Live = 0, Bytes = 0, Swept = 0, SweptBytes = 0;
  unsigned ReleaseDepth = 0, SweepDepth = 0;
  std::string Callee, Noun;
  std::vector<Frame> Frames;
  std::shared_ptr<const Tally> Acquired, Released;
};

struct Ledger {
  runtime::ledger::Header Head{};
  /// In the order in which they were first reached.
  std::map<runtime::ledger::Ref, std::shared_ptr<const Tally>> Sites;
  std::vector<std::string> Problems;

  /// Null if no call was made to fail.
  const Tally *failed() const;
  /// Null unless calls were recorded and the process ended through `exit`.
  const Tally *exit() const;
};

llvm::Expected<Ledger> parseLedger(llvm::StringRef Bytes);

/// Reads one ledger, or all those in a folder. An error names the file.
llvm::Expected<std::vector<Ledger>> readLedgers(llvm::StringRef Path);

/// Adds up the sites that have the same hash, across processes.
std::vector<Tally> mergeSites(llvm::ArrayRef<Ledger> Ledgers);

} // namespace cudaleak::launcher

#endif // CUDALEAK_RUNTIME_LAUNCHER_LEDGERS_H
