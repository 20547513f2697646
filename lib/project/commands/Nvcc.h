// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads nvcc's command line.

#ifndef CUDALEAK_PROJECT_COMMANDS_NVCC_H
#define CUDALEAK_PROJECT_COMMANDS_NVCC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <set>
#include <string>
#include <vector>

namespace cudaleak::project {

struct NvccCommand {
  /// The GCC-style arguments that make a host compiler read the source as nvcc
  /// would. Inputs, and options that nvcc does not know, pass through.
  std::vector<std::string> Host;
  /// The value of `-ccbin`.
  std::string HostCompiler;
  /// The virtual architectures that are named, as `__CUDA_ARCH__` counts.
  std::set<unsigned> Architectures;
};

/// \param Directory What the names of option files are relative to.
llvm::Expected<NvccCommand> readNvcc(llvm::ArrayRef<std::string> Args,
                                     llvm::StringRef Directory);

/// Splits a command as a shell does, without expanding anything.
std::vector<std::string> splitWords(llvm::StringRef Line);

/// \p Args with each `@FILE` replaced by the arguments in that file.
llvm::Expected<std::vector<std::string>>
expandResponseFiles(llvm::ArrayRef<std::string> Args,
                    llvm::StringRef Directory);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_NVCC_H
