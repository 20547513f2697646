// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Chooses which headers to precompile for which files.
///
/// The result is a tree. Each preamble extends its base with headers that all
/// the files below it include, so no file sees a header that it did not ask
/// for.

#ifndef CUDALEAK_PROJECT_PREAMBLE_PREAMBLEPLAN_H
#define CUDALEAK_PROJECT_PREAMBLE_PREAMBLEPLAN_H

#include "project/preamble/IncludeScan.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include <map>

namespace cudaleak::project {

struct PlannedPreamble {
  /// Names it in the cache.
  Hash Key = 0;
  std::optional<size_t> Base;
  /// The file whose command builds it. Nothing if it is in the cache.
  std::optional<size_t> Builder;
  /// What to include, by the identities of the headers.
  std::map<Hash, std::string> Roots;
  /// Sorted identities of all that it should then hold.
  std::vector<Hash> Headers;
};

/// Bases come before the preambles that extend them.
struct PreamblePlan {
  std::vector<PlannedPreamble> Preambles;
  /// For each file that has one.
  llvm::DenseMap<size_t, size_t> OfFile;
};

/// Plans for the files of one dialect.
class PreamblePlanner {
public:
  /// \param Parses How often the file is expected to be parsed, later runs
  /// included.
  void addFile(size_t File, const Includes &, unsigned Parses);

  /// Adds to \p Plan.
  ///
  /// \param Cached Preambles of earlier runs.
  /// \param IsIntact Asked about those that a file would use.
  /// \param WillBeKept Whether later runs can use what is built now.
  void plan(PreamblePlan &Plan, llvm::ArrayRef<PlannedPreamble> Cached,
            llvm::function_ref<bool(Hash Key)> IsIntact, Hash Seed,
            bool WillBeKept);

private:
  struct Node {
    Hash Identity;
    uint32_t Size;
    bool IsSystem, IsForced = false;
    std::string Spelling;
    std::vector<unsigned> Needs;
  };
  /// A header that can be included on its own, with all that it needs.
  struct Root {
    unsigned Index;
    llvm::BitVector Closure;
    bool IsAllSystem;
  };
  struct Member {
    size_t File;
    unsigned Parses;
    llvm::BitVector Headers, Roots;
    /// The headers that the project itself includes for it.
    llvm::BitVector Spelled;
  };
  /// Members that share the roots, and so the headers.
  struct Branch {
    std::vector<const Member *> Members;
    llvm::BitVector Roots, Headers;
    double Gain = 0;
  };

  unsigned intern(const Header &);
  void findRoots();
  std::optional<llvm::BitVector> toBits(llvm::ArrayRef<Hash> Headers) const;
  double weigh(const llvm::BitVector &Headers) const;
  Branch evaluate(std::vector<const Member *>, llvm::BitVector Shared,
                  const llvm::BitVector &Covered) const;
  Branch bestBranch(const Branch &Trunk) const;
  void grow(PreamblePlan &, std::optional<size_t> Base, Branch Trunk) const;

  llvm::DenseMap<Hash, unsigned> Indices;
  std::vector<Node> Nodes;
  std::vector<Root> Roots;
  std::vector<Member> Members;
  Hash Seed = 0;
  bool WillBeKept = false;
};

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_PREAMBLE_PREAMBLEPLAN_H
