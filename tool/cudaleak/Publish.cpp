// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The options of `cudaleak check` for baselines, `--diff` and output formats.

#include "tool/cudaleak/Publish.h"
#include "report/Baseline.h"
#include "report/CodeQuality.h"
#include "report/Files.h"
#include "report/Git.h"
#include "report/HTML.h"
#include "report/JSON.h"
#include "report/SARIF.h"
#include "report/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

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

static Error checkOptions() {
  if (UpdateBaseline && given(DiffRevision))
    return createStringError("--update-baseline cannot be used with --diff");
  if (NoBaseline && (UpdateBaseline || given(BaselineFile)))
    return createStringError(
        "--no-baseline cannot be used with --baseline or --update-baseline");
  if (given(BaselineFile) && !UpdateBaseline && !sys::fs::exists(BaselineFile))
    return createStringError("baseline '" + BaselineFile +
                             "' does not exist; add --update-baseline to "
                             "create it");
  return Error::success();
}

static Expected<Baseline> readBaseline(StringRef Path) {
  auto Buffer = MemoryBuffer::getFile(Path);
  if (Buffer)
    return parseBaseline((*Buffer)->getBuffer(), Path);
  if (Buffer.getError() == std::errc::no_such_file_or_directory)
    return Baseline();
  return createFileError(Path, Buffer.getError());
}

/// Removes from \p Run what the baseline lists, after updating it if asked.
static Error applyBaseline(Results &Run, Sources &Files, StringRef Root) {
  std::string Path = given(BaselineFile)
                         ? BaselineFile.getValue()
                         : displayPath((Root + "/" + DefaultBaseline).str());
  StringRef Folder =
      sys::path::has_parent_path(Path) ? sys::path::parent_path(Path) : ".";
  Baseline Known;
  if (Error Failure = readBaseline(Path).moveInto(Known))
    return Failure;
  if (UpdateBaseline) {
    Known = updatedBaseline(Known, Run, Files, Folder);
    if (Error Failure = replaceFile(Path, baselineText(Known)))
      return Failure;
    errs() << "cudaleak: wrote " << Known.size()
           << (Known.size() == 1 ? " entry to " : " entries to ") << Path
           << '\n';
  }
  removeKnown(Run.Findings, Known, Files, Folder);
  return Error::success();
}

/// Removes from \p Run what the code had before the change. Changed lines
/// would not tell: deleting a release causes a finding on an untouched one.
static Error applyDiff(Results &Run, Sources &Files, StringRef Root,
                       Analysis Analyse) {
  Change Diff;
  if (Error Failure = changeSince(DiffRevision, Root).moveInto(Diff))
    return Failure;
  if (Run.Findings.empty())
    return Error::success();
  // A new header is left in place, since only changed files can include it.
  for (const std::string &File : Run.Files)
    if (Diff.Added.contains(File))
      Diff.Before[File] = "";

  Results Earlier = Run;
  if (!Diff.Before.empty())
    if (Error Failure = Analyse(Diff.Before).moveInto(Earlier))
      return Failure;
  sortAndDeduplicate(Earlier);
  erase_if(Earlier.Findings,
           [&](const Finding &F) { return Diff.Added.contains(F.Where.File); });
  Sources EarlierFiles(Diff.Before);
  removeKnown(Run.Findings, fingerprints(Earlier.Findings, EarlierFiles, Root),
              Files, Root);
  return Error::success();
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

Expected<Published> publish(Analysis Analyse) {
  if (Error Failure = checkOptions())
    return Failure;
  Results Run;
  if (Error Failure = Analyse({}).moveInto(Run))
    return Failure;
  sortAndDeduplicate(Run);

  std::string Root = projectRoot(Run.Files);
  Sources Files;
  std::vector<Finding> All = Run.Findings;
  if (!NoBaseline)
    if (Error Failure = applyBaseline(Run, Files, Root))
      return Failure;
  if (given(DiffRevision) && !Run.Files.empty()) {
    // Both filters see every finding. Otherwise an old finding could account
    // for itself in the baseline, and for its new twin in the earlier code.
    Results Caused = Run;
    Caused.Findings = All;
    if (Error Failure = applyDiff(Caused, Files, Root, Analyse))
      return Failure;
    std::set<Finding> New(Caused.Findings.begin(), Caused.Findings.end());
    erase_if(Run.Findings, [&](const Finding &F) { return !New.contains(F); });
  }
  if (Error Failure = write(Run, Files, Root))
    return Failure;
  outs().flush();
  unsigned Hidden = All.size() - Run.Findings.size();
  return Published{std::move(Run), Hidden};
}

} // namespace cudaleak::tool
