// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes SARIF. Section numbers refer to the OASIS standard, version 2.1.0.

#include "report/SARIF.h"
#include "report/Fingerprint.h"
#include "report/Pages.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using json::Array;
using json::Object;

namespace cudaleak::report {

// GitHub rejects a file with more results, and drops or cuts the rest.
constexpr size_t MaxResults = 25000;
constexpr size_t MaxRelatedLocations = 99;
constexpr size_t MaxSteps = 1000;
constexpr size_t MaxDescription = 1024;

constexpr StringLiteral RootName = "%SRCROOT%";

static std::string encodePath(StringRef Path) {
  std::string Encoded;
  for (char C : Path) {
    if (isAlnum(C) || StringRef("/-._~").contains(C))
      Encoded += C;
    else
      Encoded += "%" + toHex(StringRef(&C, 1));
  }
  return Encoded;
}

/// Braces would start a placeholder (3.11.5), and `](` a link (3.11.6).
static Object message(StringRef Text) {
  std::string Escaped;
  for (char C : Text) {
    if (C == '{' || C == '}')
      Escaped += C;
    else if (C == '(' && Escaped.ends_with(']'))
      Escaped += ' ';
    Escaped += C;
  }
  return Object{{"text", validUTF8(Escaped)}};
}

static Object description(StringRef Text) {
  return Object{{"text", validUTF8(Text.take_front(MaxDescription))}};
}

static json::Value rule(StringRef Check) {
  Object Rule{{"id", Check},
              {"name", Check},
              {"defaultConfiguration", Object{{"level", "warning"}}},
              {"properties", Object{{"tags", {"correctness", "cuda"}},
                                    {"problem.severity", "warning"}}}};
  if (const Page *Help = findPage(Check)) {
    Rule["shortDescription"] = description(Help->headline());
    Rule["fullDescription"] = description(Help->summary());
    Rule["help"] =
        Object{{"text", Help->Markdown}, {"markdown", Help->Markdown}};
  }
  return Rule;
}

namespace {
class Writer {
public:
  Writer(Sources &Files, StringRef Root) : Files(Files), Root(Root) {}

  Object result(const Finding &, StringRef Identifier);
  Object invocation(ArrayRef<Skipped>);

private:
  Object artifact(StringRef File) const;
  unsigned column(const Location &);
  Object location(const Location &, StringRef Message = "");
  Object codeFlow(const Finding &);
  Object fix(ArrayRef<Edit>);

