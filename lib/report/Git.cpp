// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Asks `git` for the earlier contents of changed files. Nothing is checked
/// out, so the working tree and the index stay as they are.

#include "report/Git.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include <unistd.h>

using namespace llvm;

namespace cudaleak::report {

std::optional<std::string> enclosingRepository(StringRef Path) {
  for (; !Path.empty(); Path = sys::path::parent_path(Path))
    if (sys::fs::exists(Path + "/.git"))
      return Path.str();
  return std::nullopt;
}

std::string projectRoot(ArrayRef<std::string> Files) {
  SmallString<256> Here(".");
  std::ignore = sys::fs::real_path(".", Here);
  std::optional<std::string> Own = enclosingRepository(Here);
  if (Files.empty())
    return Own.value_or(std::string(Here));
  if (Own && any_of(Files, [&](StringRef File) {
        return pathBelow(*Own, File).has_value();
      }))
    return *Own;
  return enclosingRepository(Files.front()).value_or(std::string(Here));
}

namespace {
class TemporaryFile {
public:
  TemporaryFile() : Status(sys::fs::createTemporaryFile("cudaleak", "", Path)) {
    Remover.setFile(Path, !Status);
  }

  SmallString<128> Path;
  std::error_code Status;

private:
  FileRemover Remover;
};

/// A file that the commit holds, and the names it is listed under.
struct OldFile {
  StringRef Blob;
  SmallVector<std::string, 2> Names;
};
} // namespace

static Expected<std::string> contents(const TemporaryFile &File) {
  auto Buffer = MemoryBuffer::getFile(File.Path);
  if (!Buffer)
    return createFileError(File.Path, Buffer.getError());
  return (*Buffer)->getBuffer().str();
}

/// Gives git's output, or its first line of complaint as an error.
static Expected<std::string> git(StringRef Root, ArrayRef<StringRef> Arguments,
                                 StringRef Input = "", bool IsNested = false) {
  ErrorOr<std::string> Program = sys::findProgramByName("git");
  if (!Program)
    return createStringError("'git' is not on PATH");
  TemporaryFile In, Out, Err;
  for (const TemporaryFile *File : {&In, &Out, &Err})
    if (File->Status)
      return createFileError(File->Path, File->Status);
  if (Error Failure = replaceFile(In.Path, Input))
    return Failure;

  SmallVector<StringRef> Command = {"git", "-C", Root};
  // A hook is told where its own repository is, which is wrong for a submodule.
  std::vector<StringRef> Environment;
  for (char **Entry = environ; *Entry; ++Entry)
    if (!IsNested ||
        !is_contained({"GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"},
                      StringRef(*Entry).split('=').first))
      Environment.emplace_back(*Entry);
  append_range(Command, Arguments);
  if (sys::ExecuteAndWait(*Program, Command, Environment,
                          {In.Path, Out.Path, Err.Path}) == 0)
    return contents(Out);
  Expected<std::string> Complaint = contents(Err);
  if (!Complaint)
    return Complaint;
  return createStringError("git " + Arguments.front() + ": " +
                           StringRef(*Complaint).split('\n').first);
}

static Expected<std::string> baseCommit(StringRef Revision, StringRef Root) {
  Expected<std::string> Named =
      git(Root, {"rev-parse", "--verify", "--end-of-options",
                 (Revision + "^{commit}").str()});
  if (!Named)
    return createStringError("cannot find commit '" + Revision + "' in '" +
                             Root + "' (" + toString(Named.takeError()) + ")");
  StringRef Commit = StringRef(*Named).trim();
  // A shallow clone may hold both commits and no history that joins them.
  std::optional<std::string> Fork =
      expectedToOptional(git(Root, {"merge-base", Commit, "HEAD"}));
  return (Fork ? StringRef(*Fork).trim() : Commit).str();
}

static StringRef takeName(StringRef &List) {
  auto [First, Rest] = List.split('\0');
  List = Rest;
  return First;
}

namespace {

/// Reads the change in one repository or submodule.
class ChangeReader {
public:
  ChangeReader(std::string Root, bool IsNested,
               function_ref<bool(StringRef)> Matters, Change &Result)
      : Root(std::move(Root)), IsNested(IsNested), Matters(Matters),
        Result(Result) {}

