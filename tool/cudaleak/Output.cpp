// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells a user's file from an old report.

#include "tool/cudaleak/Output.h"
#include "project/commands/Languages.h"
#include "support/Paths.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::tool {

Error checkOutput(StringRef Path, const std::set<std::string> &Inputs) {
  if (Path == "-" || !sys::fs::is_regular_file(Path))
    return Error::success();
  const std::string Real = realPath(Path);
  file_magic Magic = file_magic::unknown;
  std::ignore = identify_magic(Real, Magic);
  // LLVM takes any JSON object for a text-based stub library.
  const bool IsBinary =
      Magic != file_magic::unknown && Magic != file_magic::tapi_file;
  if (Inputs.contains(Real) || project::isCode(Real) || IsBinary ||
      Real.ends_with(".py") ||
      is_contained({".clang-tidy", ".clangd", ".cudaleak-baseline",
                    "CMakeLists.txt", "Makefile", "compile_commands.json"},
                   sys::path::filename(Real)))
    return createStringError("-o would replace '" + Path +
                             "', which is no report; give it another name");
  return Error::success();
}

} // namespace cudaleak::tool
