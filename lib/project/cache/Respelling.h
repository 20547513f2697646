// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Rewrites what nvcc accepts and Clang does not, before Clang reads it. The
/// text keeps its length and its lines, so locations hold for the file on disk.

#ifndef CUDALEAK_PROJECT_CACHE_RESPELLING_H
#define CUDALEAK_PROJECT_CACHE_RESPELLING_H

#include "llvm/Support/VirtualFileSystem.h"

namespace cudaleak::project {

/// Nothing if the text needs no change.
std::optional<std::string> respell(llvm::StringRef Text);

/// \p Text itself if it needs no change.
std::unique_ptr<llvm::MemoryBuffer>
respell(std::unique_ptr<llvm::MemoryBuffer> Text);

/// Shows each file of \p Base respelled.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
respelling(llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> Base);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_CACHE_RESPELLING_H
