// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the headers of a CUDA toolkit, and those that come with GCC.

#ifndef CUDALEAK_PROJECT_COMMANDS_TOOLKIT_H
#define CUDALEAK_PROJECT_COMMANDS_TOOLKIT_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>
#include <vector>

namespace cudaleak::project {

struct Toolkit {
  /// Real paths, in search order.
  std::vector<std::string> IncludeDirs;
  unsigned Major = 0, Minor = 0;
};

/// The toolkit installed at \p Root, by NVIDIA's installer, conda or pip.
std::optional<Toolkit> toolkitAt(llvm::StringRef Root);

/// The toolkit that the compiler at the path \p Nvcc belongs to.
std::optional<Toolkit> toolkitOf(llvm::StringRef Nvcc);

/// The toolkit of `nvcc` on `PATH`, else the one at `CUDA_HOME`.
std::optional<Toolkit> toolkitFromEnvironment();

/// The folder of `quadmath.h` and the like, for a GCC with this name or path,
/// or else for the one on `PATH`. Empty if there is none.
std::string headersOfGcc(llvm::StringRef Compiler);

/// What to tell a user who has none.
inline constexpr llvm::StringLiteral NoToolkitAdvice =
    "no CUDA toolkit found: put nvcc on PATH, set CUDA_HOME or pass "
    "--cuda-path. Its headers are enough: 'pip install "
    "\"cuda-toolkit[cudart,crt,cccl]\"' puts them in "
    "site-packages/nvidia/cu13";

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_TOOLKIT_H
