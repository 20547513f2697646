// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The options of `cudaleak check` for baselines, `--diff` and output formats.

#include "tool/cudaleak/Publish.h"
#include "driver/Diff.h"
#include "report/Baseline.h"
#include "report/CodeQuality.h"
#include "report/Git.h"
#include "report/HTML.h"
#include "report/JSON.h"
#include "report/SARIF.h"
#include "report/Text.h"
#include "support/Files.h"
#include "support/Paths.h"
#include "tool/cudaleak/Output.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace cudaleak::report;

namespace cudaleak::tool {

namespace {
enum class Format { Text, JSON, SARIF, HTML, GitLab };
enum class When { Auto, Always, Never };
} // namespace

constexpr StringLiteral DefaultBaseline = ".cudaleak-baseline";

static cl::OptionCategory OutputOptions("Output options");
static cl::OptionCategory KnownOptions("Options that hide known findings");

static cl::opt<Format> OutputFormat(
    "format", cl::desc("How to write the findings"), cl::init(Format::Text),
    cl::values(clEnumValN(Format::Text, "text", "as a compiler does (default)"),
               clEnumValN(Format::JSON, "json", "for scripts and 'confirm'"),
               clEnumValN(Format::SARIF, "sarif", "for GitHub code scanning"),
               clEnumValN(Format::HTML, "html", "as one self-contained page"),
               clEnumValN(Format::GitLab, "gitlab", "for GitLab Code Quality")),
    cl::sub(checkCommand()), cl::cat(OutputOptions));

static cl::opt<std::string> OutputFile(
    "output", cl::value_desc("file"), cl::init("-"),
    cl::desc("Write the format to this file, and text to standard output"),
    cl::sub(checkCommand()), cl::cat(OutputOptions));
static cl::alias OutputAlias("o", cl::desc("Alias for --output"),
                             cl::aliasopt(OutputFile));

static cl::opt<When> Colour(
    "color", cl::desc("When to colour the text"), cl::init(When::Auto),
    cl::values(clEnumValN(When::Auto, "auto",
                          "on a terminal, unless NO_COLOR is set (default)"),
               clEnumValN(When::Always, "always", ""),
               clEnumValN(When::Never, "never", "")),
    cl::sub(checkCommand()), cl::cat(OutputOptions));

static cl::opt<std::string> BaselineFile(
    "baseline", cl::value_desc("file"),
    cl::desc("Hide the findings that this file lists (default: "
             ".cudaleak-baseline\nat the top of the repository, if it exists)"),
    cl::sub(checkCommand()), cl::cat(KnownOptions));

static cl::opt<bool>
    UpdateBaseline("update-baseline",
                   cl::desc("Record the present findings in the baseline"),
                   cl::sub(checkCommand()), cl::cat(KnownOptions));

static cl::opt<bool> NoBaseline("no-baseline",
                                cl::desc("Ignore .cudaleak-baseline"),
                                cl::sub(checkCommand()), cl::cat(KnownOptions));

static cl::opt<std::string> DiffRevision(
    "diff", cl::value_desc("rev"),
    cl::desc("Show only findings caused by changes since this Git revision"),
    cl::sub(checkCommand()), cl::cat(KnownOptions));

static bool given(const cl::Option &Option) {
  return Option.getNumOccurrences() != 0;
}

Error prepareToPublish(driver::Request &Asked) {
  Asked.NeedsCoverage = UpdateBaseline;
  if (UpdateBaseline && given(DiffRevision))
    return createStringError("--update-baseline cannot be used with --diff");
  if (NoBaseline && (UpdateBaseline || given(BaselineFile)))
    return createStringError(
        "--no-baseline cannot be used with --baseline or --update-baseline");
  if (given(BaselineFile) && !UpdateBaseline && !sys::fs::exists(BaselineFile))
    return createStringError("baseline '" + BaselineFile +
                             "' does not exist; add --update-baseline to "
                             "create it");
  return checkOutput(OutputFile);
}

static Expected<Baseline> readBaseline(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (Buffer)
    return parseBaseline((*Buffer)->getBuffer(), Path);
  if (Buffer.getError() == std::errc::no_such_file_or_directory)
    return Baseline();
  return createFileError(Path, Buffer.getError());
}

static std::string baselinePath(StringRef Root) {
  return given(BaselineFile)
             ? BaselineFile.getValue()
             : displayPath((Root + "/" + DefaultBaseline).str());
}

using Verdicts = std::vector<Comparison::Verdict>;

/// What the baseline makes of each finding, after updating it if asked. Moves
/// the gaps that it accepts.
static Expected<Verdicts> applyBaseline(const driver::Outcome &Found,
                                        Published &Out, Sources &Files,
                                        StringRef Root) {
  const std::string Path = baselinePath(Root);
  StringRef Folder =
      sys::path::has_parent_path(Path) ? sys::path::parent_path(Path) : ".";
  Baseline Known;
  if (Error Failure = readBaseline(Path).moveInto(Known))
    return Failure;
  if (UpdateBaseline) {
    Coverage Covered = Found.Covered;
    for (StringRef Model : Found.Models)
      Covered.Models.push_back(validUTF8(sys::path::filename(Model)));
    sort(Covered.Models);
    Update New = updatedBaseline(Known, Found.Results, Covered, Files, Folder);
    Known = std::move(New.Entries);
    if (Error Failure = replaceFile(Path, baselineText(Known)))
      return Failure;
    errs() << "cudaleak: wrote " << Known.size()
           << (Known.size() == 1 ? " entry to " : " entries to ") << Path;
    if (New.Kept)
      errs() << ", " << New.Kept
             << " of them kept since this run did not look for them";
    errs() << '\n';
    for (const Skipped &Gap : Found.Results.NotAnalysed)
      WithColor::warning(errs(), "cudaleak")
          << displayPath(Gap.Where.File) << ": the baseline now accepts that "
          << describe(Gap) << '\n';
  }
  const std::vector<Skipped> Gaps = std::exchange(Out.Shown.NotAnalysed, {});
  for (auto [Gap, Judged] :
       zip_equal(Gaps, lookUp(map_to_vector<0>(Gaps, asFinding), Known, Files,
                              Folder)))
    (Judged == Comparison::Verdict::Known ? Out.Accepted
                                          : Out.Shown.NotAnalysed)
        .push_back(Gap);
  return lookUp(Found.Results.Findings, Known, Files, Folder);
}

static Error writeFormat(raw_ostream &OS, const Results &Run, Sources &Files,
                         StringRef Root) {
  switch (OutputFormat.getValue()) {
  case Format::Text:
    writeText(OS, Run.Findings, Files);
    break;
  case Format::JSON:
    writeJSON(OS, Run);
    break;
  case Format::SARIF:
    return writeSARIF(OS, Run, Files, Root);
  case Format::HTML:
    writeHTML(OS, Run, Files, Root);
    break;
  case Format::GitLab:
    writeCodeQuality(OS, Run, Files, Root);
    break;
  }
  return Error::success();
}

static Error write(const Results &Run, Sources &Files, StringRef Root) {
  bool Declined = !sys::Process::GetEnv("NO_COLOR").value_or("").empty();
  outs().enable_colors(
      Colour == When::Always ||
      (Colour == When::Auto && outs().has_colors() && !Declined));
  if (OutputFile == "-")
    return writeFormat(outs(), Run, Files, Root);
  writeText(outs(), Run.Findings, Files);
  std::string Text;
  raw_string_ostream OS(Text);
  if (Error Failure = writeFormat(OS, Run, Files, Root))
    return Failure;
  return replaceFile(OutputFile, Text);
}

Expected<Published> publish(const driver::Request &Asked,
                            const driver::Outcome &Found) {
  using Verdict = Comparison::Verdict;
  const Results &Run = Found.Results;
  const std::string Root = projectRoot(Run.Files);
  std::set<std::string> Inputs = Found.Read;
  for (const std::set<std::string> &More :
       {Found.Databases, Found.Models, {realPath(baselinePath(Root))}})
    Inputs.insert(More.begin(), More.end());
  if (Error Failure = checkOutput(OutputFile, Inputs))
    return Failure;

  // Both filters see every finding. Otherwise an old finding could account for
  // itself in the baseline, and for its new twin in the earlier code.
  Published Out{Run};
  Sources Files;
  Verdicts InBaseline(Run.Findings.size(), Verdict::New), InPast = InBaseline;
  if (!NoBaseline)
    if (Error Failure =
            applyBaseline(Found, Out, Files, Root).moveInto(InBaseline))
      return Failure;
  driver::EarlierFindings Earlier;
  if (given(DiffRevision) && !Run.Files.empty()) {
    if (Error Failure = driver::findingsAt(DiffRevision, Asked, Found, Root)
                            .moveInto(Earlier))
      return Failure;
    InPast = lookUp(Run.Findings, Earlier.Known, Files, Root);
  }

  Out.Shown.Findings.clear();
  for (auto [Each, Listed, Past] :
       zip_equal(Run.Findings, InBaseline, InPast)) {
    if (Listed == Verdict::Known || Past == Verdict::Known) {
      ++Out.Hidden;
      if (Listed != Verdict::Known)
        Out.Doubts = Earlier.Doubts;
      continue;
    }
    Finding &Shown = Out.Shown.Findings.emplace_back(Each);
    if (Listed == Verdict::Worse || Past == Verdict::Worse)
      Shown.Notes.push_back({Each.Where, "this finding is not new, but it now "
                                         "happens on more paths"});
  }
  if (Error Failure = write(Out.Shown, Files, Root))
    return Failure;
  outs().flush();
  return Out;
}

} // namespace cudaleak::tool
