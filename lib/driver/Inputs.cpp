// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// From what the user named to the compile commands of a run.

#include "driver/Inputs.h"
#include "driver/TextIndex.h"
#include "project/commands/Database.h"
#include "project/commands/Folders.h"
#include "project/commands/Languages.h"
#include "project/commands/Nvcc.h"
#include "support/Paths.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::driver {

/// The flags after `--`, as a host compiler takes them. A mistake in them is
/// one error, not one for each file.
static Expected<std::vector<std::string>> readTypedFlags(const Request &Asked) {
  if (!Asked.CudaPath.empty() && !toolkitAt(Asked.CudaPath))
    return createStringError("--cuda-path: '" + Asked.CudaPath +
                             "' has no include/cuda.h");
  const std::string Here = realPath(".");
  Expected<NvccCommand> Read =
      readNvcc(Asked.Flags.value_or(std::vector<std::string>()), Here);
  if (!Read)
    return Read.takeError();
  std::vector<std::string> Typed = std::move(Read->Host);
  Expected<HostFlags> Flags = readHostFlags(Typed, Here);
  if (!Flags)
    return Flags.takeError();
  if (!Flags->Foreign.empty())
    return createStringError("unknown option '" + Flags->Foreign[0] + "'");
  // They may be added to commands that run in other folders.
  for (const auto &[Dir, IsSystem] : Flags->IncludeDirs)
    append_values(Typed, IsSystem ? "-isystem" : "-I", Dir);
  if (std::optional<std::string> Target = crossTarget(Read->HostCompiler))
    Typed.push_back("--target=" + *Target);
  return Typed;
}

/// The folder that holds a project's sources: the one that CMake was given, or
/// else the nearest that holds both them and the database.
static std::string projectFolder(const Inputs &Given) {
  std::string Folder =
      sys::path::parent_path(databaseFile(Given.Database)).str();
  if (auto Cache = MemoryBuffer::getFile(Folder + "/CMakeCache.txt"))
    if (const StringRef Home = (*Cache)
                                   ->getBuffer()
                                   .split("\nCMAKE_HOME_DIRECTORY:INTERNAL=")
                                   .second.take_until([](char C) {
                                     return C == '\r' || C == '\n';
                                   });
        sys::fs::is_directory(Home))
      return realPath(Home);
  std::string Root = Territory::rootOf(Given.Commands.front().Filename);
  if (!isWithin(Folder, Root))
    return Root;
  for (const CompileCommand &Command : Given.Commands)
    while (isWithin(Command.Filename, Root) &&
           !isWithin(Command.Filename, Folder))
      Folder = sys::path::parent_path(Folder);
  return Folder;
}

namespace {

class Finder {
public:
  Finder(Session &Run, ArrayRef<std::string> Paths)
      : Run(Run), Asked(Run.Asked), Paths(Paths) {}

  Expected<Inputs> find(const std::string &Database) {
    if (Error Failure = readTypedFlags(Asked).moveInto(Typed))
      return Failure;
    Result.Database = Database;
    if (Error Failure = readDatabase())
      return Failure;
    for (const std::string &Path : Paths)
      if (Error Failure = sys::fs::is_directory(Path) ? selectFolder(Path)
                                                      : selectFile(Path))
        return Failure;
    if (Paths.empty()) {
      Wanted.insert_range(seq(Result.Listed));
      addLacking(listFolder(projectFolder(Result), /*FollowsLinks=*/false));
    }
    addBorrowers();
    Result.Wanted.assign(Wanted.begin(), Wanted.end());
    sort(Result.Wanted);
    if (Asked.Earlier)
      undoBuildChanges(*Asked.Earlier);
    return std::move(Result);
  }

private:
  Error readDatabase() {
    if (Result.Database.empty())
      return Error::success();
    Expected<std::vector<CompileCommand>> All = loadDatabase(Result.Database);
    if (!All)
      return All.takeError();
    for (CompileCommand &Command : *All) {
      append_range(Command.CommandLine, Typed);
      Result.add(std::move(Command));
    }
    Result.Listed = Result.Commands.size();
    if (Result.Commands.empty() && Paths.empty())
      return createStringError(Result.Database +
                               ": the database lists no C, C++ or CUDA file");
    for (auto [Index, Command] : enumerate(Result.Commands)) {
      const std::string &Real = Run.Files.realPath(Command.Filename);
      ByFile[Real].push_back(Index);
      Run.Own.add(Real);
    }
    return Error::success();
  }

