// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Says whether a file is the project's.
///
/// That depends on where the file really lies, and not on how a command finds
/// it. A project is the repository that holds its sources, less the packages
/// that are installed inside it.

#ifndef CUDALEAK_SUPPORT_TERRITORY_H
#define CUDALEAK_SUPPORT_TERRITORY_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <set>

namespace cudaleak {

/// Not thread-safe. All paths are real ones.
class Territory {
public:
  enum class Owner : uint8_t {
    Project,
    Other,
    /// A copy of Thrust, CUB or libcu++, wherever it lies.
    CCCL,
  };

  /// The top of the project that a source file is in: its outermost repository.
  /// With none, it is the outermost folder that is not one of the system's.
  static std::string rootOf(llvm::StringRef Source);

  /// Takes in the project of a source file.
  void add(llvm::StringRef Source);

  Owner ownerOf(llvm::StringRef File) const;
  bool contains(llvm::StringRef File) const {
    return ownerOf(File) == Owner::Project;
  }

  const std::set<std::string> &roots() const { return Roots; }

private:
  Owner ownerOfFolder(llvm::StringRef Folder) const;

  std::set<std::string> Roots;
  llvm::StringSet<> Added;
  mutable llvm::StringMap<Owner> Folders;
};

/// Whether a folder is one in which a package manager puts others' code.
bool holdsPackages(llvm::StringRef Folder);

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_TERRITORY_H
