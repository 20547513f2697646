// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes the web page: an index, then each finding's path on its source.

#include "report/HTML.h"
#include "report/Pages.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <set>

using namespace llvm;

namespace cudaleak::report {

/// Lines shown on each side of a step.
constexpr unsigned Context = 3;
/// Steps this close are shown with all the code between them.
constexpr unsigned MaxBridgedLines = 20;
constexpr size_t MaxLineBytes = 400;

constexpr StringLiteral StyleSheet =
#include "StyleSheet.inc"
    ;

static std::string escape(StringRef Text) {
  std::string Escaped;
  raw_string_ostream OS(Escaped);
  printHTMLEscaped(validUTF8(Text), OS);
  return Escaped;
}

static std::string counted(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

namespace {
/// The steps that lie on each line of one file. Step 0 is the warning itself.
using StepsByLine = std::map<unsigned, SmallVector<size_t>>;

class Writer {
public:
  Writer(raw_ostream &OS, Sources &Files, StringRef Root)
      : OS(OS), Files(Files), Root(Root) {}

  void gaps(ArrayRef<Skipped>);
  void index(ArrayRef<Finding>);
  void finding(const Finding &, size_t Number);
  void checks(ArrayRef<Finding>);

private:
  std::string place(const Location &) const;
  void excerpt(const Finding &, size_t Number, StringRef File,
               const StepsByLine &);
  void step(const Finding &, size_t Number, size_t Step);

  raw_ostream &OS;
  Sources &Files;
  StringRef Root;
};
} // namespace

std::string Writer::place(const Location &Where) const {
  std::string Name = escape(pathBelow(Root, Where.File).value_or(Where.File));
  return Where.Line == 0 ? Name : Name + ":" + utostr(Where.Line);
}

void Writer::gaps(ArrayRef<Skipped> NotAnalysed) {
  if (NotAnalysed.empty())
    return;
  OS << "<section class=gaps><h2>Not analysed</h2><ul>\n";
  for (const Skipped &Gap : NotAnalysed)
    OS << formatv("<li>{0}: {1}</li>\n", place(Gap.Where),
                  escape(describe(Gap)));
  OS << "</ul></section>\n";
}

void Writer::index(ArrayRef<Finding> Findings) {
  OS << "<h2>Findings</h2>\n<table class=index>"
        "<tr><th>Where</th><th>What</th><th>Check</th></tr>\n";
  for (auto [Index, F] : enumerate(Findings))
    OS << formatv("<tr><td><a href=#f{0}>{1}</a></td><td>{2}</td>"
                  "<td class=dim>{3}</td></tr>\n",
                  Index + 1, place(F.Where), escape(F.Message),
                  escape(F.Check));
  OS << "</table>\n";
}

static StringRef styleOf(size_t Step) { return Step == 0 ? "warning" : "note"; }

void Writer::step(const Finding &F, size_t Number, size_t Step) {
  OS << formatv("<tr class='step {0}' id=f{1}-{2}><th></th><td><b>{2}</b>{3}",
                styleOf(Step), Number, Step + 1,
                escape(Step == 0 ? F.Message : F.Notes[Step - 1].Message));
  if (Step < F.Notes.size())
    OS << formatv("<a href=#f{0}-{1}>next</a>", Number, Step + 2);
  OS << "</td></tr>\n";
}

static std::set<unsigned> linesToShow(const StepsByLine &Steps,
                                      size_t LineCount) {
  std::set<unsigned> Shown;
  unsigned Previous = 0;
  for (unsigned Line : make_first_range(Steps)) {
    bool Bridged = Previous != 0 && Line - Previous <= MaxBridgedLines;
    unsigned First = Bridged ? Previous : std::max(Line, Context + 1) - Context;
    for (unsigned L = First; L <= Line + Context && L <= LineCount; ++L)
      Shown.insert(L);
    // A step is shown even if its file can no longer be read.
    Shown.insert(Line);
    Previous = Line;
  }
  return Shown;
}

void Writer::excerpt(const Finding &F, size_t Number, StringRef File,
                     const StepsByLine &Steps) {
  OS << formatv("<div class=file>{0}</div><table class=source>\n",
                place({File.str()}));
  unsigned Previous = 0;
  for (unsigned Line : linesToShow(Steps, Files.lines(File).size())) {
    if (Previous != 0 && Line != Previous + 1)
      OS << "<tr><th>&vellip;</th><td></td></tr>\n";
    Previous = Line;

    auto Found = Steps.find(Line);
    ArrayRef<size_t> Here;
    if (Found != Steps.end())
      Here = Found->second;
    Sources::Line Text =
        Files.lineAt({File.str(), Line, 1}).value_or(Sources::Line());
    OS << formatv("<tr class='{0}'><th>{1}</th><td>{2}</td></tr>\n",
                  Here.empty() ? "" : styleOf(Here.front()), Line,
                  escape(Text.After.take_front(MaxLineBytes)));
    for (size_t Step : Here)
      step(F, Number, Step);
  }
  OS << "</table>\n";
}

void Writer::finding(const Finding &F, size_t Number) {
  OS << formatv("<article id=f{0}><header><h3>{1}</h3><p class=dim>{2}", Number,
                escape(F.Message), place(F.Where));
  if (!F.Scope.empty())
    OS << formatv(" in <code>{0}</code>", escape(F.Scope));
  OS << formatv(" &middot; <a href='#{0}'>{0}</a>", escape(F.Check));
  if (!F.Fix.empty())
    OS << " &middot; <code>--fix</code> repairs this";
  OS << "</p></header>\n";

  MapVector<StringRef, StepsByLine> ByFile;
  ByFile[F.Where.File][F.Where.Line].push_back(0);
  for (auto [Index, N] : enumerate(F.Notes))
    ByFile[N.Where.File][N.Where.Line].push_back(Index + 1);
  for (const auto &[File, Steps] : ByFile)
    excerpt(F, Number, File, Steps);
  OS << "</article>\n";
}

void Writer::checks(ArrayRef<Finding> Findings) {
  std::map<StringRef, size_t> Counts;
  for (const Finding &F : Findings)
    ++Counts[F.Check];
  OS << "<h2>Checks</h2><dl>\n";
  for (auto [Check, Count] : Counts) {
    OS << formatv("<dt id='{0}'>{0} <span class=dim>({1})</span></dt><dd>",
                  escape(Check), Count);
    if (const Page *Help = findPage(Check))
      for (auto [Index, Part] : enumerate(SmallVector<std::string>(
               map_range(split(Help->summary(), '`'), escape))))
        OS << (Index % 2 == 0 ? Part : "<code>" + Part + "</code>");
    OS << formatv(" More: <code>cudaleak explain {0}</code></dd>\n",
                  escape(Check));
  }
  OS << "</dl>\n";
}

void writeHTML(raw_ostream &OS, const Results &R, Sources &Files,
               StringRef Root) {
  OS << formatv(R"(<!DOCTYPE html>
<html lang=en><head><meta charset=utf-8>
<meta name=viewport content="width=device-width, initial-scale=1">
<meta http-equiv=Content-Security-Policy
      content="default-src 'none'; style-src 'unsafe-inline'">
<title>cudaleak: {0}</title>
<style>{1}</style></head><body>
<h1>cudaleak: {0}</h1>
<p class=dim>{2} analysed with {3} by cudaleak {4}</p>
)",
                counted(R.Findings.size(), "finding"), StyleSheet,
                counted(R.Files.size(), "file"),
                counted(R.Checks.size(), "check"), CUDALEAK_VERSION);
  Writer W(OS, Files, Root);
  W.gaps(R.NotAnalysed);
  if (!R.Findings.empty()) {
    W.index(R.Findings);
    for (auto [Index, F] : enumerate(R.Findings))
      W.finding(F, Index + 1);
    W.checks(R.Findings);
  }
  OS << "</body></html>\n";
}

} // namespace cudaleak::report
