// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads our entries from `.clang-tidy` files.

#include "project/config/Settings.h"
#include "checks/Checks.h"
#include "report/Sources.h"
#include "support/Nearest.h"
#include "support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/ConvertUTF.h"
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

/// The folder of the nearest `.clang-tidy` that holds \p Text.
static StringRef folderSaying(StringRef Text, StringRef Source,
                              StringRef Fallback) {
  for (StringRef Dir : ancestors(Source))
    if (auto File = MemoryBuffer::getFile(Dir + "/.clang-tidy");
        File && (*File)->getBuffer().contains(Text))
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
  } else if (Option == "Exclude") {
    for (StringRef Glob : split(Value, ';'))
      if (!(Glob = Glob.trim()).empty())
        if (Error Failure =
                Excluded.add(Glob, folderSaying(Glob, Source, Fallback)))
          return Failure;
  } else if (Option == "Summaries") {
    if (Value == "auto")
      Summaries = Summaries.empty() ? "auto" : Summaries;
    else if (!Value.empty())
      Summaries = realPath(Value, baseFor(Value, Source, Fallback));
  } else {
    return createStringError("unknown option '" + Key + "'" +
                             didYouMean(Option, {"Model", "AssumeCallsThrow",
                                                 "Exclude", "Summaries"}));
  }
  return Error::success();
}

static bool matchesOurs(StringRef Glob) {
  Glob.consume_front("-");
  std::optional<GlobPattern> Pattern =
      expectedToOptional(GlobPattern::create(Glob));
  return Pattern && !Glob.trim('*').empty() &&
         any_of(checks::checkNames(),
                [&](StringRef Check) { return Pattern->match(Check); });
}

std::string ourGlobs(StringRef Globs) {
  SmallVector<StringRef> All;
  SplitString(Globs, All, ",\r\n");
  std::string Ours;
  for (StringRef Glob : All)
    if (Glob.contains(Prefix) || matchesOurs(Glob.trim()))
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

/// The text in UTF-8, with plain spaces for those that do not break.
Expected<std::string> normalize(MemoryBufferRef File) {
  const ArrayRef<char> Bytes(File.getBufferStart(), File.getBufferSize());
  std::string Text;
  if (!hasUTF16ByteOrderMark(Bytes) || !convertUTF16ToUTF8String(Bytes, Text))
    Text = File.getBuffer();
  if (StringRef(Text).contains('\0'))
    return createStringError(File.getBufferIdentifier() +
                             ": not a text file; save it as UTF-8");
  return join(split(report::validUTF8(Text), "\u00A0"), " ");
}

Expected<ConfigFile> parseConfig(MemoryBufferRef Saved) {
  Expected<std::string> Normal = normalize(Saved);
  if (!Normal)
    return Normal.takeError();
  const MemoryBufferRef Text(*Normal, Saved.getBufferIdentifier());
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
  yaml::Node *Root = Documents.begin()->getRoot();
  if (auto *Top = dyn_cast_or_null<yaml::MappingNode>(Root)) {
    for (yaml::KeyValueNode &Entry : *Top) {
      yaml::Node *Name = Entry.getKey();
      std::string Key = textOf(Name);
      if (Key == "Checks")
        File.Checks = ourGlobs(textOf(Entry.getValue()));
      else if (Key == "CheckOptions")
        readOptions(Entry.getValue(), File.Options);
      else if (Key == "InheritParentConfig")
        File.Inherits = yaml::parseBool(textOf(Entry.getValue())) == true;
      else if (Name && (Key.empty() || !all_of(Key, isAlnum) ||
                        StringRef(Key).starts_with_insensitive("check")))
        Documents.printError(Name, "unknown key '" + Key + "'");
    }
  } else if (Root && !isa<yaml::NullNode>(Root)) {
    Documents.printError(Root, "expected keys and values");
  }
  // A broken file that does not name us is not our concern.
  if (!Failure.empty() && Text.getBuffer().contains(Prefix.drop_back()))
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
    // clang-tidy passes an empty file over.
    if ((*Text)->getBufferSize() == 0)
      continue;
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
