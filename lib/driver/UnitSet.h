// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The units of a project under one model: those asked for, and those that are
/// connected with them.

#ifndef CUDALEAK_DRIVER_UNITSET_H
#define CUDALEAK_DRIVER_UNITSET_H

#include "driver/Inputs.h"
#include "driver/Parsing.h"
#include "driver/TextIndex.h"
#include "project/link/Linking.h"

namespace cudaleak::driver {

/// Files are given by the indices of their commands.
class UnitSet {
public:
  /// All commands must outlive the program.
  UnitSet(Session &, const model::Model &, const Inputs &);

  /// Gives the index of the command.
  size_t add(const CompileCommand &);

  /// Lowers these commands, and no others.
  llvm::Error lower(llvm::ArrayRef<size_t> Indices);

  /// Lowers the files whose findings may depend on the lowered ones \p Roots,
  /// and gives those that do: callers, and the other users of their records.
  llvm::Expected<std::vector<size_t>>
  lowerDependents(llvm::ArrayRef<size_t> Roots);

  /// Lowers each file that may define what the lowered ones \p Judged need, and
  /// so on.
  llvm::Error lowerCallees(llvm::ArrayRef<size_t> Judged);

  /// Null if it has not been lowered.
  const Lowered *lowered(size_t Index) const {
    return Files[Index].Result ? &*Files[Index].Result : nullptr;
  }
  const CompileCommand &command(size_t Index) const {
    return *Files[Index].Command;
  }
  /// The file whose unit holds this one's code. It is another if the sources of
  /// a unity file compile only together.
  size_t holder(size_t Index) const { return Files[Index].Holder; }

  /// The files with errors that seem to call, or be called by, those above.
  const std::set<size_t> &brokenLinks() const { return BrokenLinks; }
  /// The grounds by which a finding elsewhere rests on the roots.
  llvm::ArrayRef<uint64_t> rootGrounds() const { return RootGrounds; }

  /// Has a member for each command.
  LinkTable link() const;

private:
  struct File {
    const CompileCommand *Command;
    std::string Target;
    unsigned Configuration;
    size_t Holder;
    std::optional<Lowered> Result;
    bool LooksLikeMain = false;
  };

  void guessMains();
  llvm::Error uniteIfNeeded(size_t Index);
  llvm::Expected<std::vector<size_t>> lowerCallers(llvm::ArrayRef<size_t> Of);
  llvm::Expected<std::vector<size_t>>
  lowerOwners(llvm::ArrayRef<size_t> Roots, llvm::ArrayRef<size_t> Callers);
  void noteBrokenDefiners(llvm::ArrayRef<size_t> Callers,
                          const std::set<size_t> &Candidates);
  using Search = TextIndex::Matches (TextIndex::*)(const llvm::StringSet<> &);
  std::set<size_t> findProviders(llvm::ArrayRef<size_t> For, Search,
                                 bool OnlyInterfaces = false);

  Session &Run;
  const model::Model &Model;
  const Inputs &Given;
  TextIndex Text;
  std::vector<File> Files;
  std::set<size_t> BrokenLinks;
  std::vector<uint64_t> RootGrounds;
};

} // namespace cudaleak::driver

#endif // CUDALEAK_DRIVER_UNITSET_H
