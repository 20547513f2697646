// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Takes unity files apart, and tells targets and configurations from commands.

#include "project/commands/Build.h"
#include "project/commands/Languages.h"
#include "support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

std::string canonical(StringRef File) {
  return realPath(sys::path::parent_path(File)) + "/" +
         sys::path::filename(File).str();
}

/// Empty unless the file does nothing but include sources.
static std::vector<std::string> sourcesOfUnity(StringRef File) {
  if (!sys::path::filename(File).contains_insensitive("unity"))
    return {};
  auto Text = MemoryBuffer::getFile(File);
  std::vector<std::string> Sources;
  for (StringRef Line : split(Text ? (*Text)->getBuffer() : "", '\n')) {
    if (Line = Line.trim(); Line.empty() || Line.starts_with("//") ||
                            (Line.starts_with("/*") && Line.ends_with("*/")))
      continue;
    if (!Line.consume_front("#include"))
      return {};
    Sources.push_back(canonical(
        absolutePath(Line.trim(" \t\"<>"), sys::path::parent_path(File))));
    if (!isSource(Sources.back()) || !sys::fs::exists(Sources.back()))
      return {};
  }
  return Sources;
}

void Build::add(CompileCommand Command) {
  Command.Filename = canonical(Command.Filename);
  // The header is part of each file of the target.
  if (isInert(Command.Filename) ||
      sys::path::filename(Command.Filename).starts_with("cmake_pch."))
    return;
  const std::vector<std::string> Sources = sourcesOfUnity(Command.Filename);
  for (const std::string &Source : Sources) {
    Unities[Commands.size()] = Command;
    Commands.emplace_back(Command).Filename = Source;
  }
  if (Sources.empty())
    Commands.push_back(std::move(Command));
}

CompileCommand Build::borrow(const std::string &File, size_t Count) const {
  CompileCommand Command(realPath("."), File, {"cc"}, "");
  auto Closeness = [&](const CompileCommand &Other) {
    return std::tuple(unreadLanguage(Other.Filename).empty(),
                      commonDepth(File, Other.Filename),
                      Other.Filename.ends_with(".cu") ==
                          (File.ends_with(".cu") || isHeader(File)));
  };
  const ArrayRef<CompileCommand> Known = ArrayRef(Commands).take_front(Count);
  const auto *Nearest = max_element(Known, [&](const auto &A, const auto &B) {
    return Closeness(A) < Closeness(B);
  });
  const std::optional<HostFlags> Flags =
      Nearest == Known.end() ? std::nullopt
                             : expectedToOptional(readCommand(*Nearest));
  if (!Flags)
    return Command;
  std::vector<std::string> &Args = Command.CommandLine;
  Command.Directory = Nearest->Directory;
  for (const auto &[Dir, IsSystem] : Flags->IncludeDirs)
    append_values(Args, IsSystem ? "-isystem" : "-I", Dir);
  for (const std::string &Dir : Flags->OtherDirs)
    append_values(Args, "-idirafter", Dir);
  append_range(Args, Flags->Macros);
  if (!Flags->Standard.empty())
    Args.push_back("-std=" + Flags->Standard);
  return Command;
}

static StringRef outputOf(const CompileCommand &Command) {
  ArrayRef<std::string> Args = Command.CommandLine;
  const auto *Flag = find(Args, "-o");
  return Args.end() - Flag > 1 ? Flag[1] : Command.Output;
}

std::string targetOf(const CompileCommand &Command) {
  const StringRef Output = outputOf(Command);
  for (StringRef Suffix : {".dir/", ".p/"})
    if (size_t End = Output.find(Suffix); End != StringRef::npos)
      return absolutePath(Output.take_front(End), Command.Directory);
  return "";
}

std::vector<unsigned> configurationsOf(ArrayRef<CompileCommand> Commands) {
  std::map<std::pair<StringRef, std::string>, std::vector<size_t>> Alike;
  for (auto [Index, Command] : enumerate(Commands))
    Alike[{Command.Filename, targetOf(Command)}].push_back(Index);
  // The names of the configurations are in the outputs, or else in the flags.
  auto Key = [&](size_t Index) {
    return std::pair(outputOf(Commands[Index]), Commands[Index].CommandLine);
  };
  std::vector<unsigned> Numbers(Commands.size());
  for (std::vector<size_t> &Indices : make_second_range(Alike)) {
    sort(Indices, [&](size_t A, size_t B) { return Key(A) < Key(B); });
    for (auto [Number, Index] : enumerate(Indices))
      Numbers[Index] = Number;
  }
  return Numbers;
}

} // namespace cudaleak::project
