// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Analyses each function of a program once, callees first.

#ifndef CUDALEAK_FLOW_PROGRAM_PROGRAM_H
#define CUDALEAK_FLOW_PROGRAM_PROGRAM_H

#include "flow/program/Judge.h"
#include "flow/program/Linker.h"
#include "llvm/ADT/StringMap.h"
#include <condition_variable>
#include <mutex>
#include <set>

namespace cudaleak::flow {

/// What a function and its callees have to do with modelled functions.
enum class Involvement : uint8_t {
  None,
  Calls, ///< They call some, but none that acquires, releases or switches.
  Lifetimes,
};

/// Thread-safe.
class Program : public Callees, public Surroundings {
public:
  Program(Options Opts, Linker *Link) : Opts(Opts), Link(Link) {}

  Involvement involvement(const Function &Definition);
  bool touchesToolkit(const Function &Definition) {
    return involvement(Definition) != Involvement::None;
  }
  /// The grounds of the files that a function and its callees are in. Sorted.
  using Files = std::vector<uint64_t>;
  const Files &reachedFiles(const Function &Definition);

  const Report &report(const Function &Definition);
  /// The report of the function with this index in \p U, wherever its body is.
  const Report *report(const Unit &U, uint32_t Index);

  /// Those of the unit's functions that have to do with the toolkit.
  llvm::ArrayRef<const Report *> reports(const Unit &);

  const Function *definition(const Function &) override;
  const Function *definition(const Unit &From, llvm::StringRef Symbol);
  const Summary *summary(const Function &Definition) override;
  std::vector<const Unit *> sharers(const Field &);
  /// The units that may hold a free function of a struct that \p From uses.
  std::vector<const Unit *> sharers(const Record &, const Unit &From);
  /// See Linker::program.
  std::vector<const Unit *> program(const Unit &U) {
    return Link ? Link->program(U) : std::vector<const Unit *>();
  }
  Options options() const { return Opts; }

  bool siblingUndoes(const Function &, const Family &) override;
  bool givesExitCode(const Function &) override;

  /// The functions of the same unit that name \p F.
  llvm::ArrayRef<const Function *> users(const Function &F);

private:
  /// What is worked out once from the text of a unit.
  struct Index {
    llvm::StringMap<const Function *> Definitions;
    std::vector<std::vector<const Function *>> Users;
    /// The functions that undo a scope without opening one.
    std::vector<std::pair<const Function *, const Family *>> Undoers;
    llvm::SmallPtrSet<const Function *, 4> ExitCodes;
  };
  using Component = llvm::ArrayRef<const Function *>;

  const Index &index(const Unit &);
  std::vector<const Function *> callees(const Function &);
  void forEachComponent(const Function &Root,
                        llvm::function_ref<bool(const Function &)> IsDone,
                        llvm::function_ref<void(Component)> Visit);
  bool claim(Component);
  void analyze(Component);
  std::unique_ptr<Report> analyze(const Function &, Callees &);
  const Report *finished(const Function &);

  const Options Opts;
  Linker *const Link;
  std::mutex Lock;
  std::condition_variable Finishes;
  llvm::DenseSet<const Function *> Claimed;
  llvm::DenseMap<const Unit *, std::unique_ptr<Index>> Indices;
  llvm::DenseMap<const Function *, Involvement> Involvements;
  llvm::DenseMap<const Function *, const Files *> Reached;
  std::set<Files> DistinctFiles;
  llvm::DenseMap<const Function *, const Report *> Reports;
  llvm::DenseMap<const Unit *, std::vector<const Report *>> UnitReports;
  /// Also those of earlier rounds of a recursion, whose traces others use.
  std::vector<std::unique_ptr<Report>> Owned;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_PROGRAM_H
