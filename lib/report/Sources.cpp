// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Splits source files into lines as Clang counts them, and shortens paths.

#include "report/Sources.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::report {

Sources::Sources(const Overlay &Replaced) {
  for (const auto &[File, Contents] : Replaced)
    add(File, Contents);
}

void Sources::add(StringRef File, StringRef Contents) {
  Text &Added = Texts[File];
  Added.Contents = Contents;
  for (StringRef Rest = Added.Contents; !Rest.empty();) {
    size_t End = std::min(Rest.find_first_of("\r\n"), Rest.size() - 1);
    End += Rest.substr(End).starts_with("\r\n") ? 2 : 1;
    Added.Lines.push_back(Rest.take_front(End));
    Rest = Rest.drop_front(End);
  }
}

ArrayRef<StringRef> Sources::lines(StringRef File) {
  if (!Texts.contains(File)) {
    auto Buffer = MemoryBuffer::getFile(File);
    add(File, Buffer ? (*Buffer)->getBuffer() : "");
  }
  return Texts[File].Lines;
}

std::optional<Sources::Line> Sources::lineAt(const Location &Where) {
  ArrayRef<StringRef> Lines = lines(Where.File);
  if (Where.Line == 0 || Where.Line > Lines.size())
    return std::nullopt;
  StringRef Whole = Lines[Where.Line - 1].rtrim("\r\n");
  StringRef Shown = dropByteOrderMark(Whole);
  size_t After = Whole.substr(std::max(Where.Column, 1U) - 1).size();
  After = std::min(After, Shown.size());
  return Line{Shown.drop_back(After), Shown.take_back(After)};
}

StringRef Sources::textFrom(const Location &Where) {
  std::optional<Line> Start = lineAt(Where);
  if (!Start)
    return "";
  StringRef Whole = Texts[Where.File].Contents;
  return Whole.substr(Start->After.data() - Whole.data());
}

Location Sources::advance(Location Start, unsigned Bytes) {
  ArrayRef<StringRef> Lines = lines(Start.File);
  Start.Column += Bytes;
  for (; Start.Line != 0 && Start.Line <= Lines.size(); ++Start.Line) {
    StringRef Text = Lines[Start.Line - 1];
    if (Start.Column <= Text.size() || Text == Text.rtrim("\r\n"))
      break;
    Start.Column -= Text.size();
  }
  return Start;
}

StringRef dropByteOrderMark(StringRef Text) {
  Text.consume_front("\xEF\xBB\xBF");
  return Text;
}

std::string validUTF8(StringRef Text) {
  return json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
}

std::optional<std::string> pathBelow(StringRef Directory, StringRef File) {
  // Directories are compared by identity, because a build may have been
  // configured through a symbolic link.
  sys::fs::UniqueID Wanted, Found;
  if (sys::fs::getUniqueID(Directory, Wanted))
    return std::nullopt;
  for (StringRef Parent = sys::path::parent_path(File); !Parent.empty();
       Parent = sys::path::parent_path(Parent))
    if (!sys::fs::getUniqueID(Parent, Found) && Found == Wanted)
      return File.drop_front(Parent.size()).ltrim('/').str();
  return std::nullopt;
}

std::string displayPath(StringRef File) {
  return pathBelow(".", File).value_or(File.str());
}

} // namespace cudaleak::report
