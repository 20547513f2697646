// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// From what the user named to the compile commands of a run.

#include "project/Inputs.h"
#include "project/Database.h"
#include "project/Includers.h"
#include "project/Languages.h"
#include "project/Nvcc.h"
#include "project/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <set>

using namespace llvm;

namespace cudaleak::project {
namespace {

/// One name for a file however it is reached. A link to a file is kept, since
/// its includes are looked for beside the link.
std::string canonical(StringRef File) {
  return realPath(sys::path::parent_path(File)) + "/" +
         sys::path::filename(File).str();
}

/// The sources and headers below a folder, apart from hidden and build folders.
Error listFolder(const std::string &Folder, std::set<std::string> &Found) {
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           It(Folder, Code, /*follow_symlinks=*/false),
       End;
       It != End && !Code; It.increment(Code)) {
    const std::string &Path = It->path();
    StringRef Extension = sys::path::extension(Path);
    if (It->type() == sys::fs::file_type::directory_file) {
      if (sys::path::filename(Path).starts_with(".") ||
          sys::fs::exists(Path + "/CMakeCache.txt") ||
          sys::fs::exists(Path + "/pyvenv.cfg"))
        It.no_push();
    } else if (isSource(Path) || Extension == ".cuh" ||
               (Extension.starts_with(".h") && isHeader(Path))) {
      // Other headers, such as .inl, are fragments that cannot stand alone.
      Found.insert(Path);
    }
  }
  return Code ? createFileError(Folder, Code) : Error::success();
}

class Finder {
public:
  explicit Finder(Session &Run) : Run(Run), Asked(Run.Asked) {}

  Expected<Inputs> find() {
    if (Error Failure = checkFlags())
      return Failure;
    if (Error Failure = checkPaths())
      return Failure;
    if (Error Failure = readDatabase())
      return Failure;
    Listed = Result.Commands.size();

    std::set<std::string> Unlisted;
    for (const std::string &Path : Asked.Paths)
      if (Error Failure = select(Path, Unlisted))
        return Failure;
    if (Asked.Paths.empty())
      Wanted.insert_range(seq(Listed));
    addUnlisted(Unlisted);

    Result.Wanted.assign(Wanted.begin(), Wanted.end());
    sort(Result.Wanted);
    for (CompileCommand &Command : Result.Commands)
      append_range(Command.CommandLine, Typed);
    for (CompileCommand &Command : Result.Headers)
      append_range(Command.CommandLine, Typed);
    return std::move(Result);
  }

private:
  /// A mistake in what was typed is one error, not one for each file.
  Error checkFlags() {
    if (!Asked.CudaPath.empty() && !toolkitAt(Asked.CudaPath))
      return createStringError("--cuda-path: '" + Asked.CudaPath +
                               "' has no include/cuda.h");
    if (!Asked.Flags)
      return Error::success();
    std::string Here = realPath(".");
    Expected<NvccCommand> Read = readNvcc(*Asked.Flags, Here);
    if (!Read)
      return Read.takeError();
    Typed = std::move(Read->Host);
    Expected<HostFlags> Flags = readHostFlags(Typed, Here);
    if (!Flags)
      return Flags.takeError();
    if (!Flags->Foreign.empty())
      return createStringError("unknown option '" + Flags->Foreign[0] + "'");
    // They may be added to commands that run in other folders.
    for (const auto &[Dir, IsSystem] : Flags->IncludeDirs)
      append_values(Typed, IsSystem ? "-isystem" : "-I", Dir);
    return Error::success();
  }

  Error checkPaths() {
    for (const std::string &Path : Asked.Paths)
      if (auto Code = sys::fs::access(Path, sys::fs::AccessMode::Exist))
        return createFileError(Path, Code);
    return Error::success();
  }

  Error readDatabase() {
    Result.Database = Asked.Database;
    if (Asked.Database.empty() && !Asked.Flags)
      Result.Database =
          findDatabase(Asked.Paths.empty() ? "." : Asked.Paths.front())
              .value_or("");
    if (Result.Database.empty())
      return !Asked.Paths.empty()
                 ? Error::success()
                 : createStringError("nothing to check: name files or folders, "
                                     "or a build folder with -p");
    if (Error Failure = loadDatabase(Result.Database).moveInto(Result.Commands))
      return Failure;
    if (Result.Commands.empty() && Asked.Paths.empty())
      return createStringError(Result.Database +
                               ": the database lists no C, C++ or CUDA file");
    for (auto [Index, Command] : enumerate(Result.Commands)) {
      Command.Filename = canonical(Command.Filename);
      ByFile[Command.Filename].push_back(Index);
    }
    return Error::success();
  }