  bool hasCudaCommand() {
    if (!HasCudaCommand)
      HasCudaCommand = any_of(Result.Commands, [](const CompileCommand &Each) {
        if (Each.Filename.ends_with(".cu"))
          return true;
        // Reading each command in full would take longer than a warm run.
        if (none_of(Each.CommandLine, [](StringRef Arg) {
              return Arg.ends_with("cu") || Arg.ends_with("cuda");
            }))
          return false;
        const auto Flags = expectedToOptional(readCommand(Each));
        return Flags && Flags->Language == "cuda";
      });
    return *HasCudaCommand;
  }

  Error selectFile(const std::string &Path) {
    const std::string File = canonical(Path), Real = realPath(File);
    Result.Named.insert(Real);
    if (auto Found = ByFile.find(Real); Found != ByFile.end())
      Wanted.insert_range(Found->second);
    else if (isSource(File) || isHeader(File) || Asked.Flags)
      Borrowers.insert(File);
    else if (!unreadLanguage(File).empty())
      addUnread(File);
    else
      return createStringError(Path + ": not a C, C++ or CUDA file; name "
                                      "its language with '-- -x LANGUAGE'");
    return Error::success();
  }

  /// A file in another language, which no command builds. HIP is GPU code all
  /// the same, so it gets a command, and that is refused.
  void addUnread(const std::string &File) {
    (unreadLanguage(File) == "HIP" ? Borrowers : Result.Unlisted).insert(File);
  }

  Error selectFolder(const std::string &Path) {
    const std::string Folder = realPath(Path);
    bool IsListed = false;
    for (auto [Index, Command] : enumerate(Result.Commands)) {
      const std::string &Real = Run.Files.realPath(Command.Filename);
      if (isWithin(Command.Filename, Folder) || isWithin(Real, Folder)) {
        Wanted.insert(Index);
        Result.Named.insert(Real);
        IsListed = true;
      }
    }
    Listing Found = listFolder(Folder, /*FollowsLinks=*/!IsListed);
    if (IsListed) {
      // Files elsewhere may be the only ones to include a header that is here.
      for (const std::string &File : Found.Files)
        if (isHeader(File))
          InFolders.push_back(realPath(File));
      addLacking(Found);
      return Error::success();
    }
    if (Found.Files.empty() && Found.Gaps.empty())
      return createStringError(Path + ": no C, C++ or CUDA file there");
    append_range(Result.Gaps, Found.Gaps);
    for (const std::string &File : Found.Files)
      cantFail(selectFile(File));
    Folders.push_back(Folder);
    return Error::success();
  }

  /// Takes the sources of a folder that the database is meant to cover.
  void addLacking(const Listing &Found) {
    // A folder that cannot be read may hold files that would be checked.
    if (!hasCudaCommand() && !Paths.empty())
      append_range(Result.Gaps, Found.Gaps);
    for (const std::string &File : Found.Files) {
      if (isHeader(File) || ByFile.contains(File) ||
          ByFile.contains(realPath(File)))
        continue;
      // CMake's FindCUDA, for one, keeps its commands out of the database.
      if (File.ends_with(".cu") && !hasCudaCommand())
        Borrowers.insert(File);
      else
        Result.Unlisted.insert(File);
    }
  }

  CompileCommand commandFor(const std::string &File) {
    CompileCommand Command = Result.borrow(File, Result.Listed);
    for (const std::string &Folder : Folders)
      for (const char *Guess : {"", "/include", "/../include"})
        if (!Asked.Flags && isWithin(File, Folder) &&
            sys::fs::is_directory(Folder + Guess))
          append_values(Command.CommandLine, "-I", Folder + Guess);
    append_range(Command.CommandLine, Typed);
    return Command;
  }