  Sources &Files;
  StringRef Root;
};
} // namespace

Object Writer::artifact(StringRef File) const {
  if (std::optional<std::string> Below = pathBelow(Root, File))
    return Object{{"uri", encodePath(*Below)}, {"uriBaseId", RootName}};
  return Object{{"uri", "file://" + encodePath(File)}};
}

/// Findings count bytes, and SARIF counts UTF-16 code units.
unsigned Writer::column(const Location &Where) {
  std::optional<Sources::Line> Line = Files.lineAt(Where);
  if (!Line)
    return std::max(Where.Column, 1U);
  SmallVector<UTF16> Units;
  convertUTF8ToUTF16String(validUTF8(Line->Before), Units);
  return Units.size() + 1;
}

Object Writer::location(const Location &Where, StringRef Message) {
  Object Physical{{"artifactLocation", artifact(Where.File)}};
  if (Where.Line != 0)
    Physical["region"] =
        Object{{"startLine", Where.Line}, {"startColumn", column(Where)}};
  Object Result{{"physicalLocation", std::move(Physical)}};
  if (!Message.empty())
    Result["message"] = message(Message);
  return Result;
}

Object Writer::codeFlow(const Finding &F) {
  Array Steps;
  auto AddStep = [&](const Location &Where, StringRef Message) {
    Steps.push_back(Object{{"location", location(Where, Message)}});
  };
  AddStep(F.Where, F.Message);
  // The end of a path shows the loss, so an overlong one loses its start.
  for (const Note &N : ArrayRef(F.Notes).take_back(MaxSteps - 1))
    AddStep(N.Where, N.Message);
  return Object{
      {"threadFlows", Array{Object{{"locations", std::move(Steps)}}}}};
}

Object Writer::fix(ArrayRef<Edit> Edits) {
  std::map<StringRef, Array> ByFile;
  for (const Edit &E : Edits) {
    Location End = Files.advance(E.Where, E.Length);
    ArrayRef<StringRef> Lines = Files.lines(E.Where.File);
    bool UsesCRLF = !Lines.empty() && Lines.front().ends_with("\r\n");
    std::string Text = join(split(E.Text, '\n'), UsesCRLF ? "\r\n" : "\n");
    ByFile[E.Where.File].push_back(
        Object{{"deletedRegion", Object{{"startLine", E.Where.Line},
                                        {"startColumn", column(E.Where)},
                                        {"endLine", End.Line},
                                        {"endColumn", column(End)}}},
               {"insertedContent", Object{{"text", validUTF8(Text)}}}});
  }
  Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(Object{{"artifactLocation", artifact(File)},
                             {"replacements", std::move(Replacements)}});
  return Object{{"artifactChanges", std::move(Changes)}};
}

Object Writer::result(const Finding &F, StringRef Identifier) {
  Object Primary = location(F.Where);
  if (!F.Scope.empty())
    Primary["logicalLocations"] =
        Array{Object{{"fullyQualifiedName", validUTF8(F.Scope)}}};
  Array Related;
  for (const Note &N : ArrayRef(F.Notes).take_back(MaxRelatedLocations)) {
    Object Place = location(N.Where, N.Message);
    Place["id"] = Related.size() + 1;
    Related.push_back(std::move(Place));
  }
  Object Result{
      {"ruleId", F.Check},
      {"level", "warning"},
      {"message", message(F.Message)},
      {"locations", Array{std::move(Primary)}},
      {"relatedLocations", std::move(Related)},
      {"codeFlows", Array{codeFlow(F)}},
      // The only key that GitHub reads.
      {"partialFingerprints", Object{{"primaryLocationLineHash", Identifier}}}};
  if (!F.Fix.empty())
    Result["fixes"] = Array{fix(F.Fix)};
  return Result;
}

Object Writer::invocation(ArrayRef<Skipped> NotAnalysed) {
  Array Notifications;
  for (const Skipped &Gap : NotAnalysed)
    Notifications.push_back(Object{{"level", "error"},
                                   {"message", message(describe(Gap))},
                                   {"locations", Array{location(Gap.Where)}}});
  // GitHub refuses the whole file if the execution was not successful.
  return Object{{"executionSuccessful", true},
                {"toolExecutionNotifications", std::move(Notifications)}};
}

Error writeSARIF(raw_ostream &OS, const Results &R, Sources &Files,
                 StringRef Root) {
  if (R.Findings.size() > MaxResults)
    return createStringError(
        Twine(R.Findings.size()) + " findings are more than the " +
        Twine(MaxResults) +
        " that GitHub accepts in SARIF; use a baseline or check fewer files");

  Writer W(Files, Root);
  std::vector<std::string> Identifiers =
      identifiers(fingerprints(R.Findings, Files, Root));
  Object Driver{{"name", "cudaleak"},
                {"semanticVersion", CUDALEAK_VERSION},
                {"rules", Array(map_range(R.Checks, rule))}};
  Object Base{{"uri", "file://" + encodePath(Root.rtrim('/')) + "/"}};

  json::OStream J(OS, /*IndentSize=*/2);
  auto WriteRun = [&] {
    J.attribute("tool", Object{{"driver", std::move(Driver)}});
    J.attribute("originalUriBaseIds", Object{{RootName, std::move(Base)}});
    J.attribute("columnKind", "utf16CodeUnits");
    J.attribute("invocations", Array{W.invocation(R.NotAnalysed)});
    J.attributeArray("results", [&] {
      for (auto [F, Identifier] : zip_equal(R.Findings, Identifiers))
        J.value(W.result(F, Identifier));
    });
  };
  J.object([&] {
    J.attribute("$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    J.attribute("version", "2.1.0");
    J.attributeArray("runs", [&] { J.object(WriteRun); });
  });
  OS << '\n';
  return Error::success();
}

} // namespace cudaleak::report
