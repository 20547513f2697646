// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads function definitions and includes from a file's raw tokens.

#include "project/Outline.h"
#include "project/Paths.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace clang;

namespace cudaleak::project {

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

Outline outline(StringRef Text) {
  LangOptions Language;
  Language.CPlusPlus = Language.CPlusPlus11 = Language.CPlusPlus14 = true;
  Language.LineComment = Language.RawStringLiterals = true;
  Lexer Tokens(SourceLocation(), Language, Text.begin(), Text.begin(),
               Text.end());
  DenseSet<Hash> Defines, Mentions;
  // The qualified name before each open parenthesis, and before the one that
  // has just been closed.
  using Name = SmallVector<Hash, 2>;
  std::vector<Name> Open;
  Name Current, Closed;
  bool IsOperator = false;
  Token Next, Previous;
  Previous.startToken();
  for (; Tokens.LexFromRawLexer(Next), Next.isNot(tok::eof); Previous = Next) {
    if (Previous.is(tok::r_paren) && continuesDefinition(Next))
      Defines.insert_range(Closed);
    if (Next.is(tok::raw_identifier)) {
      if (!Previous.isOneOf(tok::coloncolon, tok::tilde) && !IsOperator)
        Current.clear();
      Current.push_back(hashBytes(Next.getRawIdentifier()));
      Mentions.insert(Current.back());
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
  return {sorted(Defines), sorted(Mentions)};
}

namespace {

/// Which files include which, under one list of search folders.
class IncludeGraph {
public:
  IncludeGraph(std::vector<std::string> Dirs, Snapshot &Files)
      : Dirs(std::move(Dirs)), Files(Files) {}

  void add(const std::string &Source) {
    std::vector<std::string> Work{Source};
    while (!Work.empty()) {
      std::string File = std::move(Work.back());
      Work.pop_back();
      if (!Seen.insert(File).second)
        continue;
      for (const std::string &Header : includesOf(File)) {
        Includers[Header].push_back(File);
        Work.push_back(Header);
      }
    }
  }

  StringSet<> includersOf(ArrayRef<std::string> Headers) {
    StringSet<> Found;
    std::vector<std::string> Work = Headers;
    while (!Work.empty()) {
      std::string File = std::move(Work.back());
      Work.pop_back();
      if (Found.insert(File).second)
        append_range(Work, Includers[File]);
    }
    return Found;
  }

private:
  std::vector<std::string> includesOf(StringRef File) {
    std::vector<std::string> Result;
    if (!isFile(File))
      return Result;
    for (const auto &Directive :
         Files.directives(File).value_or(Directives())) {
      if (Directive.Kind != dependency_directives_scan::pp_include ||
          Directive.Tokens.size() < 3)
        continue;
      const auto &Name = Directive.Tokens[2];
      StringRef Spelling =
          Files.contents(File)->substr(Name.Offset, Name.Length).trim("<>\"");
      auto Try = [&](StringRef Dir) {
        std::string Path = absolutePath(Spelling, Dir);
        if (!isFile(Path))
          return false;
        auto [It, IsNew] = RealPaths.try_emplace(Path);
        Result.push_back(IsNew ? It->second = realPath(Path) : It->second);
        return true;
      };
      if (!Try(sys::path::parent_path(File)))
        std::ignore = any_of(Dirs, Try);
    }
    return Result;
  }

  bool isFile(StringRef Path) {
    const ErrorOr<vfs::Status> &Status = Files.status(Path);
    return Status && Status->isRegularFile();
  }

  std::vector<std::string> Dirs;
  Snapshot &Files;
  StringSet<> Seen;
  StringMap<std::string> RealPaths;
  StringMap<std::vector<std::string>> Includers;
};

} // namespace

std::vector<size_t> findIncluders(ArrayRef<std::string> Headers,
                                  ArrayRef<CompileCommand> Commands,
                                  Snapshot &Files) {
  std::map<std::vector<std::string>, std::vector<size_t>> ByDirs;
  for (auto [Index, Command] : enumerate(Commands)) {
    std::vector<std::string> Dirs;
    HostFlags Flags =
        expectedToOptional(readCommand(Command)).value_or(HostFlags());
    for (const auto &[Dir, IsSystem] : Flags.IncludeDirs)
      if (!IsSystem)
        Dirs.push_back(Dir);
    ByDirs[Dirs].push_back(Index);
  }

  std::vector<size_t> Result;
  for (const auto &[Dirs, Indices] : ByDirs) {
    IncludeGraph Graph(Dirs, Files);
    for (size_t Index : Indices)
      Graph.add(Commands[Index].Filename);
    StringSet<> Found = Graph.includersOf(Headers);
    copy_if(Indices, std::back_inserter(Result), [&](size_t Index) {
      return Found.contains(Commands[Index].Filename);
    });
  }
  return Result;
}

} // namespace cudaleak::project
