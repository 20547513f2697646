// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Decides which file's definition a call reaches.
///
/// A compilation database lists files and not programs, and may hold many
/// programs that use the same names. Where it cannot be told, nothing is
/// linked.

#ifndef CUDALEAK_PROJECT_LINK_LINKING_H
#define CUDALEAK_PROJECT_LINK_LINKING_H

#include "flow/program/Linker.h"
#include "support/Archive.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSet.h"
#include <functional>
#include <map>
#include <mutex>

namespace cudaleak::project {

/// One compilation of a file. Symbols are hashed, and sorted.
struct Member {
  std::string File;
  /// The build target that it belongs to. Empty if that is not known.
  std::string Target;
  /// Of the file's contents, and of the serialised unit; 0 if it has none.
  Hash Source = 0, Unit = 0;
  std::vector<Hash> Defined, Shared;
  /// Tells apart the compilations of one file for one target, as in Debug and
  /// Release. Those with the same number belong together.
  unsigned Configuration = 0;
};

/// The answers do not depend on the order of the members.
class LinkTable {
public:
  explicit LinkTable(std::vector<Member>);

  llvm::ArrayRef<Member> members() const { return Members; }

  std::optional<size_t> definer(size_t From, Hash Symbol) const;
  std::vector<size_t> sharers(size_t From, Hash Symbol) const;

  /// The members of the same executable, unless they are too many to read for
  /// the sake of one.
  llvm::ArrayRef<size_t> program(size_t From) const;

  /// Whether a member may be in one program with another.
  bool mayLink(size_t A, size_t B) const;
  /// Whether a call may reach a definition in another member.
  bool mayCall(size_t From, size_t To) const;

private:
  /// Whether it has a `main`, or a member of its target has.
  bool isInProgram(size_t Index) const;
  bool inSameTarget(size_t A, size_t B) const;
  /// Whether \p B is the compilation of its file that goes best with \p A.
  bool suits(size_t A, size_t B) const;

  std::vector<Member> Members;
  llvm::DenseMap<Hash, std::vector<size_t>> Definers, Sharers;
  llvm::StringSet<> Programs;
  std::map<std::pair<llvm::StringRef, unsigned>, std::vector<size_t>> Targets;
  /// For each member, the last configuration of its file in its target.
  std::vector<unsigned> LastConfiguration;
};

/// Serves the analysis from a table, and reads units when they are asked for.
class TableLinker : public flow::Linker {
public:
  using Loader = std::function<std::shared_ptr<const ir::Unit>(size_t)>;

  /// \param Load May give null, which makes the member's functions unknown.
  TableLinker(const LinkTable &Table, Loader Load)
      : Table(Table), Load(std::move(Load)) {}

  const ir::Unit *unit(size_t Index);

  const ir::Unit *definer(const ir::Unit &From, llvm::StringRef) override;
  std::vector<const ir::Unit *> sharers(const ir::Unit &From,
                                        llvm::StringRef) override;
  std::vector<const ir::Unit *> program(const ir::Unit &From) override;

private:
  size_t indexOf(const ir::Unit &);

  const LinkTable &Table;
  Loader Load;
  std::mutex Lock;
  llvm::DenseMap<size_t, std::shared_ptr<const ir::Unit>> Units;
  llvm::DenseMap<const ir::Unit *, size_t> Indices;
};

std::vector<Hash> hashSymbols(llvm::ArrayRef<std::string>);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_LINK_LINKING_H
