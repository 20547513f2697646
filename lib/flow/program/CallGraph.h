// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What the text of a program's functions says of how they belong together.
/// Nothing is executed to find it out.

#ifndef CUDALEAK_FLOW_PROGRAM_CALLGRAPH_H
#define CUDALEAK_FLOW_PROGRAM_CALLGRAPH_H

#include "flow/exec/Summary.h"
#include "flow/program/Linker.h"
#include "flow/symbolic/Term.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringMap.h"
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
class CallGraph {
public:
  /// Functions that call each other.
  using Component = llvm::ArrayRef<const Function *>;
  /// The result of ir::groundOf for some files. Sorted.
  using Files = std::vector<uint64_t>;

  /// A function that closes a scope of a kind that it never opens.
  struct Closer {
    const Function *F;
    const Family *Of;
  };

  /// Without a linker, each unit stands alone.
  explicit CallGraph(Linker *Link) : Link(Link) {}

  /// The function with the body, in this unit or another, if there is one.
  const Function *definition(const Function &);
  const Function *definition(const Unit &From, llvm::StringRef Symbol);
  /// An entry of a table or a class, with its unit.
  using EntryOf = std::pair<const Unit *, const Entry *>;
  std::vector<EntryOf> entries(const Unit &From, const Interface &);
  /// The definitions of those that belong to a class or a table which acquires
  /// or releases.
  std::vector<Implementation> gpuImplementations(const Unit &From,
                                                 const Interface &);
  /// The definitions of the functions that a body names, or calls through an
  /// interface.
  std::vector<const Function *> callees(const Function &);
  /// The functions of the same unit that name \p F.
  llvm::ArrayRef<const Function *> users(const Function &F);
  /// Visits \p Root and its callees, callees first, leaving out those that are
  /// done and all below them.
  void forEachComponent(const Function &Root,
                        llvm::function_ref<bool(const Function &)> IsDone,
                        llvm::function_ref<void(Component)> Visit);

  Involvement involvement(const Function &Definition);
  bool touchesToolkit(const Function &Definition) {
    return involvement(Definition) != Involvement::None;
  }
  /// The files that a function and its callees are in.
  const Files &reachedFiles(const Function &Definition);

  /// The units that use a field.
  std::vector<const Unit *> sharers(const Field &);
  /// The units that may hold a free function of a struct that \p From uses.
  std::vector<const Unit *> sharers(const Record &, const Unit &From);
  /// The units that name a global.
  std::vector<const Unit *> sharers(const Global &);
  /// See Linker::program.
  std::vector<const Unit *> program(const Unit &U) {
    return Link ? Link->program(U) : std::vector<const Unit *>();
  }

  llvm::ArrayRef<Closer> closers(const Unit &U) { return index(U).Closers; }
  /// Whether `main` returns what \p F does.
  bool givesExitCode(const Function &F);

private:
  /// What is worked out once from the text of a unit.
  struct Index {
    llvm::StringMap<const Function *> Definitions;
    std::vector<std::vector<const Function *>> Users;
    std::vector<Closer> Closers;
    llvm::SmallPtrSet<const Function *, 4> ExitCodes;
  };

  const Index &index(const Unit &);

  Linker *const Link;
  std::mutex Lock;
  llvm::DenseMap<const Unit *, std::unique_ptr<Index>> Indices;
  llvm::DenseMap<const Function *, Involvement> Involvements;
  llvm::DenseMap<const Function *, const Files *> Reached;
  std::set<Files> DistinctFiles;
};

} // namespace cudaleak::flow

#endif // CUDALEAK_FLOW_PROGRAM_CALLGRAPH_H
