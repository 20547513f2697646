// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The files as they were before a change, or as they would be after one.

#ifndef CUDALEAK_PROJECT_CACHE_ALTERATION_H
#define CUDALEAK_PROJECT_CACHE_ALTERATION_H

#include "report/Sources.h"
#include "llvm/Support/VirtualFileSystem.h"
#include <set>

namespace cudaleak::project {

/// Files are named by their real paths, and are altered by whichever name or
/// link they are reached.
struct Alteration {
  /// A file that the disk lacks comes to exist.
  report::Overlay Contents;
  std::set<std::string> Removed;

  bool empty() const { return Contents.empty() && Removed.empty(); }
};

/// The disk with \p Change made. Takes absolute paths.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
alteredDisk(const Alteration &Change);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CACHE_ALTERATION_H
