// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The ledger: the file in which a checked process keeps its accounts, and the
/// environment through which it is told what to do.
///
/// The process maps the file and updates it in place, so it is complete however
/// the process ends. It holds one record for each distinct call stack, not for
/// each call, and everything that is needed to symbolise it elsewhere.

#ifndef CUDALEAK_RUNTIME_LEDGER_H
#define CUDALEAK_RUNTIME_LEDGER_H

#include <cstdint>

namespace cudaleak::runtime::env {

/// The folder in which each process creates its ledger.
constexpr char Ledgers[] = "CUDALEAK_LEDGERS";
/// The number of devices to simulate. Unset, calls reach the real libraries.
constexpr char Simulate[] = "CUDALEAK_SIMULATE";
/// `HASH:N` fails the Nth call from the site with that hash. With any value,
/// every call that could be failed is recorded.
constexpr char Fail[] = "CUDALEAK_FAIL";
/// The `cudaleak` that per-test checks ask for source lines.
constexpr char Command[] = "CUDALEAK_COMMAND";

} // namespace cudaleak::runtime::env

namespace cudaleak::runtime::ledger {

constexpr uint64_t Magic = 0x6b61656c61647563; // "cudaleak"
constexpr uint32_t Version = 1;
constexpr char Extension[] = ".ledger";
constexpr unsigned MaxDevices = 16;

/// A record's distance from the start of the file. Zero means none, and a
/// record refers only to earlier ones.
using Ref = uint32_t;

struct Header {
  uint64_t Magic;
  uint32_t Version, Pid;
  /// Where the last complete record ends.
  uint64_t Size;
  uint64_t SkippedKernels;
  int32_t ExitStatus;
  /// The site of the call that was made to fail.
  Ref Failed;
  uint8_t IsSimulated;
  /// The file could not grow, so records are missing.
  uint8_t IsTruncated;
  /// The program did more than clean up after the call that was made to fail.
  uint8_t WorkedAfterFailure;
  uint8_t Unused[5];
};

enum class Kind : uint32_t {
  // A string and its terminator follow the Record.
  Text,
  Problem, ///< Why the process could not be observed in full.
  // The Record starts a SiteRecord.
  Held,     ///< Acquires handles.
  Open,     ///< Activates a scope.
  Switched, ///< Moves a switch away from a value that was saved.
  Release,
  DoubleRelease,
  Mismatch,
  Call, ///< A call that could be made to fail.
  Exit,
};

struct Record {
  Kind Is;
  /// With what follows it; a multiple of eight.
  uint32_t Size;
};

struct Frame {
  /// A return address, as an address in the module's file.
  uint64_t Address;
  Ref Module;
  uint32_t Unused;
};

/// Its frames follow it, innermost first.
struct SiteRecord {
  Record Head;
  /// The same in every run of the same binaries.
  uint64_t Hash;
  /// How often the site was reached.
  uint64_t Total;
  /// What is still held or open.
  uint64_t Live, Bytes;
  /// What only a reset or the end of its context released.
  uint64_t Swept, SweptBytes;
  /// How many outer frames its stack shares with that of the last call which
  /// released, and which swept, what it acquired.
  uint32_t ReleaseDepth, SweepDepth;
  Ref Callee, Noun;
  /// For a faulty release: the sites that acquired and first released it.
  Ref Acquired, Released;
};

} // namespace cudaleak::runtime::ledger

#endif // CUDALEAK_RUNTIME_LEDGER_H
