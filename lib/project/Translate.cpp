// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns a build's compile command into one that Clang's tools accept.

#include "project/Translate.h"
#include "project/Database.h"
#include "project/Nvcc.h"
#include "project/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudaleak::project {

/// Marks a command as translated, and lets a source tell that we read it.
static constexpr StringLiteral Marker = "-D__CUDALEAK__";

/// Holds the headers of lib/project/include.
static const std::string &dataDirectory() {
  static const std::string Path = absolutePath(
      "../../share/cudaleak", sys::fs::getMainExecutable("cudaleak", nullptr));
  return Path;
}

static bool isNvcc(StringRef Program) {
  return sys::path::filename(Program).starts_with("nvcc") &&
         !isSource(Program) && !Program.ends_with(".o");
}

static bool isHostCompiler(StringRef Program) {
  static const Regex Name("(^|-)(clang|clang\\+\\+|gcc|g\\+\\+|cc|c\\+\\+)"
                          "(-[0-9.]+)?$");
  return Name.match(sys::path::filename(Program));
}

/// The command from the compiler's name on, without launchers such as ccache.
static ArrayRef<std::string> dropLaunchers(ArrayRef<std::string> Args) {
  bool SeenOption = false;
  for (auto [I, Arg] : enumerate(Args)) {
    SeenOption |= Arg.starts_with("-");
    bool IsProgram = !Arg.starts_with("-") && !StringRef(Arg).contains('=');
    if (IsProgram && (isNvcc(Arg) || (!SeenOption && isHostCompiler(Arg))))
      return Args.drop_front(I);
  }
  return Args;
}

/// Clang's name for the language that a file is read in.
static Expected<StringRef> languageOf(const HostFlags &Flags, StringRef File,
                                      StringRef Compiler) {
  StringRef Named = Flags.Language;
  Named.consume_back("-header");
  if (Named == "cu" || Named == "cuda")
    return "cuda";
  if (Named == "c" || Named == "c++")
    return Named;
  if (!Named.empty() && Named != "none")
    return createStringError("unknown language '" + Named + "'");
  if (File.ends_with(".cu") || isHeader(File))
    return "cuda";
  return File.ends_with(".c") && !sys::path::filename(Compiler).contains("++")
             ? "c"
             : "c++";
}

Expected<HostFlags> readCommand(const CompileCommand &Command) {
  ArrayRef<std::string> Line = dropLaunchers(Command.CommandLine);
  if (Line.empty())
    return createStringError("the compile command is empty");
  StringRef Compiler = Line.consume_front();
  auto Args = expandResponseFiles(Line, Command.Directory);
  // Any other program that is given a .cu file is a wrapper around nvcc.
  if (Args && (isNvcc(Compiler) || (Command.Filename.ends_with(".cu") &&
                                    !isHostCompiler(Compiler)))) {
    Args = hostArguments(*Args, Command.Directory);
    if (Args)
      Args = expandResponseFiles(*Args, Command.Directory);
  }
  if (!Args)
    return Args.takeError();
  Expected<HostFlags> Flags = readHostFlags(*Args, Command.Directory);
  if (!Flags)
    return Flags;
  Expected<StringRef> Language = languageOf(*Flags, Command.Filename, Compiler);
  if (!Language)
    return Language.takeError();
  Flags->Language = Language->str();
  return Flags;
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
  StringRef Compiler = dropLaunchers(Command.CommandLine).front();
  if (isNvcc(Compiler) && sys::path::has_parent_path(Compiler)) {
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

/// Projects pass their own copy of Thrust, CUB and libcu++ with `-I`, to put it
/// before the toolkit's. It is no more theirs for that.
static bool holdsCCCL(const std::string &Dir) {
  return any_of(
      std::array{"/thrust/version.h", "/cub/version.cuh", "/cuda/std/version"},
      [&](const char *Header) { return sys::fs::exists(Dir + Header); });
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
      Add(Dir, IsSystem || holdsCCCL(Dir));
  for (const std::string &Dir : ToolkitDirs)
    Add(Dir, /*IsSystem=*/true);
}

/// Does what Clang's driver does for a toolkit that it finds itself, which it
/// does only for a complete one in NVIDIA's layout.
static void addCudaMode(const Toolkit &Cuda, std::vector<std::string> &Args) {
  std::string Major = std::to_string(Cuda.Major),
              Minor = std::to_string(Cuda.Minor);
  append_values(Args, "--cuda-host-only", "-nocudalib", "-nocudainc",
                "-Wno-unknown-cuda-version", "-Xclang",
                "-target-sdk-version=" + Major + "." + Minor,
                "-D__CUDACC_VER_MAJOR__=" + Major,
                "-D__CUDACC_VER_MINOR__=" + Minor, "-D__CUDACC_VER_BUILD__=0",
                "-isystem", CUDALEAK_RESOURCE_DIR "/include/cuda_wrappers",
                "-idirafter", dataDirectory(), "-include", "nvcc-dialect.h");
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
  // One set of flags often serves C and C++ files alike.
  if (!Flags->Standard.empty() &&
      StringRef(Flags->Standard).contains("++") != IsC)
    Args.push_back("-std=" + Flags->Standard);
  addIncludeDirs(*Flags, Cuda->value_or(Toolkit()).IncludeDirs, Args);
  append_range(Args, Flags->Macros);
  append_range(Args, Flags->Other);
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
