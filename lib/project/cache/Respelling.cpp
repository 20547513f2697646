// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds two spellings of nvcc's. Every header passes through here, so no
/// tokens are read: a change in a comment or a string does no harm.

#include "project/cache/Respelling.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudaleak::project {

namespace {

class Respeller {
public:
  explicit Respeller(StringRef Text) : Text(Text) {}

  std::optional<std::string> run() {
    // A precompiled header is no text.
    if (Text.starts_with("CPCH"))
      return std::nullopt;
    for (size_t At = 0; (At = Text.find('<', At)) != StringRef::npos; ++At) {
      joinChevrons(At);
      dropOwnArguments(At);
    }
    return std::move(Changed);
  }

private:
  static bool isWordPart(char C) { return clang::isAsciiIdentifierContinue(C); }

  StringRef wordBefore(size_t At) const {
    const StringRef Before = Text.take_front(At).rtrim();
    size_t Length = 0;
    while (Length < Before.size() && isWordPart(Before.end()[-Length - 1]))
      ++Length;
    return Before.take_back(Length);
  }

  size_t skipSpace(size_t At) const {
    return Text.size() - Text.substr(At).ltrim().size();
  }

  bool isAt(size_t At, char C) const {
    return At < Text.size() && Text[At] == C;
  }

  /// The end of three of \p C from \p At on, with only white space between.
  std::optional<size_t> chevronsEnd(size_t At, char C) const {
    for (int Left = 3; isAt(At, C); At = skipSpace(At + 1))
      if (--Left == 0)
        return At + 1;
    return std::nullopt;
  }

  MutableArrayRef<char> edit(size_t Begin, size_t End) {
    if (!Changed)
      Changed = Text;
    return {Changed->data() + Begin, End - Begin};
  }

  void pack(size_t Begin, size_t End) {
    if (End - Begin == 3)
      return;
    std::string Packed(3, Text[Begin]);
    copy_if(Text.slice(Begin, End), std::back_inserter(Packed), isSpace);
    copy(Packed, edit(Begin, End).begin());
  }

  /// Ex) scale << <Grid, Block >> >(Data);
  void joinChevrons(size_t Open) {
    const std::optional<size_t> Inside = chevronsEnd(Open, '<');
    if (!Inside || wordBefore(Open) == "operator")
      return;
    for (size_t At = *Inside;
         (At = Text.find_first_of(">;", At)) != StringRef::npos &&
         Text[At] == '>';
         ++At) {
      if (const std::optional<size_t> End = chevronsEnd(At, '>');
          End && isAt(skipSpace(*End), '(')) {
        pack(Open, *Inside);
        return pack(At, *End);
      }
    }
  }

  /// Ex) template <int Rank> void Grid::fold<Rank>() { ... }
  void dropOwnArguments(size_t Open) {
    if (wordBefore(Open) != "template")
      return;
    const size_t Close = Text.find_first_of("<>;", Open + 1);
    const size_t Parameters = Text.find_first_of("(;{=", Open);
    if (!isAt(Close, '>') || !isAt(Parameters, '(') || Parameters < Close)
      return;
    const StringRef Declarator = Text.slice(Close + 1, Parameters).rtrim();
    const size_t Start = Declarator.rfind('<');
    if (!Declarator.ends_with('>') || Start == StringRef::npos ||
        any_of(std::array{"operator", "requires", "template"},
               [&](StringRef Word) { return Declarator.contains(Word); }))
      return;
    // Ex) enable_if_t<fits<T>(), int> f(), and Vector<T> (max)(T, T).
    const size_t End = Text.find_first_of("()", Parameters + 1);
    if (Declarator.count('<') != Declarator.count('>') ||
        isAt(skipSpace(Parameters + 1), '*') ||
        isAt(skipSpace(Parameters + 1), '&') ||
        (isAt(End, ')') && isAt(skipSpace(End + 1), '(')))
      return;
    std::string Names,
        Arguments = Declarator.drop_back().substr(Start + 1).str();
    for (StringRef Parameter : split(Text.slice(Open + 1, Close), ','))
      Names += (wordBefore(Parameter.end() - Text.begin()) +
                (Parameter.contains("...") ? "...," : ","))
                   .str();
    erase_if(Arguments, isSpace);
    if (Arguments.empty() || Arguments + "," != Names)
      return;
    for (char &C : edit(Close + 1 + Start, Close + 1 + Declarator.size()))
      C = isSpace(C) ? C : ' ';
  }

  const StringRef Text;
  std::optional<std::string> Changed;
};

class RespelledFile : public vfs::File {
public:
  explicit RespelledFile(std::unique_ptr<File> Base) : Base(std::move(Base)) {}

  ErrorOr<vfs::Status> status() override { return Base->status(); }
  ErrorOr<std::string> getName() override { return Base->getName(); }
  std::error_code close() override { return Base->close(); }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &Name,
                                                   int64_t Size, bool NeedsNull,
                                                   bool IsVolatile) override {
    auto Text = Base->getBuffer(Name, Size, NeedsNull, IsVolatile);
    if (!Text)
      return Text;
    return respell(std::move(*Text));
  }

private:
  std::unique_ptr<File> Base;
};

class RespellingFileSystem : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<std::unique_ptr<vfs::File>>
  openFileForRead(const Twine &Path) override {
    auto File = ProxyFileSystem::openFileForRead(Path);
    if (!File)
      return File;
    return std::make_unique<RespelledFile>(std::move(*File));
  }
};

} // namespace

std::optional<std::string> respell(StringRef Text) {
  return Respeller(Text).run();
}

std::unique_ptr<MemoryBuffer> respell(std::unique_ptr<MemoryBuffer> Text) {
  const std::optional<std::string> Changed = respell(Text->getBuffer());
  return Changed ? MemoryBuffer::getMemBufferCopy(*Changed,
                                                  Text->getBufferIdentifier())
                 : std::move(Text);
}

IntrusiveRefCntPtr<vfs::FileSystem>
respelling(IntrusiveRefCntPtr<vfs::FileSystem> Base) {
  return makeIntrusiveRefCnt<RespellingFileSystem>(std::move(Base));
}

} // namespace cudaleak::project
