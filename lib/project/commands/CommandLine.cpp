// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns each compiler's options into GCC's, and finds a command's language.

#include "project/commands/CommandLine.h"
#include "project/commands/Languages.h"
#include "project/commands/Nvcc.h"
#include "support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace cudaleak::project {
namespace {

using Arguments = std::vector<std::string>;

enum class Compiler { Unknown, Nvcc, Host, Hpc, Hip, Msvc };

} // namespace

static Compiler compilerNamed(StringRef Program) {
  static const Regex Host("(^|-|amd)(clang|clang\\+\\+|gcc|g\\+\\+|cc|c\\+\\+)"
                          "(-[0-9.]+)?(-posix|-win32)?$");
  const StringRef Name =
      sys::path::filename(Program, sys::path::Style::windows);
  if (is_contained({"cl", "cl.exe", "clang-cl", "clang-cl.exe"},
                   StringRef(Name.lower())))
    return Compiler::Msvc;
  if (is_contained({"nvc", "nvc++", "pgcc", "pgc++"}, Name))
    return Compiler::Hpc;
  if (is_contained({"hipcc", "hipcc.bin", "hipcc.pl"}, Name))
    return Compiler::Hip;
  if (Name.starts_with("nvcc") && !isSource(Name) && !Name.ends_with(".o"))
    return Compiler::Nvcc;
  return Host.match(Name) ? Compiler::Host : Compiler::Unknown;
}

/// The command from the compiler's name on, without launchers such as ccache.
static ArrayRef<std::string> dropLaunchers(ArrayRef<std::string> Args) {
  bool SeenOption = false;
  for (auto [I, Arg] : enumerate(Args)) {
    SeenOption |= Arg.starts_with("-");
    if (Arg.starts_with("-") || StringRef(Arg).contains('='))
      continue;
    const Compiler Kind = compilerNamed(Arg);
    if (Kind == Compiler::Nvcc || (!SeenOption && Kind != Compiler::Unknown))
      return Args.drop_front(I);
  }
  return Args;
}

StringRef nvccOf(const CompileCommand &Command) {
  ArrayRef<std::string> Line = dropLaunchers(Command.CommandLine);
  return !Line.empty() && compilerNamed(Line.front()) == Compiler::Nvcc
             ? Line.front()
             : StringRef();
}

std::optional<std::string> crossTarget(StringRef Program) {
  StringRef Name = sys::path::filename(Program);
  const Triple Named(Triple::normalize(Name)), Own(sys::getProcessTriple());
  if (!Name.contains('-') || Named.getArch() == Triple::UnknownArch ||
      (Named.getArch() == Own.getArch() && Named.getOS() == Own.getOS()))
    return std::nullopt;
  return Triple(Named.getArchName(), "unknown",
                Triple::getOSTypeName(Named.getOS()),
                Triple::getEnvironmentTypeName(Named.getEnvironment()))
      .str();
}

static Arguments fromEnvironment(StringRef Variable) {
  return splitWords(sys::Process::GetEnv(Variable).value_or(""));
}

/// Bazel's wrapper takes GCC's options, and nvcc's as `-nvcc_options=NAME`.
static Arguments withoutBazelOptions(ArrayRef<std::string> Args) {
  Arguments Result;
  while (!Args.empty()) {
    StringRef Arg = Args.consume_front();
    if (Arg == "--cuda_log")
      continue;
    if (!Arg.consume_front("-nvcc_options")) {
      Result.emplace_back(Arg);
      continue;
    }
    if (!Arg.consume_front("=") && !Args.empty())
      Arg = Args.consume_front();
    // What nvcc does not know comes back as it is.
    const std::string Option = ("--" + Arg).str();
    if (auto Read = expectedToOptional(readNvcc({Option}, ""));
        Read && Read->Host != Arguments{Option})
      append_range(Result, Read->Host);
  }
  return Result;
}

/// GCC's options for those of nvc++.
static Arguments fromHpc(ArrayRef<std::string> Args) {
  static const Regex Tuning(
      "^(-M[a-z].*|-K.*|--diag_.*|--display_error_number|--gnu_extensions|"
      "-(alias|cudalib|fast|gopt|gpu|no(acc|cuda|mp|stdpar|switcherror)|"
      "stdpar|ta|target|tp|traceback)(=.*)?|-.*libs|-static-nvidia)$");
  Arguments Result;
  while (!Args.empty()) {
    const StringRef Arg = Args.consume_front(), Name = Arg.split('=').first;
    if (Arg == "-cuda" || Name == "-Mcuda")
      append_values(Result, "-x", "cuda");
    else if (Name == "-mp")
      Result.emplace_back("-fopenmp");
    else if (Name == "-acc")
      Result.emplace_back("-D_OPENACC=201711");
    else if (Arg.starts_with("--c++") ||
             is_contained({"-c89", "-c99", "-c11", "-c17", "-c18"}, Arg))
      Result.push_back(("-std=" + Arg.ltrim('-')).str());
    else if (!Tuning.match(Arg))
      Result.emplace_back(Arg);
    else if (Arg == Name && (Arg == "-tp" || Arg.starts_with("--diag_")) &&
             !Args.empty())
      Args.consume_front();
  }
  return Result;
}

