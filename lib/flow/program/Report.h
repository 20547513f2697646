// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the analysis of one function leaves behind.

#ifndef CUDALEAK_FLOW_PROGRAM_REPORT_H
#define CUDALEAK_FLOW_PROGRAM_REPORT_H

#include "flow/exec/Execution.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace cudaleak::flow {

/// A defect, and what still has to hold for it to be reported.
struct Candidate {
  enum class Proviso {
    None,
    /// Some function stores a measurement in the variable or field Key.
    IfMeasured,
    /// No function saves the value of a switch there.
    UnlessSaved,
    /// Some function does.
    IfSaved,
    /// Only this function and constructors touch the fields in Links.
    UnlessLinksUsed,
    /// No function takes a handle of the family Key in order to release
    /// another reference to it.
    UnlessRecovered,
  };

  Defect Fault;
  Proviso Needs = Proviso::None;
  uint64_t Key = 0;
  /// The acquisition that it is about, of which only one defect is reported.
  Place Acquisition;
  llvm::SmallVector<const Field *, 2> Links;
  /// The private flags that have to be set for it to happen.
  llvm::SmallVector<const Field *, 1> SetFlags;
  /// It matters only if the process goes on after the failure that causes it.
  bool NeedsSurvival = false;
};

/// A handle that a function leaves in a field or a thread's variable.
struct Holding {
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  llvm::SmallVector<const Field *, 1> Fields;
  const Global *ThreadLocal = nullptr;
  /// The field is the handle, not an array or container of them.
  bool IsDirect = false;
  /// The field is reached from `this`, or else from the first parameter.
  bool IsInSubject = false;
};

/// A new handle in a field of the caller's, whose old content is just dropped.
struct Refill {
  const Field *Part = nullptr;
  const Family *Of = nullptr;
  const Trace *Origin = nullptr;
  /// The function tests the field, and fills it even if it is not null.
  bool IsTested = false;
};

/// A release of what the caller keeps in a field.
struct FieldRelease {
  uint64_t Field = 0;
  /// Null for `free` and `delete`.
  const Family *Of = nullptr;
  const Trace *At = nullptr;
  bool IsDirect = false;
};

/// How a function treats a field or global variable.
enum Treatment : uint16_t {
  Fills = 1,      ///< Leaves a handle in it.
  Releases = 2,   ///< Releases what is in it, or hands that on.
  Lends = 4,      ///< Gives it to code that is not visible.
  Frees = 8,      ///< Gives it to `free` or `delete`.
  Exposes = 16,   ///< Returns what is in it.
  Assigns = 32,   ///< Stores one of its parameters in it.
  Saves = 64,     ///< Stores the value of a switch in it.
  Measures = 128, ///< Stores an amount of memory in it.
  Shares = 256,   ///< Lets other code keep what is in it, and keeps that too.
  Renews = 512,   ///< Releases what is in it, and fills it again.
};

struct Report {
  const Function *Of = nullptr;
  /// Null if the function is too complex to summarise.
  std::unique_ptr<Summary> Result;
  /// Some or all of its paths were not followed.
  bool GaveUp = false;
  std::deque<Trace> Traces;

  std::deque<Candidate> Candidates;
  std::vector<Fate> Fates;
  /// The callees' defects after which this function goes on, and those after
  /// which it ends the process.
  llvm::SmallPtrSet<const Defect *, 2> Survives, Absorbs;

  std::vector<Holding> Holdings;
  std::vector<Refill> Refills;
  std::vector<FieldRelease> FieldReleases;
  /// By the identity of a field, a global or, for `this` as a whole, a record.
  llvm::DenseMap<uint64_t, uint16_t> Treatments;
  /// The counted families of which it releases more than it takes.
  llvm::SmallVector<uint64_t, 1> Recovers;
  /// It releases or undoes something of its caller's.
  bool CleansUp = false;
  /// Where it resets the device.
  const Trace *Reset = nullptr;

  /// The first call that needs a context which the function does not provide.
  const Trace *LacksContext = nullptr;
  /// Where it makes a context current for calls of its own.
  Place ContextGuard;
  bool MakesContext = false;
  std::vector<const Function *> ThreadEntries;

  bool treats(uint64_t Id, uint16_t AnyOf) const {
    return (Treatments.lookup(Id) & AnyOf) != 0;
  }
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_REPORT_H
