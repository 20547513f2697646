// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads function definitions and identifiers from a file's raw tokens.

#include "project/cache/Outline.h"
#include "clang/Basic/CharInfo.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/DenseSet.h"

using namespace llvm;
using namespace clang;

namespace cudaleak::project {
namespace {

class RawTokens {
public:
  explicit RawTokens(StringRef Text)
      : Tokens(SourceLocation(), language(), Text.begin(), Text.begin(),
               Text.end()) {}

  bool next(Token &Result) {
    Tokens.LexFromRawLexer(Result);
    return Result.isNot(tok::eof);
  }

  /// Locations count from the start of the text.
  unsigned offset(const Token &Of) const {
    return Of.getLocation().getRawEncoding();
  }

private:
  static const LangOptions &language() {
    static const LangOptions Modern = [] {
      LangOptions Result;
      Result.CPlusPlus = Result.CPlusPlus11 = Result.CPlusPlus14 = true;
      Result.LineComment = Result.RawStringLiterals = true;
      return Result;
    }();
    return Modern;
  }

  Lexer Tokens;
};

} // namespace

static std::vector<Hash> sorted(const DenseSet<Hash> &Set) {
  std::vector<Hash> Result(Set.begin(), Set.end());
  sort(Result);
  return Result;
}

/// After `name(...)`, these go on to a body where a call would not.
static bool continuesDefinition(const Token &Next) {
  return Next.isOneOf(tok::l_brace, tok::colon, tok::raw_identifier, tok::hash,
                      tok::arrow, tok::amp, tok::equal);
}

namespace {

/// Takes the tokens of a file one by one.
class Outliner {
public:
  explicit Outliner(StringRef Text) : Text(Text), Tokens(Text) {}

  Outline read() {
    for (Token Next; Tokens.next(Next); Previous = Next) {
      if (Next.isAtStartOfLine())
        InDirective = Next.is(tok::hash);
      if (InDirective)
        readDirective(Next);
      readUse(Next);
      readDefinition(Next);
      if (!InDirective)
        readStructure(Next);
    }
    if (Undecided)
      Uses.insert(*Undecided);
    Result.Defines = sorted(Defines);
    Result.Exports = sorted(Exports);
    Result.Uses = sorted(Uses);
    return std::move(Result);
  }

private:
  enum class Scope { Namespace, Class, Code };
  using Name = SmallVector<Hash, 2>;

  Scope scope() const {
    return Scopes.empty() ? Scope::Namespace : Scopes.back();
  }

  /// A macro that stands for a quoted name may be given to `#include`.
  void readDirective(const Token &Next) {
    Result.Pastes |= Next.is(tok::hashhash);
    const StringRef Rest = Text.substr(Tokens.offset(Next));
    const bool FollowsName = Previous.is(tok::raw_identifier);
    if (Next.is(tok::string_literal) && FollowsName)
      Result.Includes.emplace_back(Rest.take_front(Next.getLength()).trim('"'));
    else if (Next.is(tok::less) && FollowsName)
      Result.Includes.emplace_back(Rest.slice(1, Rest.find_first_of(">\r\n")));
  }

  void readUse(const Token &Next) {
    if (Undecided && Next.isNot(tok::l_paren))
      Uses.insert(*Undecided);
    Undecided.reset();
    if (Next.isNot(tok::raw_identifier) && Next.isNot(tok::numeric_constant))
      return;
    const Hash Word =
        hashBytes(Text.substr(Tokens.offset(Next), Next.getLength()));
    // Before a parenthesis, it would be the name of what is being declared.
    if (!InDirective && scope() != Scope::Code && !Head.HasParenthesis &&
        !Head.HasValue &&
        Previous.isOneOf(tok::raw_identifier, tok::star, tok::amp,
                         tok::greater))
      Undecided = Word;
    else
      Uses.insert(Word);
  }

  void readDefinition(const Token &Next) {
    if (Previous.is(tok::r_paren) && continuesDefinition(Next)) {
      Defines.insert_range(Closed);
      if (scope() == Scope::Namespace && !Head.IsLocal)
        Exports.insert_range(Closed);
    }
    // Ex) DEFINE_RELEASE(dropBuffer, float)
    if (Previous.is(tok::raw_identifier) && IsAlone && !InDirective &&
        scope() == Scope::Namespace && Next.isOneOf(tok::comma, tok::r_paren))
      Exports.insert(Current.back());
    IsAlone = Previous.isOneOf(tok::l_paren, tok::comma);
    if (Next.is(tok::raw_identifier)) {
      if (!Previous.isOneOf(tok::coloncolon, tok::tilde) && !IsOperator)
        Current.clear();
      Current.push_back(hashBytes(Next.getRawIdentifier()));
      IsOperator |= Next.getRawIdentifier() == "operator";
    } else if (Next.is(tok::l_paren)) {
      // The parameters of 'operator()' are in a second pair.
      Open.push_back(Previous.is(tok::r_paren) ? Closed : Current);
      Current.clear();
      IsOperator = false;
    } else if (Next.is(tok::r_paren) && !Open.empty()) {
      Closed = std::move(Open.back());
      Open.pop_back();
    }
  }

