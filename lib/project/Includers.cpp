// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Follows `#include` lines through the project's files.

#include "project/Includers.h"
#include "project/Paths.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang;

namespace cudaleak::project {
namespace {

/// Which files include which, under one list of search folders.
class IncludeGraph {
public:
  IncludeGraph(std::vector<std::string> Dirs, Snapshot &Files)
      : Dirs(std::move(Dirs)), Files(Files) {}

  void add(const std::string &Source) {
    std::vector<std::string> Work{Source};
    while (!Work.empty()) {
      std::string File = std::move(Work.back());
      Work.pop_back();
      if (!Seen.insert(File).second)
        continue;
      for (const std::string &Header : includesOf(File)) {
        Includers[Header].push_back(File);
        Work.push_back(Header);
      }
    }
  }

  StringSet<> includersOf(ArrayRef<std::string> Headers) {
    StringSet<> Found;
    std::vector<std::string> Work = Headers;
    while (!Work.empty()) {
      std::string File = std::move(Work.back());
      Work.pop_back();
      if (Found.insert(File).second)
        append_range(Work, Includers[File]);
    }
    return Found;
  }

private:
  std::vector<std::string> includesOf(StringRef File) {
    std::vector<std::string> Result;
    if (!isFile(File))
      return Result;
    for (const auto &Directive :
         Files.directives(File).value_or(Directives())) {
      if (Directive.Kind != dependency_directives_scan::pp_include ||
          Directive.Tokens.size() < 3)
        continue;
      const auto &Name = Directive.Tokens[2];
      StringRef Spelling =
          Files.contents(File)->substr(Name.Offset, Name.Length).trim("<>\"");
      auto Try = [&](StringRef Dir) {
        std::string Path = absolutePath(Spelling, Dir);
        if (!isFile(Path))
          return false;
        auto [It, IsNew] = RealPaths.try_emplace(Path);
        Result.push_back(IsNew ? It->second = realPath(Path) : It->second);
        return true;
      };
      if (!Try(sys::path::parent_path(File)))
        std::ignore = any_of(Dirs, Try);
    }
    return Result;
  }

  bool isFile(StringRef Path) {
    const ErrorOr<vfs::Status> &Status = Files.status(Path);
    return Status && Status->isRegularFile();
  }

  std::vector<std::string> Dirs;
  Snapshot &Files;
  StringSet<> Seen;
  StringMap<std::string> RealPaths;
  StringMap<std::vector<std::string>> Includers;
};

} // namespace

std::vector<size_t> findIncluders(ArrayRef<std::string> Headers,
                                  ArrayRef<CompileCommand> Commands,
                                  Snapshot &Files) {
  std::map<std::vector<std::string>, std::vector<size_t>> ByDirs;
  for (auto [Index, Command] : enumerate(Commands)) {
    std::vector<std::string> Dirs;
    HostFlags Flags =
        expectedToOptional(readCommand(Command)).value_or(HostFlags());
    for (const auto &[Dir, IsSystem] : Flags.IncludeDirs)
      if (!IsSystem)
        Dirs.push_back(Dir);
    ByDirs[Dirs].push_back(Index);
  }

  std::vector<size_t> Result;
  for (const auto &[Dirs, Indices] : ByDirs) {
    IncludeGraph Graph(Dirs, Files);
    for (size_t Index : Indices)
      Graph.add(Commands[Index].Filename);
    StringSet<> Found = Graph.includersOf(Headers);
    copy_if(Indices, std::back_inserter(Result), [&](size_t Index) {
      return Found.contains(Commands[Index].Filename);
    });
  }
  return Result;
}

} // namespace cudaleak::project
