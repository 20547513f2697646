// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the defects that show only when a unit's functions are seen together.

#ifndef CUDALEAK_FLOW_OWNERSHIP_UNITJUDGE_H
#define CUDALEAK_FLOW_OWNERSHIP_UNITJUDGE_H

#include "flow/program/Program.h"

namespace cudaleak::flow {

class UnitJudge {
public:
  UnitJudge(Program &Whole, const Unit &U) : Whole(Whole), U(U) {}

  Facts judge();

private:
  // Grounds.cpp
  struct Grounds {
    Program &Whole;
    std::vector<uint64_t> All;

    void add(const Function &);
    void add(const Unit &);
    void add(const Record &, const Unit &In);
    void add(const Field &);
  };
  /// Calls \p Judge, and gives what it finds the grounds that \p List adds.
  void ground(llvm::function_ref<void()> Judge,
              llvm::function_ref<void(Grounds &)> List);

  // UnitJudge.cpp
  void gather();
  void judgeFunction(const Report &);
  std::vector<Skipped> skippedFunctions();
  bool isMemberDefect(Place Acquisition);
  /// Whether the unit gives up references of this family that it did not keep.
  bool isRecovered(uint64_t FamilyId) const;
  bool provisoHolds(const Candidate &, const Report &);
  bool processGoesOn(const Defect &, const Report &In);
  /// Nothing if no caller comes to the failure.
  std::optional<bool> callersGoOn(const Defect &);
  bool isNeverSet(const Field &Flag) const;
  void judgeContexts();
  void judgeSiblings(llvm::ArrayRef<const Report *>);
  bool isSetUpWithContext(const Function &Entry);
  // Members.cpp
  void judgeHolding(const Holding &, const Report &Acquirer);
  std::vector<const Report *> treatersOf(const Field &);
  bool isReleased(const Field &, const Holding &,
                  llvm::ArrayRef<const Report *>, const Function *Teardown);
  const Function *freeFunction(const Record &, const Unit &);
  std::optional<const Function *> teardown(const Field &, const Holding &,
                                           const Function &Acquirer);
  bool judgeFieldMismatch(const Field &, const Holding &,
                          llvm::ArrayRef<const Report *>);
  // Refills.cpp
  void judgeRefill(const Refill &, const Report &Filler);
  // Statics.cpp
  void judgeStatic(const Global &);
  // Owners.cpp
  void judgeOwner(const Record &);
  void judgeLives(const Record &, const Report &Destroy);
  void judgeTransfer(const Record &, const Report &Destroy, uint32_t Member);

  Program &Whole;
  const Unit &U;
  /// Of the unit's functions that have to do with the toolkit.
  llvm::ArrayRef<const Report *> Reports;
  const Report *Main = nullptr;
  /// The reports that treat a field, a global or a record, by its identity.
  llvm::DenseMap<uint64_t, llvm::SmallVector<const Report *, 2>> Treaters;
  llvm::DenseMap<const Defect *, std::optional<bool>> CallersGoOn;
  /// Of the functions of each name.
  llvm::StringMap<std::set<uint64_t>> Signatures;
  std::vector<Candidate> Found;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_OWNERSHIP_UNITJUDGE_H
