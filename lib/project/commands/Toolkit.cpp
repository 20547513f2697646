// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the headers of a CUDA toolkit, and those that come with GCC.

#include "project/commands/Toolkit.h"
#include "support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace cudaleak::project {

/// The `include` folder of each child of \p Parent that has one.
static std::vector<std::string> includeDirsBelow(const Twine &Parent) {
  std::vector<std::string> Dirs;
  std::error_code Code;
  for (sys::fs::directory_iterator It(Parent, Code), End; It != End && !Code;
       It.increment(Code))
    if (sys::fs::is_directory(It->path() + "/include"))
      Dirs.push_back(It->path() + "/include");
  sort(Dirs);
  return Dirs;
}

/// The toolkit whose `cuda.h` is in \p Dir.
static std::optional<Toolkit> withHeadersIn(const std::string &Dir) {
  auto Header = MemoryBuffer::getFile(Dir + "/cuda.h");
  if (!Header)
    return std::nullopt;
  StringRef Text = (*Header)->getBuffer().split("#define CUDA_VERSION").second;
  unsigned Version;
  if (Text = Text.ltrim(); Text.consumeInteger(10, Version))
    return std::nullopt;
  Toolkit Result{{realPath(Dir)}, Version / 1000, Version % 1000 / 10};
  if (sys::fs::is_directory(Dir + "/cccl"))
    Result.IncludeDirs.push_back(realPath(Dir + "/cccl"));
  return Result;
}

std::optional<Toolkit> toolkitAt(StringRef Root) {
  std::vector<std::string> Candidates = includeDirsBelow(Root + "/targets");
  Candidates.insert(Candidates.begin(), (Root + "/include").str());
  for (const std::string &Dir : Candidates)
    if (std::optional<Toolkit> Found = withHeadersIn(Dir))
      return Found;

  // Up to CUDA 12, each wheel has a folder of its own in site-packages/nvidia.
  std::optional<Toolkit> Wheels =
      withHeadersIn((Root + "/cuda_runtime/include").str());
  if (Wheels)
    Wheels->IncludeDirs = includeDirsBelow(realPath(Root));
  return Wheels;
}

std::optional<Toolkit> toolkitOf(StringRef Nvcc) {
  if (!sys::fs::exists(Nvcc))
    return std::nullopt;
  return toolkitAt(
      sys::path::parent_path(sys::path::parent_path(realPath(Nvcc))));
}

std::optional<Toolkit> toolkitFromEnvironment() {
  // The first nvcc on the path may be a link to a launcher such as ccache.
  std::string Path = sys::Process::GetEnv("PATH").value_or("");
  for (StringRef Dir : split(Path, ':'))
    if (std::optional<Toolkit> Found = toolkitOf((Dir + "/nvcc").str()))
      return Found;
  if (std::optional<std::string> Home = sys::Process::GetEnv("CUDA_HOME"))
    return toolkitAt(*Home);
  return std::nullopt;
}

std::string headersOfGcc(StringRef Compiler) {
  ErrorOr<std::string> Program = sys::findProgramByName(Compiler);
  if (!Program || !sys::fs::is_regular_file(*Program))
    Program = sys::findProgramByName("gcc");
  if (!Program)
    return "";
  // They are in PREFIX/lib/gcc/TARGET/VERSION/include. The real name of the
  // compiler may tell which, as x86_64-linux-gnu-g++-12 does.
  const std::string Real = realPath(*Program);
  const StringRef Name = sys::path::filename(Real);
  std::tuple<bool, bool, unsigned, std::string> Best;
  std::error_code Code;
  for (sys::fs::directory_iterator
           It(absolutePath("../../lib/gcc", Real), Code),
       End;
       It != End && !Code; It.increment(Code))
    for (const std::string &Dir : includeDirsBelow(It->path())) {
      StringRef Version = sys::path::filename(sys::path::parent_path(Dir));
      if (unsigned Major; !Version.consumeInteger(10, Major))
        Best =
            std::max(Best, {Name.starts_with(sys::path::filename(It->path())),
                            Name.ends_with("-" + utostr(Major)), Major, Dir});
    }
  return std::get<std::string>(Best);
}

} // namespace cudaleak::project
