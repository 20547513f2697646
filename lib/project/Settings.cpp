// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads our entries from `.clang-tidy` files.

#include "project/Settings.h"
#include "project/Paths.h"
#include "report/Nearest.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"
#include <map>

using namespace llvm;

namespace cudaleak::project {

static constexpr StringLiteral Prefix = "cudaleak-";

static StringRef baseFor(StringRef Path, StringRef Source, StringRef Fallback) {
  for (StringRef Dir : ancestors(Source))
    if (sys::fs::exists(Dir + "/.clang-tidy") &&
        sys::fs::exists(absolutePath(Path, Dir)))
      return Dir;
  return Fallback;
}

void Settings::addModel(StringRef Name, StringRef Directory) {
  std::string Model =
      Name.find_first_of("./") == StringRef::npos &&
              !sys::fs::is_regular_file(absolutePath(Name, Directory))
          ? Name.str()
          : realPath(Name, Directory);
  if (!is_contained(Models, Model))
    Models.push_back(Model);
}

Error Settings::set(StringRef Key, StringRef Value, StringRef Source,
                    StringRef Fallback) {
  if (!Key.starts_with(Prefix))
    return Error::success();
  StringRef Option = Key.rsplit('.').second;
  if (Option == "Model") {
    for (StringRef Name : split(Value, ';'))
      if (!(Name = Name.trim()).empty())
        addModel(Name, baseFor(Name, Source, Fallback));
  } else if (Option == "AssumeCallsThrow") {
    std::optional<bool> Flag =
        Value == "0" || Value == "1" ? Value == "1" : yaml::parseBool(Value);
    if (!Flag)
      return createStringError("'" + Key + "' must be true or false, not '" +
                               Value + "'");
    AssumeCallsThrow |= *Flag;
  } else if (Option == "Summaries") {
    if (Value == "auto")
      Summaries = Summaries.empty() ? "auto" : Summaries;
    else if (!Value.empty())
      Summaries = realPath(Value, baseFor(Value, Source, Fallback));
  } else {
    return createStringError(
        "unknown option '" + Key + "'" +
        report::didYouMean(Option, {"Model", "AssumeCallsThrow", "Summaries"}));
  }
  return Error::success();
}

std::string ourGlobs(StringRef Globs) {
  SmallVector<StringRef> All;
  SplitString(Globs, All, ",\r\n");
  std::string Ours;
  for (StringRef Glob : All)
    if (Glob.contains(Prefix))
      Ours += ("," + Glob.trim()).str();
  return Ours;
}

namespace {

struct ConfigFile {
  std::string Checks;
  std::map<std::string, std::string> Options;
  bool Inherits = false;
};

/// A scalar's value, or those of a list's elements joined by \p Separator.
std::string textOf(yaml::Node *Node, StringRef Separator = ",") {
  SmallString<64> Storage;
  if (auto *Scalar = dyn_cast_or_null<yaml::ScalarNode>(Node))
    return Scalar->getValue(Storage).str();
  if (auto *Block = dyn_cast_or_null<yaml::BlockScalarNode>(Node))
    return Block->getValue().str();
  std::vector<std::string> Items;
  if (auto *List = dyn_cast_or_null<yaml::SequenceNode>(Node))
    for (yaml::Node &Item : *List)
      Items.push_back(textOf(&Item));
  return join(Items, Separator);
}

/// Takes a map, or the older list of `key` and `value` pairs.
void readOptions(yaml::Node *Node, std::map<std::string, std::string> &Into) {
  if (auto *Map = dyn_cast_or_null<yaml::MappingNode>(Node)) {
    for (yaml::KeyValueNode &Entry : *Map) {
      std::string Key = textOf(Entry.getKey());
      Into[Key] = textOf(Entry.getValue(), ";");
    }
  } else if (auto *List = dyn_cast_or_null<yaml::SequenceNode>(Node)) {
    for (yaml::Node &Item : *List) {
      std::map<std::string, std::string> Pair;
      readOptions(&Item, Pair);
      Into[Pair["key"]] = Pair["value"];
    }
  }
}

Expected<ConfigFile> parseConfig(MemoryBufferRef Text) {
  SourceMgr Sources;
  std::string Failure;
  Sources.setDiagHandler(
      [](const SMDiagnostic &Problem, void *Context) {
        if (auto &First = *static_cast<std::string *>(Context); First.empty())
          First = (Problem.getFilename() + ":" + Twine(Problem.getLineNo()) +
                   ": " + Problem.getMessage())
                      .str();
      },
      &Failure);
  yaml::Stream Documents(Text, Sources);
  ConfigFile File;
  if (auto *Top =
          dyn_cast_or_null<yaml::MappingNode>(Documents.begin()->getRoot()))
    for (yaml::KeyValueNode &Entry : *Top) {
      std::string Key = textOf(Entry.getKey());
      if (Key == "Checks")
        File.Checks = ourGlobs(textOf(Entry.getValue()));
      else if (Key == "CheckOptions")
        readOptions(Entry.getValue(), File.Options);
      else if (Key == "InheritParentConfig")
        File.Inherits = yaml::parseBool(textOf(Entry.getValue())) == true;
    }
  // A broken file that does not name us is not our concern.
  if (!Failure.empty() && Text.getBuffer().contains(Prefix))
    return createStringError(Failure);
  return File;
}

} // namespace

Expected<Config> readConfig(StringRef Source) {
  Config Result;
  StringSet<> Overridden;
  for (StringRef Dir : ancestors(Source)) {
    std::string Path = absolutePath(".clang-tidy", Dir);
    if (!sys::fs::is_regular_file(Path))
      continue;
    auto Text = MemoryBuffer::getFile(Path);
    if (!Text)
      return createFileError(Path, Text.getError());
    Expected<ConfigFile> File = parseConfig(**Text);
    if (!File)
      return File.takeError();
    Result.Checks.insert(0, File->Checks);
    for (const auto &[Key, Value] : File->Options)
      if (Overridden.insert(Key).second)
        if (Error Failure = Result.Analysis.set(Key, Value, Path, Dir))
          return createFileError(Path, std::move(Failure));
    if (!File->Inherits)
      break;
  }
  return Result;
}

} // namespace cudaleak::project
