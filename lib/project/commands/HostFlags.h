// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Picks from a GCC or Clang command line what changes how the source is read.

#ifndef CUDALEAK_PROJECT_COMMANDS_HOSTFLAGS_H
#define CUDALEAK_PROJECT_COMMANDS_HOSTFLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <set>
#include <string>
#include <vector>

namespace cudaleak::project {

struct HostFlags {
  struct IncludeDir {
    std::string Path;
    bool IsSystem = false;
  };

  /// The values of the last `-x`, `-std`, `-o` and `--cuda-path`.
  std::string Language, Standard, Output, CudaPath;
  /// From `-I` and `-isystem`. Absolute.
  std::vector<IncludeDir> IncludeDirs;
  /// From `-iquote` and `-idirafter`, which are among Other too. Absolute.
  std::vector<std::string> OtherDirs;
  /// Definitions and forced includes.
  std::vector<std::string> Macros;
  /// The rest that Clang needs. None of them writes a file.
  std::vector<std::string> Other;
  /// Options such as `-fno-gnu-unique`, which only GCC knows.
  std::vector<std::string> Foreign;
  /// The arguments that are no options.
  std::vector<std::string> Inputs;

  // The rest is known only of a whole command.
  /// The host compiler, as the command names it.
  std::string Compiler;
  /// Whether nvcc reads the file, and the values of `__CUDA_ARCH__` if it does.
  bool IsNvcc = false;
  std::set<unsigned> Architectures;
};

/// \param Args Without the compiler's name, and with response files expanded.
llvm::Expected<HostFlags> readHostFlags(llvm::ArrayRef<std::string> Args,
                                        llvm::StringRef Directory);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_HOSTFLAGS_H
