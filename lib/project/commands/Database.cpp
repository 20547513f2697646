// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds and reads compilation databases.

#include "project/commands/Database.h"
#include "project/commands/Nvcc.h"
#include "report/JSON.h"
#include "report/Sources.h"
#include "support/Paths.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang::tooling;

namespace cudaleak::project {

static constexpr StringLiteral DatabaseName = "compile_commands.json";

/// Clang's own reader takes the file for YAML: it accepts one that is cut
/// short, and rejects keys that it does not know.
static bool fromJSON(const json::Value &Value, CompileCommand &Command,
                     json::Path Where) {
  json::ObjectMapper Entry(Value, Where);
  if (!Entry || !Entry.map("directory", Command.Directory) ||
      !Entry.map("file", Command.Filename) ||
      !Entry.mapOptional("output", Command.Output))
    return false;
  if (Value.getAsObject()->get("arguments"))
    return Entry.map("arguments", Command.CommandLine);
  std::string Line;
  if (!Entry.map("command", Line))
    return false;
  Command.CommandLine = splitWords(Line);
  return true;
}

static std::string fileIn(StringRef Path) {
  return sys::fs::is_directory(Path)
             ? (Path.rtrim('/') + "/" + DatabaseName).str()
             : Path.str();
}

std::string databaseFile(StringRef Path) { return realPath(fileIn(Path)); }

Expected<std::vector<CompileCommand>> loadDatabase(StringRef Path) {
  const std::string File = fileIn(Path);
  auto Buffer = MemoryBuffer::getFile(File);
  if (!Buffer)
    return createStringError(
        File + ": " + Buffer.getError().message() +
        "; CMake writes a database with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  auto Broken = [&](const Twine &Cause) {
    return createStringError(File + ": not a compilation database: " + Cause);
  };
  Expected<json::Value> Root =
      report::parseShallow(report::dropByteOrderMark((*Buffer)->getBuffer()));
  if (!Root)
    return Broken(toString(Root.takeError()));
  const json::Array *Entries = Root->getAsArray();
  if (!Entries)
    return Broken("expected an array");

  std::string Folder = absolutePath(sys::path::parent_path(File));
  std::vector<CompileCommand> Commands;
  json::Path::Root Errors;
  json::Path Top(Errors);
  for (auto [Index, Entry] : enumerate(*Entries)) {
    CompileCommand Command;
    if (!fromJSON(Entry, Command, Top.index(Index)))
      return Broken(toString(Errors.getError()));
    Command.Directory = absolutePath(Command.Directory, Folder);
    Command.Filename = absolutePath(Command.Filename, Command.Directory);
    Commands.push_back(std::move(Command));
  }
  return Commands;
}

/// The newest database in \p Dir or up to \p Depth levels below it.
static void findNewest(const std::string &Dir, unsigned Depth,
                       std::pair<sys::TimePoint<>, std::string> &Newest) {
  std::string File = absolutePath(DatabaseName, Dir);
  if (sys::fs::file_status Status; !sys::fs::status(File, Status)) {
    Newest = std::max(Newest, {Status.getLastModificationTime(), File});
    return;
  }
  std::error_code Code;
  for (sys::fs::directory_iterator It(Dir, Code), End;
       Depth && It != End && !Code; It.increment(Code))
    findNewest(It->path(), Depth - 1, Newest);
}

static bool isBuildFolder(StringRef Name) {
  return Name.contains_insensitive("build") || Name == "out";
}

std::optional<std::string> findDatabase(StringRef Start) {
  std::string Inside = absolutePath(DatabaseName, Start);
  for (StringRef Dir : ancestors(Inside)) {
    if (std::string File = absolutePath(DatabaseName, Dir);
        sys::fs::exists(File))
      return File;
    std::pair<sys::TimePoint<>, std::string> Newest;
    std::error_code Code;
    // Only a project has build folders; /tmp and a home folder hold others'.
    if (any_of(std::array{"/CMakeLists.txt", "/meson.build", "/.git"},
               [&](const char *Mark) { return sys::fs::exists(Dir + Mark); }))
      for (sys::fs::directory_iterator It(Dir, Code), End; It != End && !Code;
           It.increment(Code))
        if (isBuildFolder(sys::path::filename(It->path())))
          findNewest(It->path(), /*Depth=*/2, Newest);
    if (!Newest.second.empty())
      return Newest.second;
    if (sys::fs::exists(Dir + "/.git"))
      break;
  }
  return std::nullopt;
}

} // namespace cudaleak::project
