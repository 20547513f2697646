// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns a build's compile command into one that Clang's tools accept.

#include "project/commands/Translate.h"
#include "support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

/// Marks a command as translated, and lets a source tell that we read it.
static constexpr StringLiteral Marker = "-D__CUDALEAK__";

/// Holds the headers of lib/project/commands/include.
static const std::string &dataDirectory() {
  static const std::string Path = absolutePath(
      "../../share/cudaleak", sys::fs::getMainExecutable("cudaleak", nullptr));
  return Path;
}

std::optional<Toolkit>
Translator::remember(StringRef Key,
                     function_ref<std::optional<Toolkit>()> Find) {
  std::scoped_lock Guard(Lock);
  auto [It, IsNew] = Toolkits.try_emplace(Key);
  if (IsNew)
    It->second = Find();
  return It->second;
}

Expected<std::optional<Toolkit>>
Translator::findToolkit(const CompileCommand &Command, const HostFlags &Flags) {
  auto At = [&](StringRef Root) {
    return remember(Root, [&] { return toolkitAt(Root); });
  };
  if (!Chosen.CudaPath.empty()) {
    if (std::optional<Toolkit> Found = At(Chosen.CudaPath))
      return Found;
    return createStringError("no CUDA toolkit at '" + Chosen.CudaPath +
                             "': it has no include/cuda.h");
  }
  if (!Flags.CudaPath.empty())
    if (std::optional<Toolkit> Found = At(Flags.CudaPath))
      return Found;
  if (StringRef Compiler = nvccOf(Command);
      sys::path::has_parent_path(Compiler)) {
    std::string Path = absolutePath(Compiler, Command.Directory);
    if (auto Found = remember(Path, [&] { return toolkitOf(Path); }))
      return Found;
  }
  for (const HostFlags::IncludeDir &Dir : Flags.IncludeDirs)
    if (sys::fs::exists(Dir.Path + "/cuda_runtime.h") &&
        sys::fs::exists(Dir.Path + "/crt"))
      if (std::optional<Toolkit> Found = At(sys::path::parent_path(Dir.Path)))
        return Found;
  return remember("", toolkitFromEnvironment);
}

static void addIncludeDirs(const HostFlags &Flags,
                           ArrayRef<std::string> ToolkitDirs,
                           std::vector<std::string> &Args) {
  auto Add = [&](const std::string &Dir, bool IsSystem) {
    // Moved ahead of the C++ library, it would break '#include_next'.
    if (Dir != "/usr/include")
      append_values(Args, IsSystem ? "-isystem" : "-I", Dir);
  };
  for (const auto &[Dir, IsSystem] : Flags.IncludeDirs)
    if (!is_contained(ToolkitDirs, Dir))
      Add(Dir, IsSystem);
  for (const std::string &Dir : ToolkitDirs)
    Add(Dir, /*IsSystem=*/true);
}

/// Does what Clang's driver does for a toolkit that it finds itself, which it
/// does only for a complete one in NVIDIA's layout.
static void addCudaMode(const Toolkit &Cuda, std::vector<std::string> &Args) {
  append_values(Args, "--cuda-host-only", "-nocudalib", "-nocudainc",
                "-Wno-unknown-cuda-version", "-Xclang",
                "-target-sdk-version=" + utostr(Cuda.Major) + "." +
                    utostr(Cuda.Minor),
                "-isystem", CUDALEAK_RESOURCE_DIR "/include/cuda_wrappers",
                "-include", "nvcc-dialect.h");
}

/// What nvcc defines for host code, in every language.
static void addNvccMacros(const Toolkit &Cuda, const HostFlags &Flags,
                          std::vector<std::string> &Args) {
  const std::string Major = utostr(Cuda.Major), Minor = utostr(Cuda.Minor);
  append_values(Args, "-D__CUDACC_VER_MAJOR__=" + Major,
                "-D__CUDACC_VER_MINOR__=" + Minor, "-D__CUDACC_VER_BUILD__=0");
  if (!Flags.IsNvcc)
    return;
  std::set<unsigned> Architectures = Flags.Architectures;
  if (Architectures.empty())
    Architectures = {Cuda.Major >= 13 ? 750U : 520U};
  // In CUDA mode, nvcc-dialect.h defines __NVCC__ once Clang's prelude is read.
  append_values(
      Args, Flags.Language == "cuda" ? "-D__CUDALEAK_NVCC__" : "-D__NVCC__",
      "-D__CUDA_API_VER_MAJOR__=" + Major, "-D__CUDA_API_VER_MINOR__=" + Minor,
      "-D__NVCC_DIAG_PRAGMA_SUPPORT__", "-U__CUDA_ARCH_LIST__",
      "-D__CUDA_ARCH_LIST__=" +
          join(map_range(Architectures, [](unsigned N) { return utostr(N); }),
               ","));
}

const std::string &Translator::gccHeaders(const std::string &Compiler) {
  std::scoped_lock Guard(Lock);
  auto [It, IsNew] = GccHeaders.try_emplace(Compiler);
  if (IsNew)
    It->second = headersOfGcc(Compiler);
  return It->second;
}

Expected<CompileCommand> Translator::translate(const CompileCommand &Command) {
  if (is_contained(Command.CommandLine, Marker))
    return Command;
  Expected<HostFlags> Flags = readCommand(Command);
  if (!Flags)
    return Flags.takeError();
  Expected<std::optional<Toolkit>> Cuda = findToolkit(Command, *Flags);
  if (!Cuda)
    return Cuda.takeError();

  bool IsC = Flags->Language == "c";
  std::vector<std::string> Args{IsC ? CUDALEAK_CLANG : CUDALEAK_CLANG "++"};
  append_values(Args, "-x", Flags->Language,
                "-resource-dir=" CUDALEAK_RESOURCE_DIR, Marker.str());
  if (Flags->Language == "cuda") {
    if (!*Cuda)
      return createStringError(NoToolkitAdvice);
    addCudaMode(**Cuda, Args);
  }
  if (*Cuda && (Flags->IsNvcc || Flags->Language == "cuda"))
    addNvccMacros(**Cuda, *Flags, Args);
  // One set of flags often serves C and C++ files alike.
  if (!Flags->Standard.empty() &&
      StringRef(Flags->Standard).contains("++") != IsC)
    Args.push_back("-std=" + Flags->Standard);
  addIncludeDirs(*Flags, Cuda->value_or(Toolkit()).IncludeDirs, Args);
  append_range(Args, Flags->Macros);
  append_range(Args, Flags->Other);
  append_values(Args, "-idirafter", dataDirectory());
  if (const std::string &Dir = gccHeaders(Flags->Compiler); !Dir.empty())
    append_values(Args, "-idirafter", Dir);
  // Clang makes errors of these, which nvcc and GCC accept.
  append_values(Args, "-Wno-unknown-warning-option", "-Wno-c++11-narrowing",
                "-Wno-register", "-Wno-reserved-user-defined-literal",
                "-Wno-missing-template-arg-list-after-template-kw",
                "-Wno-invalid-specialization", "-ferror-limit=0", "-c",
                Command.Filename);

  CompileCommand Result = Command;
  Result.CommandLine = std::move(Args);
  if (Result.Output.empty())
    Result.Output = Flags->Output;
  return Result;
}

} // namespace cudaleak::project
