// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Decides which of a unit's drafts become findings.

#ifndef CUDALEAK_CHECKS_SUPPORT_SIFTER_H
#define CUDALEAK_CHECKS_SUPPORT_SIFTER_H

#include "checks/support/Draft.h"
#include "flow/program/Survival.h"
#include <map>

namespace cudaleak::checks {

class Sifter {
public:
  /// What became of the drafts about the handles from one chain of calls.
  struct Verdict {
    /// The place and the check of each finding that stands for them.
    std::set<std::pair<Location, std::string>> Findings;
    /// Why one was dropped, if one was.
    std::optional<Reason> Dropped;
  };

  explicit Sifter(const Accesses &Index);

  /// Takes those of the drafts from the paths of \p F whose conditions hold.
  void addFromPaths(llvm::ArrayRef<Draft>, const Function &F);
  /// Likewise for other drafts. \p Ground says what they all rest on.
  void add(std::deque<Draft>, llvm::function_ref<void(Draft &)> Ground);
  /// Keeps the best explanation of each leak, and one finding for each place,
  /// check and subject.
  std::vector<Finding> finish();

  /// To be asked after finish().
  const Verdict *verdictOn(const std::vector<SourceCall> &) const;

private:
  bool conditionsHold(const Draft &);
  void drop(const Draft &, std::optional<Reason>);
  bool isBlamedOnOwner(Place Acquisition);
  std::vector<uint64_t> groundsOf(const Draft &) const;

  const Accesses &Index;
  Survival Callers;
  /// Of the functions of each name.
  llvm::StringMap<std::set<uint64_t>> Signatures;
  /// The indices of the other units that acquisitions lie in.
  std::map<const Unit *, Accesses> Others;
  std::vector<Draft> Standing;
  std::map<std::vector<SourceCall>, Verdict> Verdicts;
};

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_SIFTER_H
