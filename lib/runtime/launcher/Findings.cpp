// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Words, orders and prints the findings of a run.

#include "runtime/launcher/Findings.h"
#include "report/Sources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using cudaleak::report::validUTF8;

namespace cudaleak::launcher {

std::string counted(uint64_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

static std::pair<StringRef, std::string> word(const Tally &S, bool OnError) {
  std::string Times = S.Live > 1 ? " " + counted(S.Live, "time") : "";
  StringRef Leak = OnError ? "leak-on-error" : "unreleased-resource";
  switch (S.Is) {
  case Kind::Open:
    return {"unguarded-context",
            formatv("{0} that '{1}' activated is left open{2}", S.Noun,
                    S.Callee, Times)};
  case Kind::Switched:
    return {"unguarded-context",
            formatv("{0} that '{1}' changed is not restored{2}", S.Noun,
                    S.Callee, Times)};
  case Kind::DoubleRelease:
    return {"double-release", formatv("double release of {0} by '{1}'{2}",
                                      S.Noun, S.Callee, Times)};
  case Kind::Mismatch:
    return {"mismatched-release",
            formatv("mismatched release of {0} by '{1}'{2}", S.Noun, S.Callee,
                    Times)};
  default:
    if (S.Bytes)
      return {Leak, formatv("leak of {0} of {1} in {2} from '{3}'",
                            counted(S.Bytes, "byte"), S.Noun,
                            counted(S.Live, "allocation"), S.Callee)};
    return {Leak, formatv("leak of {0} ({1}) from '{2}'",
                          counted(S.Live, "handle"), S.Noun, S.Callee)};
  }
}

RuntimeFinding describe(const Tally &S, Symbolizer &Symbols,
                        const Tally *Failed) {
  auto [Check, Message] = word(S, Failed != nullptr);
  RuntimeFinding F{
      ("cudaleak-" + Check).str(),       Message, S.Noun, S.Live, S.Bytes,
      {"", S.Callee, Symbols.stackOf(S)}};
  auto Relate = [&](const Tally *Other, StringRef Role) {
    if (Other)
      F.Related.push_back({Role.str(), Other->Callee, Symbols.stackOf(*Other)});
  };
  if (Failed)
    F.Message += " when '" + Failed->Callee + "' fails";
  Relate(Failed, "was made to fail");
  Relate(S.Acquired.get(), "acquired it");
  Relate(S.Released.get(), "first released it");
  return F;
}

std::vector<RuntimeFinding> findingsOf(ArrayRef<Tally> Sites,
                                       Symbolizer &Symbols) {
  std::vector<RuntimeFinding> Found;
  for (const Tally &S : Sites)
    if (S.Live && S.Is != Kind::Switched)
      Found.push_back(describe(S, Symbols));
  return Found;
}

void sortFindings(std::vector<RuntimeFinding> &Findings) {
  auto Position = [](const RuntimeFinding &F) {
    return blame(F.Where.Calls, F.Where.Callee).Source;
  };
  sort(Findings, [&](const RuntimeFinding &A, const RuntimeFinding &B) {
    if (A.Bytes != B.Bytes || A.Count != B.Count)
      return std::tie(A.Bytes, A.Count) > std::tie(B.Bytes, B.Count);
    return std::pair(Position(A), A.Message) <
           std::pair(Position(B), B.Message);
  });
}

static void writeTrace(raw_ostream &OS, StringRef Indent, const Trace &T,
                       StringRef Severity, const Twine &Message) {
  auto WriteLine = [&](const Place &At, StringRef Level, const Twine &Text) {
    WithColor(OS, raw_ostream::SAVEDCOLOR, /*Bold=*/true)
        << Indent << At.describe() << ": ";
    WithColor(OS,
              Level == "note" ? HighlightColor::Note : HighlightColor::Warning)
        << Level << ": ";
    OS << Text << '\n';
  };
  Place Blamed = blame(T.Calls, T.Callee);
  WriteLine(Blamed, Severity, Message);
  if (!Blamed.isUsers() && !Blamed.Function.empty())
    WriteLine(Blamed, "note",
              "in '" + Blamed.Function + "'; build with -g for its line");
  // Without lines, a few callers' names are the best guide there is.
  constexpr unsigned MaxCallersWithoutLines = 4;
  unsigned Written = 0;
  bool IsPast = false;
  for (const Place &Each : T.Calls) {
    if (IsPast && (Blamed.isUsers() ? Each.isUsers()
                                    : !Each.Function.empty() &&
                                          Written++ < MaxCallersWithoutLines))
      WriteLine(Each, "note", "called from '" + Each.Function + "'");
    IsPast |= Each.Code == Blamed.Code && Each.Source == Blamed.Source;
  }
}

void writeText(raw_ostream &OS, const RuntimeFinding &F, StringRef Indent) {
  writeTrace(OS, Indent, F.Where, "warning", F.Message + " [" + F.Check + "]");
  for (const Trace &T : F.Related)
    writeTrace(OS, Indent, T, "note", "'" + T.Callee + "' " + T.Role + " here");
}

static json::Object toJSON(const Place &P) {
  json::Object Fields{{"module", validUTF8(P.Code.Module)},
                      {"address", P.Code.Address}};
  if (!P.Function.empty())
    Fields["function"] = validUTF8(P.Function);
  if (P.Source.Line) {
    Fields["file"] = validUTF8(P.Source.File);
    Fields["line"] = P.Source.Line;
    Fields["column"] = P.Source.Column;
  }
  return Fields;
}

static json::Object toJSON(const Trace &T) {
  json::Array Calls;
  for (const Place &Each : T.Calls)
    Calls.push_back(toJSON(Each));
  json::Object Fields = toJSON(blame(T.Calls, T.Callee));
  Fields["callee"] = validUTF8(T.Callee);
  Fields["stack"] = std::move(Calls);
  if (!T.Role.empty())
    Fields["role"] = T.Role;
  return Fields;
}

json::Value toJSON(const RuntimeFinding &F) {
  json::Array Related;
  for (const Trace &T : F.Related)
    Related.push_back(toJSON(T));
  json::Object Fields = toJSON(F.Where);
  Fields["check"] = F.Check;
  Fields["message"] = validUTF8(F.Message);
  Fields["resource"] = validUTF8(F.Noun);
  Fields["count"] = F.Count;
  Fields["bytes"] = F.Bytes;
  Fields["related"] = std::move(Related);
  return Fields;
}

} // namespace cudaleak::launcher
