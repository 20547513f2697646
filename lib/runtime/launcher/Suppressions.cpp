// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads lines of the form `KIND:PATTERN`, and matches them against stacks.

#include "runtime/launcher/Suppressions.h"
#include "report/Sources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cudaleak::launcher {

static constexpr StringLiteral Kinds[] = {
    "leak", "unguarded-context", "double-release", "mismatched-release"};

/// `*` is any text, `^` and `$` anchor the ends, and the rest is literal.
static std::string toRegex(StringRef Pattern) {
  std::string Start = Pattern.consume_front("^") ? "^" : "";
  std::string End = Pattern.consume_back("$") ? "$" : "";
  return Start + join(map_range(split(Pattern, '*'), Regex::escape), ".*") +
         End;
}

Expected<Suppressions> Suppressions::read(ArrayRef<std::string> Files) {
  Suppressions All;
  for (const std::string &File : Files) {
    auto Buffer = MemoryBuffer::getFile(File);
    if (!Buffer)
      return createFileError(File, Buffer.getError());
    unsigned Number = 0;
    for (StringRef Line :
         split(report::dropByteOrderMark((*Buffer)->getBuffer()), '\n')) {
      ++Number;
      Line = Line.trim();
      if (Line.empty() || Line.starts_with("#"))
        continue;
      auto [Name, Pattern] = Line.split(':');
      const StringLiteral *Kind = find(Kinds, Name.trim());
      if (Kind == std::end(Kinds) || Pattern.trim().empty())
        return createStringError(
            File + ":" + Twine(Number) +
            ": expected KIND:PATTERN, where KIND is one of " +
            join(ArrayRef(Kinds), ", "));
      All.Rules.push_back({*Kind, Regex(toRegex(Pattern.trim()))});
    }
  }
  return All;
}

bool Suppressions::matches(const RuntimeFinding &F) const {
  StringRef Kind = StringRef(F.Check).split('-').second;
  if (!is_contained(Kinds, Kind))
    Kind = "leak";
  return any_of(Rules, [&](const Rule &R) {
    auto Matches = [&](const Place &P) {
      return R.Pattern.match(P.Function) || R.Pattern.match(P.Source.File) ||
             R.Pattern.match(P.Code.Module);
    };
    return R.Kind == Kind &&
           (R.Pattern.match(F.Where.Callee) || any_of(F.Where.Calls, Matches));
  });
}

} // namespace cudaleak::launcher
