// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the defects that show in the execution of one function.

#ifndef CUDALEAK_FLOW_PROGRAM_JUDGE_H
#define CUDALEAK_FLOW_PROGRAM_JUDGE_H

#include "flow/program/Explain.h"
#include "flow/program/Report.h"

namespace cudaleak::flow {

/// What a function's own text says about the others in its unit.
class Surroundings {
public:
  virtual ~Surroundings() = default;
  /// Whether a function that belongs with \p F undoes a scope of this family
  /// that it did not open.
  virtual bool siblingUndoes(const Function &F, const Family &) = 0;
  /// Whether `main` returns what \p F does.
  virtual bool givesExitCode(const Function &F) = 0;
};

class Judge {
public:
  Judge(Execution &Run, Surroundings &Around, Report &Out);

  /// Fills the report, and marks in the execution what callers need not hear.
  void judgeAll();

private:
  // Misuses.cpp
  void judgeMisuses();
  void judgeNullOnly(const Misuse &);
  void judgeAudits();
  // Leaks.cpp
  void judgeHandle(Resource &);
  void judgeRegrowth(Resource &);
  void fixLeak(Defect &, const Resource &, Cond Lost);
  void judgeCalleesLosses();
  void judgeCycles();
  // Activations.cpp
  void judgeScope(Resource &);
  void judgeSwitch(const Family &);
  void judgeDestructorSwitch(const Family &, Cond Away);
  void noteContextUse();
  // Exceptions.cpp
  void judgeHandler(const Handler &);
  Cond successExits();
  void judgeCleanupThrows();
  // Treatments.cpp
  void noteTreatments();
  void noteHolding(const Resource &);
  // Refills.cpp
  void noteRefill(const Resource &, Cond Left);
  bool isKept(const Term *Old) const;
  // Judge.cpp
  void noteFate(const Resource &);

  Candidate &add(Defect::Kind, Place At, llvm::StringRef Subject,
                 const Family *);
  void noteSetFlags(Candidate &, Cond Bad);
  Choices clearestPath(Cond Bad) const;
  /// Explains one of the paths \p Bad, and if they all hold a failure leaves it
  /// to the callers to say whether the process outlives it.
  Choices explainExit(Candidate &, Cond Bad);
  /// How far the loss of a handle or an activation on the paths \p Lost
  /// reaches.
  /// \p Releases are the calls that other paths make.
  Extent
  extentOf(Cond Lost, Cond Acquired,
           llvm::ArrayRef<std::pair<Cond, const Trace *>> Releases,
           llvm::ArrayRef<std::pair<Cond, const Trace *>> Overwrites = {});
  /// The paths on which a toolkit call other than set-up follows effect number
  /// \p Time, up to effect number \p End.
  Cond workAfter(size_t Time, size_t End = SIZE_MAX) const;
  /// `this`, or else the first parameter.
  const Term *subject();
  /// The part of \p C that reaches an end at which a leak matters.
  Cond atEnd(Cond C) const;
  /// \p C where nothing fails and the function does not report an error.
  Cond succeeding(Cond C) const { return Run.withoutFailure(C - Errors); }

  Execution &Run;
  Ledger &Book;
  const Function &F;
  Surroundings &Around;
  Report &Out;
  /// The paths that report an error, and all that leave the function.
  Cond Errors, Ends;
  llvm::DenseMap<const Term *, Cond> Held;
};

/// The defect for a misuse other than Misuse::NullOnly, if it stands.
std::optional<Candidate> judgeMisuse(const Misuse &, Execution &,
                                     llvm::StringRef Scope);

/// The defect for a resource that a flag keeps from its release.
Candidate invertedFlag(const Resource &, llvm::StringRef Scope);

/// The identity of the field or global that \p T lies in or came from, or 0.
uint64_t holderId(const Ledger &, const Term *T);

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_JUDGE_H