static Error unread(const Twine &Language) {
  return createStringError("cudaleak cannot read " + Language +
                           "; pass --exclude to leave it out");
}

/// Clang's name for the language that a file is read in.
static Expected<StringRef> languageOf(StringRef Named, StringRef File,
                                      StringRef Program) {
  Named.consume_back("-header");
  Named.consume_back("-module");
  if (Named == "cu" || Named == "cuda")
    return "cuda";
  if (Named == "c" || Named == "c++")
    return Named;
  if (Named == "hip")
    return unread("HIP");
  if (!Named.empty() && Named != "none")
    return unread("the language '" + Named + "'");
  if (File.ends_with(".cu") || isHeader(File))
    return "cuda";
  return File.ends_with(".c") && !sys::path::filename(Program).contains("++")
             ? "c"
             : "c++";
}

/// GCC would take an option of MSVC's, such as `/DNAME`, for a file.
static Error checkInputs(const HostFlags &Flags,
                         const CompileCommand &Command) {
  for (StringRef Input : Flags.Inputs) {
    const StringRef Folder = sys::path::parent_path(Input);
    if (Input.starts_with("/") && !isCode(Input) && !sys::fs::exists(Input) &&
        (Folder == "/" || !sys::fs::exists(Folder)) &&
        absolutePath(Input) != Command.Filename)
      return unread("MSVC's option '" + Input + "'");
  }
  return Error::success();
}

Expected<HostFlags> readCommand(const CompileCommand &Command) {
  ArrayRef<std::string> Line = dropLaunchers(Command.CommandLine);
  if (Line.empty())
    return createStringError("the compile command is empty");
  const StringRef Program = Line.consume_front(), File = Command.Filename;
  Compiler Kind = compilerNamed(Program);
  if (Kind == Compiler::Msvc)
    return unread("MSVC's commands");
  if (Kind == Compiler::Hip)
    return unread("HIP");
  if (const StringRef Language = unreadLanguage(File);
      !Language.empty() && none_of(Line, [](StringRef Arg) {
        return Arg.starts_with("-x") || Arg.starts_with("--x");
      }))
    return unread(Language);

  Arguments Args;
  if (Error Failure =
          expandResponseFiles(Line, Command.Directory).moveInto(Args))
    return Failure;
  Args = withoutBazelOptions(Args);
  // Any other program that is given a .cu file is a wrapper around nvcc.
  if (Kind == Compiler::Unknown && File.ends_with(".cu"))
    Kind = Compiler::Nvcc;
  NvccCommand Nvcc;
  if (Kind == Compiler::Hpc) {
    Args = fromHpc(Args);
  } else if (Kind == Compiler::Nvcc) {
    Arguments All = fromEnvironment("NVCC_PREPEND_FLAGS");
    append_range(All, Args);
    append_range(All, fromEnvironment("NVCC_APPEND_FLAGS"));
    if (Error Failure = readNvcc(All, Command.Directory).moveInto(Nvcc))
      return Failure;
    if (Error Failure =
            expandResponseFiles(Nvcc.Host, Command.Directory).moveInto(Args))
      return Failure;
    if (Nvcc.HostCompiler.empty())
      Nvcc.HostCompiler = sys::Process::GetEnv("NVCC_CCBIN").value_or("gcc");
  }

  Expected<HostFlags> Flags = readHostFlags(Args, Command.Directory);
  if (!Flags)
    return Flags;
  if (Error Failure = checkInputs(*Flags, Command))
    return Failure;
  Expected<StringRef> Language = languageOf(Flags->Language, File, Program);
  if (!Language)
    return Language.takeError();
  Flags->Language = Language->str();
  Flags->Compiler = Kind == Compiler::Nvcc ? Nvcc.HostCompiler : Program.str();
  Flags->Architectures = std::move(Nvcc.Architectures);
  Flags->IsNvcc = Kind == Compiler::Nvcc ||
                  (Kind != Compiler::Hpc && Flags->Language == "cuda" &&
                   !sys::path::filename(Program).contains("clang"));
  if (std::optional<std::string> Target = crossTarget(Flags->Compiler))
    Flags->Other.insert(Flags->Other.begin(), "--target=" + *Target);
  return Flags;
}

} // namespace cudaleak::project