  Error select(const std::string &Named, std::set<std::string> &Unlisted) {
    if (!sys::fs::is_directory(Named)) {
      std::string File = canonical(Named);
      if (auto Found = ByFile.find(File); Found != ByFile.end())
        Wanted.insert_range(Found->second);
      else if (isSource(File) || isHeader(File) || Asked.Flags)
        Unlisted.insert(File);
      else
        return createStringError(Named + ": not a C, C++ or CUDA file; name "
                                         "its language with '-- -x LANGUAGE'");
      return Error::success();
    }

    std::string Folder = realPath(Named);
    bool IsListed = false;
    for (auto [Index, Command] : enumerate(Result.Commands))
      if (isWithin(Command.Filename, Folder)) {
        Wanted.insert(Index);
        IsListed = true;
      }
    if (IsListed)
      return Error::success();
    std::set<std::string> Found;
    if (Error Failure = listFolder(Folder, Found))
      return Failure;
    if (Found.empty())
      return createStringError(Named + ": no C, C++ or CUDA file there");
    Unlisted.merge(Found);
    Folders.push_back(Folder);
    return Error::success();
  }

  void addUnlisted(const std::set<std::string> &Files) {
    std::vector<std::string> Headers;
    for (const std::string &File : Files) {
      if (isHeader(File)) {
        Headers.push_back(realPath(File));
        Result.Headers.push_back(commandFor(Headers.back()));
      } else {
        Wanted.insert(Result.Commands.size());
        Result.Commands.push_back(commandFor(File));
      }
    }
    if (!Headers.empty())
      Wanted.insert_range(findIncluders(
          Headers, ArrayRef(Result.Commands).take_front(Listed), Run.Files));
  }

  /// A command for a file that has none. It borrows the search paths, macros
  /// and standard of the nearest file that has.
  CompileCommand commandFor(const std::string &File) {
    CompileCommand Command(realPath("."), File, {"clang"}, "");
    std::vector<std::string> &Args = Command.CommandLine;
    auto Closeness = [&](const CompileCommand &Other) {
      return std::pair(commonDepth(File, Other.Filename),
                       Other.Filename.ends_with(".cu") ==
                           (File.ends_with(".cu") || isHeader(File)));
    };
    ArrayRef<CompileCommand> Known =
        ArrayRef(Result.Commands).take_front(Listed);
    const auto *Nearest = max_element(Known, [&](const auto &A, const auto &B) {
      return Closeness(A) < Closeness(B);
    });
    if (Nearest != Known.end())
      if (auto Flags = expectedToOptional(readCommand(*Nearest))) {
        Command.Directory = Nearest->Directory;
        for (const auto &[Dir, IsSystem] : Flags->IncludeDirs)
          append_values(Args, IsSystem ? "-isystem" : "-I", Dir);
        append_range(Args, Flags->Macros);
        if (!Flags->Standard.empty())
          Args.push_back("-std=" + Flags->Standard);
      }
    if (!Asked.Flags)
      for (const std::string &Folder : Folders)
        for (const char *Guess : {"", "/include", "/../include"})
          if (isWithin(File, Folder) && sys::fs::is_directory(Folder + Guess))
            append_values(Args, "-I", Folder + Guess);
    return Command;
  }

  Session &Run;
  const Request &Asked;
  Inputs Result;
  /// The flags after `--`, as a host compiler takes them.
  std::vector<std::string> Typed;
  /// How many commands are the database's.
  size_t Listed = 0;
  StringMap<std::vector<size_t>> ByFile;
  DenseSet<size_t> Wanted;
  /// Named, and not in the database.
  std::vector<std::string> Folders;
};

} // namespace

Expected<Inputs> findInputs(Session &Run) { return Finder(Run).find(); }

std::string targetOf(const CompileCommand &Command) {
  StringRef Output = Command.Output;
  ArrayRef<std::string> Args = Command.CommandLine;
  if (const auto *Flag = find(Args, "-o"); Args.end() - Flag > 1)
    Output = Flag[1];
  for (StringRef Suffix : {".dir/", ".p/"})
    if (size_t End = Output.find(Suffix); End != StringRef::npos)
      return absolutePath(Output.take_front(End), Command.Directory);
  return "";
}

} // namespace cudaleak::project
