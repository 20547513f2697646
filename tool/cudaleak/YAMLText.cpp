// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds where text can be added to a YAML file.

#include "tool/cudaleak/YAMLText.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cudaleak::tool {

/// Copies what is needed from LLVM's parser, whose nodes can be visited once.
class YAMLText::Reader {
public:
  explicit Reader(YAMLText &Result) : Result(Result) {}

  Error read() {
    SourceMgr Manager;
    Manager.setDiagHandler(
        [](const SMDiagnostic &Problem, void *Self) {
          std::string &First = static_cast<Reader *>(Self)->Problem;
          if (First.empty())
            First = ("line " + Twine(Problem.getLineNo()) + ": " +
                     Problem.getMessage())
                        .str();
        },
        this);
    // Comments may be in any encoding, but the parser takes only UTF-8.
    Parsed = Result.Text;
    if (!json::isUTF8(Parsed))
      std::replace_if(
          Parsed.begin(), Parsed.end(), [](char C) { return !isASCII(C); },
          '?');
    yaml::Stream Stream(Parsed, Manager);
    for (yaml::Document &Document : Stream) {
      yaml::Node *Root = Document.getRoot();
      if (Root && !isa<yaml::MappingNode, yaml::NullNode>(Root))
        Stream.printError(Root, "expected keys and values");
      if (InFirstDocument && isa_and_present<yaml::MappingNode>(Root)) {
        const size_t Start = offset(Root->getSourceRange().Start);
        const StringRef Before = Result.Text.take_front(Start);
        Result.IsNested = Before.ends_with(' ') ||
                          Before.rtrim().ends_with('{') ||
                          Result.Text.substr(Start).starts_with('{');
      }
      visit(Root, "");
      InFirstDocument = false;
    }
    return Problem.empty() ? Error::success() : createStringError(Problem);
  }

private:
  size_t offset(SMLoc Where) const {
    return Where.getPointer() - Parsed.data();
  }

  static std::string value(yaml::Node *Node) {
    SmallString<64> Storage;
    if (auto *Scalar = dyn_cast_if_present<yaml::ScalarNode>(Node))
      return Scalar->getValue(Storage).str();
    auto *Block = dyn_cast_if_present<yaml::BlockScalarNode>(Node);
    return Block ? Block->getValue().str() : "";
  }

  void addEntry(const std::string &Name, yaml::Node &Key, yaml::Node &Value) {
    Entry Added{Name, Style::Empty, offset(Key.getSourceRange().Start)};
    if (auto *Scalar = dyn_cast<yaml::ScalarNode>(&Value)) {
      StringRef Raw = Scalar->getRawValue().rtrim();
      bool Quoted = Raw.starts_with('"') || Raw.starts_with('\'');
      Added.Value = Quoted ? Style::Quoted : Style::Plain;
      Added.ValueEnd = offset(SMLoc::getFromPointer(Raw.end()));
    } else if (isa<yaml::BlockScalarNode>(Value)) {
      Added.Value = Style::BlockScalar;
    } else if (isa<yaml::SequenceNode>(Value)) {
      StringRef Rest = Result.Text.substr(Added.Begin).split(':').second;
      while (Rest.ltrim().starts_with('#'))
        Rest = Rest.ltrim().split('\n').second;
      Added.Value =
          Rest.ltrim().starts_with('[') ? Style::FlowList : Style::BlockList;
    }
    Result.Entries.push_back(std::move(Added));
  }

  void visit(yaml::Node *Node, const std::string &Path) {
    if (auto *List = dyn_cast_if_present<yaml::SequenceNode>(Node)) {
      for (yaml::Node &Element : *List)
        visit(&Element, Path);
    } else if (auto *Mapping = dyn_cast_if_present<yaml::MappingNode>(Node)) {
      for (yaml::KeyValueNode &Pair : *Mapping) {
        std::string Name = value(Pair.getKey());
        yaml::Node *Value = Pair.getValue();
        if (InFirstDocument && Path.empty() && !Name.empty() && Value)
          addEntry(Name, *Pair.getKey(), *Value);
        visit(Value, Path.empty() ? Name : join_items('.', Path, Name));
      }
    } else if (!Path.empty()) {
      Result.Scalars.emplace_back(Path, value(Node));
      if (InFirstDocument && !Result.Entries.empty() &&
          isa_and_present<yaml::ScalarNode, yaml::BlockScalarNode>(Node))
        Result.Entries.back().ScalarsEnd =
            Result.Text.take_front(offset(Node->getSourceRange().End))
                .rtrim()
                .size();
    }
  }

  YAMLText &Result;
  std::string Parsed;
  std::string Problem;
  bool InFirstDocument = true;
};

Expected<YAMLText> YAMLText::parse(StringRef Text) {
  YAMLText Result;
  Result.Text = Text;
  if (Error Failure = Reader(Result).read())
    return Failure;
  return Result;
}

std::vector<StringRef> YAMLText::scalars(StringRef Path) const {
  std::vector<StringRef> Found;
  for (const auto &[Where, Value] : Scalars)
    if (Where == Path)
      Found.push_back(Value);
  return Found;
}