  void readStructure(const Token &Next) {
    const StringRef Word =
        Next.is(tok::raw_identifier) ? Next.getRawIdentifier() : "";
    Head.HasParenthesis |= Next.is(tok::l_paren);
    Head.HasValue |= Next.is(tok::equal);
    Head.IsLocal |= is_contained({"inline", "static", "constexpr"}, Word);
    Head.IsNamespace |= Word == "namespace" || Word == "extern";
    if (Next.is(tok::l_brace))
      Scopes.push_back(scope() == Scope::Code || Head.HasParenthesis ||
                               Head.HasValue
                           ? Scope::Code
                       : Head.IsNamespace ? Scope::Namespace
                                          : Scope::Class);
    else if (Next.is(tok::r_brace) && !Scopes.empty())
      Scopes.pop_back();
    if (Next.isOneOf(tok::l_brace, tok::r_brace, tok::semi))
      Head = {};
  }

  const StringRef Text;
  RawTokens Tokens;
  Token Previous = {};
  bool InDirective = false;
  std::vector<Scope> Scopes;
  /// What has come since the last brace or semicolon.
  struct {
    bool HasParenthesis, HasValue, IsLocal, IsNamespace;
  } Head = {};
  std::optional<Hash> Undecided;
  /// The qualified name before each open parenthesis, and before the one that
  /// has just been closed.
  std::vector<Name> Open;
  Name Current, Closed;
  bool IsOperator = false;
  /// Whether the previous token starts an argument.
  bool IsAlone = false;
  DenseSet<Hash> Defines, Exports, Uses;
  Outline Result;
};

} // namespace

Outline outline(StringRef Text) { return Outliner(Text).read(); }

std::vector<Passage> splitAtIncludes(StringRef Text) {
  RawTokens Tokens(Text);
  std::vector<Passage> Passages;
  DenseSet<Hash> InCode, InConditions;
  int Depth = 0;
  auto EndPassage = [&](unsigned Offset) {
    Passages.push_back(
        {sorted(InCode), sorted(InConditions), Offset, Depth != 0});
    InCode.clear();
    InConditions.clear();
  };

  // Where the identifiers of the present line go, if anywhere.
  DenseSet<Hash> *Names = &InCode;
  bool InDirective = false;
  for (Token Next, Previous = {}; Tokens.next(Next); Previous = Next) {
    if (Next.isAtStartOfLine()) {
      InDirective = Next.is(tok::hash);
      Names = &InCode;
    }
    if (!InDirective)
      Depth += Next.is(tok::l_brace) - Next.is(tok::r_brace);
    else if (Next.is(tok::less) && Names == &InCode)
      Names = nullptr; // The name of a header, where a macro might have been.
    if (Next.isNot(tok::raw_identifier))
      continue;
    StringRef Name = Next.getRawIdentifier();
    if (!InDirective || !Previous.isAtStartOfLine()) {
      if (Names)
        Names->insert(hashBytes(Name));
    } else if (Name.starts_with("include")) {
      EndPassage(Tokens.offset(Previous));
    } else {
      bool IsCondition = Name.starts_with("if") || Name.starts_with("elif");
      Names = IsCondition ? &InConditions : nullptr;
    }
  }
  EndPassage(Text.size());
  return Passages;
}

std::vector<Hash> findIfdefNames(StringRef Text) {
  DenseSet<Hash> Names;
  for (size_t At = 0; (At = Text.find('#', At)) != StringRef::npos;) {
    StringRef Rest = Text.substr(++At).ltrim(" \t");
    Rest.consume_front("el");
    if (Rest.consume_front("ifdef") || Rest.consume_front("ifndef"))
      Names.insert(hashBytes(Rest.ltrim().take_while(
          [](char C) { return isAsciiIdentifierContinue(C); })));
  }
  return sorted(Names);
}

} // namespace cudaleak::project