  /// Gives commands to the files that have none. One that another file
  /// includes is checked through that.
  void addBorrowers() {
    std::vector<CompileCommand> All = Result.Commands;
    for (const std::string &File : Borrowers) {
      const std::string Real = realPath(File);
      Run.Own.add(Real);
      Result.Named.insert(Real);
      if (isHeader(File)) {
        ThroughIncluders.push_back(Real);
        Result.Headers.push_back(commandFor(Real));
      } else {
        All.push_back(commandFor(File));
      }
    }
    Result.Named.insert(InFolders.begin(), InFolders.end());
    if (All.size() == Result.Listed && ThroughIncluders.empty() &&
        (InFolders.empty() || Wanted.size() == Result.Listed))
      return;
    TextIndex Text(Run, All);
    const StringSet<> Included = Text.includedBy(BitVector(All.size(), true));
    for (const CompileCommand &Command : drop_begin(All, Result.Listed)) {
      if (const std::string Real = realPath(Command.Filename);
          Included.contains(Real)) {
        ThroughIncluders.push_back(Real);
        Result.Headers.push_back(Command);
      } else {
        Wanted.insert(Result.Commands.size());
        Result.Commands.push_back(Command);
      }
    }
    for (const BitVector Readers = Text.readersOf(ThroughIncluders);
         const size_t Index : Readers.set_bits())
      if (Index < Result.Listed)
        Wanted.insert(Index);
    for (const BitVector Readers = Text.readersOf(InFolders);
         const size_t Index : Readers.set_bits())
      if (Index < Result.Listed && !Wanted.contains(Index))
        Result.Includers.push_back(Index);
  }

  void undoBuildChanges(const EarlierBuild &Earlier) {
    auto IsNew = [&](StringRef Word) {
      return Earlier.NewWords.contains(Word.str());
    };
    for (CompileCommand &Command : Result.Commands)
      erase_if(Command.CommandLine, [&](StringRef Arg) {
        return Arg.consume_front("-D") && IsNew(Arg.split('=').first);
      });
    for (const std::string &File : Earlier.DeletedSources) {
      if (Paths.empty())
        Result.Wanted.push_back(Result.Commands.size());
      Result.Commands.push_back(commandFor(File));
    }
  }

  Session &Run;
  const Request &Asked;
  ArrayRef<std::string> Paths;
  Inputs Result;
  std::vector<std::string> Typed;
  /// The database's commands, by the real paths of their files.
  StringMap<std::vector<size_t>> ByFile;
  std::optional<bool> HasCudaCommand;
  DenseSet<size_t> Wanted;
  /// The files to be checked that the database lacks.
  std::set<std::string> Borrowers;
  /// The files whose includers are checked, and the headers in listed folders.
  std::vector<std::string> ThroughIncluders, InFolders;
  /// Named, and not in the database.
  std::vector<std::string> Folders;
};

} // namespace

Expected<std::map<std::string, std::vector<std::string>>>
pathsByDatabase(const Request &Asked) {
  auto DatabaseOf = [&](StringRef Path) {
    return Asked.Database.empty() && !Asked.Flags
               ? findDatabase(Path).value_or("")
               : Asked.Database;
  };
  std::map<std::string, std::vector<std::string>> Result;
  for (const std::string &Path : Asked.Paths) {
    if (auto Code = sys::fs::access(Path, sys::fs::AccessMode::Exist))
      return createFileError(Path, Code);
    Result[DatabaseOf(Path)].push_back(Path);
  }
  if (Result.empty() &&
      Result.try_emplace(DatabaseOf(".")).first->first.empty())
    return createStringError("nothing to check: name files or folders, "
                             "or a build folder with -p");
  return Result;
}

Expected<Inputs> findInputs(Session &Run, const std::string &Database,
                            ArrayRef<std::string> Paths) {
  return Finder(Run, Paths).find(Database);
}

} // namespace cudaleak::driver