bool YAMLText::keeps(const YAMLText &Old, StringRef Extended) const {
  auto Next = Scalars.begin();
  for (const auto &[Path, Value] : Old.Scalars) {
    // An empty value may have become a list.
    if (Path == Extended && Value.empty())
      continue;
    Next = std::find_if(Next, Scalars.end(), [&](const auto &New) {
      return New.first == Path &&
             (Path == Extended
                  ? New.second.starts_with(StringRef(Value).rtrim())
                  : New.second == Value);
    });
    if (Next == Scalars.end())
      return false;
    ++Next;
  }
  return true;
}

/// \p Text less the comments and white space that end it.
static StringRef withoutComments(StringRef Text) {
  while (true) {
    Text = Text.rtrim();
    StringRef Line = Text.substr(Text.rfind('\n') + 1);
    size_t Comment = Line.starts_with('#') ? 0 : Line.find(" #");
    if (Comment == StringRef::npos)
      return Text;
    Text = Text.drop_back(Line.size() - Comment);
  }
}

size_t YAMLText::documentEnd() const {
  size_t From = Entries.empty() ? 0 : Entries.back().Begin;
  size_t Next = Entries.empty() ? Text.size() : Text.find("\n---", From);
  return std::min({Text.size(), Next, Text.find("\n...", From)});
}

std::string YAMLText::insert(size_t At, const Twine &Added) const {
  return (Text.take_front(At) + Added + Text.drop_front(At)).str();
}

/// Inserts below the line that holds the offset \p After.
std::string YAMLText::insertLines(size_t After,
                                  ArrayRef<std::string> Lines) const {
  StringRef LineEnd = Text.contains("\r\n") ? "\r\n" : "\n";
  std::string Added = join(Lines, LineEnd) + LineEnd.str();
  size_t Break = Text.find('\n', After);
  if (Break != StringRef::npos)
    return insert(Break + 1, Added);
  return insert(Text.size(), (Text.empty() ? "" : LineEnd) + Added);
}

static std::vector<std::string> bullet(StringRef Indent,
                                       ArrayRef<std::string> Lines) {
  std::vector<std::string> Result;
  for (const std::string &Line : Lines)
    Result.push_back((Indent + (Result.empty() ? "- " : "  ") + Line).str());
  return Result;
}

/// The indentation of the first line of a value that starts below its key.
static StringRef valueIndent(StringRef Entry) {
  for (StringRef Line : split(Entry.split('\n').second, '\n'))
    if (!Line.trim().empty() && !Line.ltrim().starts_with('#'))
      return Line.take_while([](char C) { return C == ' '; });
  return "  ";
}

/// What has to follow \p List before one more item can.
static StringRef comma(StringRef List, char Opener) {
  List = List.rtrim();
  return List.ends_with(',') || List.ends_with(Opener) ? "" : ",";
}

std::string YAMLText::append(StringRef Key, const Item &Added) const {
  if (IsNested)
    return Text.str();
  auto Found = find_if(Entries, [&](const Entry &E) { return E.Key == Key; });
  if (Found == Entries.end()) {
    std::vector<std::string> Lines = bullet("  ", Added.Block);
    Lines.insert(Lines.begin(), (Key + ":").str());
    return insertLines(Text.take_front(documentEnd()).rtrim().size(), Lines);
  }

  auto Next = std::next(Found);
  StringRef Old = withoutComments(Text.slice(
      Found->Begin, Next == Entries.end() ? documentEnd() : Next->Begin));
  size_t End = std::max(Found->Begin + Old.size(), Found->ScalarsEnd);
  Old = Text.slice(Found->Begin, End);
  const std::string &Word = Added.Block.front();
  switch (Found->Value) {
  case Style::Empty:
  case Style::BlockList:
    return insertLines(End, bullet(valueIndent(Old), Added.Block));
  case Style::Plain:
    return insert(Found->ValueEnd, "," + Word);
  case Style::Quoted: {
    size_t Quote = Found->ValueEnd - 1;
    return insert(Quote, comma(Text.take_front(Quote), Text[Quote]) + Word);
  }
  case Style::BlockScalar: {
    // Folding turns a line end into a space, which separates nothing.
    std::string Result = insertLines(End, (valueIndent(Old) + Word).str());
    return Old.contains('\n') ? Result.insert(End, comma(Old, ',')) : Result;
  }
  case Style::FlowList: {
    StringRef Open = withoutComments(Old.drop_back());
    StringRef Comma = comma(Open, '[');
    return insert(Found->Begin + Open.size(),
                  Comma + (Comma.empty() ? "" : " ") + Added.Flow);
  }
  }
  llvm_unreachable("every style is handled");
}

std::string YAMLText::appendDocument(ArrayRef<std::string> Lines) const {
  std::vector<std::string> Document = Lines;
  if (!Scalars.empty())
    Document.insert(Document.begin(), "---");
  return insertLines(Text.rtrim().size(), Document);
}

} // namespace cudaleak::tool
