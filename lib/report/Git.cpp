// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Asks `git` for the earlier contents of changed files. Nothing is checked
/// out, so the working tree and the index stay as they are.

#include "report/Git.h"
#include "report/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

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
  if (Own)
    for (StringRef File : Files)
      // Spelled as the files spell it, in case a link leads there.
      if (std::optional<std::string> Below = pathBelow(*Own, File))
        return File.drop_back(Below->size() + 1).str();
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
  SmallVector<StringRef, 2> Names;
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
                                 StringRef Input = "") {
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
  append_range(Command, Arguments);
  if (sys::ExecuteAndWait(*Program, Command, std::nullopt,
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

static Error readOldFiles(ArrayRef<OldFile> Files, StringRef Root,
                          Overlay &Before) {
  std::string Request;
  for (const OldFile &File : Files)
    Request += (File.Blob + "\n").str();
  Expected<std::string> Reply = git(Root, {"cat-file", "--batch"}, Request);
  if (!Reply)
    return Reply.takeError();

  StringRef Rest = *Reply;
  for (const OldFile &File : Files) {
    // Each reply is "BLOB blob SIZE\nCONTENTS\n".
    auto [Header, Body] = Rest.split('\n');
    size_t Size = 0;
    if (Header.rsplit(' ').second.getAsInteger(10, Size))
      return createFileError(File.Names.front(),
                             createStringError("git cat-file: " + Header));
    StringRef Text = Body.take_front(Size);
    Rest = Body.substr(Size + 1);
    if (!Text.contains('\0'))
      for (StringRef Name : File.Names)
        Before[(Root + "/" + Name).str()] = Text;
  }
  return Error::success();
}

Expected<Change> changeSince(StringRef Revision, StringRef Root) {
  std::string Base, Differences, Untracked;
  if (Error Failure = baseCommit(Revision, Root).moveInto(Base))
    return Failure;
  if (Error Failure = git(Root, {"diff", "--raw", "-z", "--no-abbrev",
                                 "--find-renames", Base, "--"})
                          .moveInto(Differences))
    return Failure;
  if (Error Failure =
          git(Root, {"ls-files", "-z", "--others", "--exclude-standard"})
              .moveInto(Untracked))
    return Failure;

  auto Next = [](StringRef &List) {
    auto [First, Rest] = List.split('\0');
    List = Rest;
    return First;
  };
  Change Result;
  for (StringRef List = Untracked; !List.empty();)
    Result.Added.insert((Root + "/" + Next(List)).str());

  std::vector<OldFile> OldFiles;
  for (StringRef List = Differences; !List.empty();) {
    // Each record is ":OLDMODE NEWMODE OLDBLOB NEWBLOB STATUS", then a name,
    // and for a rename a second one.
    SmallVector<StringRef> Fields(split(Next(List), ' '));
    Fields.resize(5);
    OldFile File{Fields[2], {Next(List)}};
    if (Fields[4].starts_with('R'))
      File.Names.push_back(Next(List));
    bool WasRegularFile = Fields[0].starts_with(":100");
    if (WasRegularFile)
      OldFiles.push_back(std::move(File));
    else if (Fields[4] == "A")
      Result.Added.insert((Root + "/" + File.Names.front()).str());
  }
  if (Error Failure = readOldFiles(OldFiles, Root, Result.Before))
    return Failure;
  return Result;
}

} // namespace cudaleak::report