  Error read(StringRef Base) {
    std::string Differences, Untracked;
    auto Diff = [&](StringRef Renames) {
      return run({"diff", "--raw", "-z", "--no-abbrev", "--no-relative",
                  "--ignore-submodules=none", Renames, Base, "--"})
          .moveInto(Differences);
    };
    // To find edited files that were renamed, Git needs all the old contents.
    if (errorToBool(Diff("--find-renames")))
      if (Error Failure = Diff("--find-renames=100%"))
        return Failure;
    if (Error Failure =
            run({"ls-files", "-z", "--others", "--exclude-standard"})
                .moveInto(Untracked))
      return Failure;
    for (StringRef List = Untracked; !List.empty();)
      Result.Added.insert(pathOf(takeName(List)));
    for (StringRef List = Differences; !List.empty();)
      readRecord(List);
    return readOldFiles();
  }

private:
  Expected<std::string> run(ArrayRef<StringRef> Arguments,
                            StringRef Input = "") {
    return git(Root, Arguments, Input, IsNested);
  }

  std::string pathOf(StringRef Name) const { return (Root + "/" + Name).str(); }

  /// Each is ":OLDMODE NEWMODE OLDBLOB NEWBLOB STATUS", then a name, and for a
  /// rename a second one.
  void readRecord(StringRef &List) {
    constexpr StringLiteral Submodule = "160000";
    SmallVector<StringRef> Fields(split(takeName(List).substr(1), ' '));
    Fields.resize(5);
    OldFile File{Fields[2], {pathOf(takeName(List))}};
    if (Fields[4].starts_with('R'))
      File.Names.push_back(pathOf(takeName(List)));
    const std::string &Path = File.Names.back();
    if (Fields[4] == "A") {
      Result.Added.insert(Fields[1] == Submodule ? Path + "/" : Path);
      Result.Tracked.insert(Path);
    } else if (Fields[0].starts_with("100")) {
      Result.Edited.insert(File.Names.begin(), File.Names.end());
      if (Fields[4] == "D")
        Result.Deleted.insert(Path);
      else if (File.Names.size() > 1)
        Result.Renamed.insert(Path);
      if (any_of(File.Names, Matters))
        OldFiles.push_back(std::move(File));
    } else if (Fields[0] != Submodule || !sys::fs::exists(Path + "/.git") ||
               errorToBool(
                   ChangeReader(Path, /*IsNested=*/true, Matters, Result)
                       .read(Fields[2]))) {
      Result.Unknown.insert(Path);
    }
  }

  Error readOldFiles() {
    std::string Request;
    for (const OldFile &File : OldFiles)
      Request += (File.Blob + "\n").str();
    Expected<std::string> Reply = run({"cat-file", "--batch"}, Request);
    if (!Reply)
      return Reply.takeError();
    StringRef Rest = *Reply;
    for (const OldFile &File : OldFiles) {
      // Each reply is "BLOB blob SIZE\nCONTENTS\n".
      auto [Header, Body] = Rest.split('\n');
      size_t Size = 0;
      if (Header.rsplit(' ').second.getAsInteger(10, Size))
        return createFileError(File.Names.front(),
                               createStringError("git cat-file: " + Header));
      const StringRef Text = Body.take_front(Size);
      Rest = Body.substr(Size + 1);
      if (!Text.contains('\0'))
        for (const std::string &Name : File.Names)
          Result.Before[Name] = Text;
    }
    return Error::success();
  }

  const std::string Root;
  const bool IsNested;
  function_ref<bool(StringRef)> Matters;
  Change &Result;
  std::vector<OldFile> OldFiles;
};

} // namespace

bool Change::adds(StringRef File) const {
  for (StringRef Path = File; !Path.empty();
       Path = sys::path::parent_path(Path))
    if (Added.contains(Path == File ? Path.str() : (Path + "/").str()))
      return true;
  return false;
}

Expected<Change> changeSince(StringRef Revision, StringRef Root,
                             function_ref<bool(StringRef)> Matters) {
  Expected<std::string> Base = baseCommit(Revision, Root);
  if (!Base)
    return Base.takeError();
  Change Result;
  if (Error Failure =
          ChangeReader(Root.str(), /*IsNested=*/false, Matters, Result)
              .read(*Base))
    return Failure;
  return Result;
}

Expected<std::set<std::string>> trackedFiles(StringRef Root) {
  Expected<std::string> All =
      git(Root, {"ls-files", "-z", "--recurse-submodules"});
  if (!All)
    return All.takeError();
  std::set<std::string> Files;
  for (StringRef List = *All; !List.empty();)
    Files.insert((Root + "/" + takeName(List)).str());
  return Files;
}

} // namespace cudaleak::report
