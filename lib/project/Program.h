// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The units of a project under one model: those asked for, and those that
/// their results depend on.

#ifndef CUDALEAK_PROJECT_PROGRAM_H
#define CUDALEAK_PROJECT_PROGRAM_H

#include "project/Linking.h"
#include "project/Lowering.h"
#include "llvm/ADT/DenseSet.h"

namespace cudaleak::project {

class Program {
public:
  /// All commands must outlive the program.
  Program(Session &, const model::Model &, llvm::ArrayRef<CompileCommand>);

  /// Gives the index of the command.
  size_t add(const CompileCommand &);

  /// Lowers these commands, and no others.
  llvm::Error lower(llvm::ArrayRef<size_t> Indices);

  /// Lowers each file that may define what a lowered one needs, and so on.
  llvm::Error lowerCallees();

  /// Null if it has not been lowered.
  const Lowered *lowered(size_t Index) const {
    return Files[Index].Result ? &*Files[Index].Result : nullptr;
  }

  /// Has a member for each command.
  LinkTable link() const;

private:
  struct File {
    const CompileCommand *Command;
    std::string Target;
    std::optional<Lowered> Result;
    bool LooksLikeMain = false;
  };

  void readOutlines();
  void findProviders(size_t From, const LinkTable &, bool IsWanted,
                     llvm::DenseSet<size_t> &Found) const;

  Session &Run;
  const model::Model &Model;
  std::vector<File> Files;
  /// The commands that are not lowered, by the names in their outlines.
  llvm::DenseMap<Hash, std::vector<size_t>> Definers, Mentioners;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PROGRAM_H
