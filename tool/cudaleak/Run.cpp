// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak run`, `confirm` and `report`, which share most of their options.

#include "report/JSON.h"
#include "report/Sources.h"
#include "runtime/launcher/Confirm.h"
#include "runtime/launcher/Suppressions.h"
#include "runtime/launcher/Trials.h"
#include "tool/cudaleak/Command.h"
#include "tool/cudaleak/Output.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Threading.h"
#include "llvm/Support/WithColor.h"
#include <csignal>
#include <set>

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::launcher;
using namespace cudaleak::tool;

static Command::MainFunction runMain, confirmMain, reportMain;

static Command RunCommand(
    "run", "Run a program, with or without a GPU, and report what it leaks",
    "  cudaleak run -- ./solver input.dat\n"
    "  cudaleak run --fail-each -- ./tests\n"
    "  cudaleak run --format=json -o leaks.json -- python train.py\n",
    runMain);
static Command
    ConfirmCommand("confirm",
                   "Make the failures that findings name happen in a program",
                   "  cudaleak check -p build --format=json > found.json\n"
                   "  cudaleak confirm found.json -- build/tests\n",
                   confirmMain);
static Command ReportCommand(
    "report", "Report on the ledgers that libcudaleak-rt.so wrote elsewhere",
    "  LD_PRELOAD=./libcudaleak-rt.so CUDALEAK_LEDGERS=ledgers ./solver\n"
    "  cudaleak report ledgers\n",
    reportMain);

namespace {
enum class Format { Text, JSON };
enum class Device { Automatic, GPU, Simulator };
} // namespace

static cl::opt<Format> OutputFormat(
    "format", cl::desc("How to write the report"),
    cl::values(clEnumValN(Format::Text, "text", "As a compiler does (default)"),
               clEnumValN(Format::JSON, "json", "One JSON object")),
    cl::sub(RunCommand), cl::sub(ConfirmCommand), cl::sub(ReportCommand));
static cl::opt<std::string> Output("o", cl::desc("Write the report to a file"),
                                   cl::value_desc("file"), cl::init("-"),
                                   cl::sub(RunCommand), cl::sub(ConfirmCommand),
                                   cl::sub(ReportCommand));
static cl::list<std::string> SuppressionFiles(
    "suppressions", cl::desc("Leave out what this file's patterns match"),
    cl::value_desc("file"), cl::sub(RunCommand), cl::sub(ReportCommand));
static cl::opt<Device> ChosenDevice(
    "device", cl::desc("What answers the program's CUDA calls"),
    cl::values(clEnumValN(Device::Automatic, "auto",
                          "A GPU if there is one (default)"),
               clEnumValN(Device::GPU, "gpu", "The real libraries"),
               clEnumValN(Device::Simulator, "simulator", "The simulator")),
    cl::sub(RunCommand), cl::sub(ConfirmCommand));
static cl::opt<unsigned>
    Devices("simulated-devices", cl::init(2),
            cl::desc("How many devices to simulate (default 2)"),
            cl::sub(RunCommand), cl::sub(ConfirmCommand));
static cl::opt<bool> FailEach(
    "fail-each",
    cl::desc(
        "Then fail each CUDA call site in turn, and report what that leaks"),
    cl::sub(RunCommand));
static cl::opt<unsigned>
    Jobs("j", cl::Prefix,
         cl::desc("Runs at a time (default: one a core, or 1 on a GPU)"),
         cl::sub(RunCommand), cl::sub(ConfirmCommand));
static cl::opt<unsigned> Timeout(
    "timeout", cl::value_desc("seconds"),
    cl::desc(
        "Limit on a run with a failure (default: 10 s plus ten normal runs)"),
    cl::sub(RunCommand), cl::sub(ConfirmCommand));
static cl::opt<std::string>
    FindingsFile(cl::Positional, cl::Required,
                 cl::desc("FINDINGS -- PROGRAM [ARGS...]"),
                 cl::sub(ConfirmCommand));
static cl::list<std::string> Misplaced(cl::Positional,
                                       cl::desc("-- PROGRAM [ARGS...]"),
                                       cl::sub(RunCommand));
static cl::opt<std::string> LedgerPath(cl::Positional, cl::Required,
                                       cl::desc("LEDGER|FOLDER"),
                                       cl::sub(ReportCommand));
static cl::opt<unsigned> Locate("locate", cl::Hidden,
                                cl::desc("Print only the place of one site"),
                                cl::sub(ReportCommand));

static constexpr int JSONVersion = 1;

static raw_ostream &say() { return errs() << "cudaleak: "; }

static Expected<std::unique_ptr<Runner>>
prepare(ArrayRef<std::string> Arguments, bool ReserveOutput) {
  if (Error Failure = checkOutput(Output))
    return Failure;
  if (Devices == 0 || Devices > runtime::ledger::MaxDevices)
    return createStringError("--simulated-devices must be from 1 to " +
                             Twine(runtime::ledger::MaxDevices));
  bool Simulate = ChosenDevice == Device::Simulator || !hasGPU();
  if (Simulate && ChosenDevice == Device::GPU)
    return createStringError("--device=gpu, but the CUDA driver finds none");
  // Runs that share a GPU's memory would make each other fail.
  unsigned Parallel =
      Simulate ? hardware_concurrency().compute_thread_count() : 1;
  return Runner::prepare(Arguments, {executablePath(), Simulate ? Devices : 0U,
                                     ReserveOutput && Output == "-",
                                     Jobs ? Jobs : Parallel,
                                     std::chrono::seconds(Timeout)});
}

/// Writes the report, as \p WriteText or \p Fields give it, and then says on
/// standard error how far it can be trusted.
static Error publish(const Run &Normal, ArrayRef<std::string> AllProblems,
                     function_ref<void(raw_ostream &)> WriteText,
                     json::Object Fields) {
  std::set<std::string> Problems;
  for (const std::string &Each : AllProblems)
    Problems.insert(report::validUTF8(Each));
  bool IsSimulated = false;
  uint64_t Skipped = 0;
  for (const Ledger &L : Normal.Ledgers) {
    IsSimulated |= L.Head.IsSimulated;
    Skipped += L.Head.SkippedKernels;
  }
  Fields["version"] = JSONVersion;
  Fields["simulated"] = IsSimulated;
  Fields["skipped_launches"] = Skipped;
  Fields["program_status"] = Normal.Status;
  Fields["not_observed"] = json::Array(Problems);
  Error Written = writeToOutput(Output, [&](raw_ostream &OS) {
    if (OutputFormat == Format::JSON)
      OS << formatv("{0:2}\n", json::Value(std::move(Fields)));
    else
      WriteText(OS);
    OS.flush();
    return Error::success();
  });

  for (const std::string &Each : Problems)
    WithColor::error(errs(), "cudaleak")
        << "the program was not observed in full: " << Each << '\n';
  if (IsSimulated)
    say() << "the GPU was simulated, so kernels did not run"
          << (Skipped ? formatv(" (skipped: {0})", Skipped).str() : "") << '\n';
  if (Normal.Status > 128 && Normal.Status - 128 < NSIG)
    say() << "the program ended with status " << Normal.Status << " ("
          << strsignal(Normal.Status - 128) << ")\n";
  else if (Normal.Status)
    say() << "the program ended with status " << Normal.Status << '\n';
  return Written;
}

static Expected<int> publishFindings(const Run &Normal,
                                     std::vector<RuntimeFinding> Found,
                                     ArrayRef<std::string> Problems,
                                     const Suppressions &Unwanted) {
  size_t Suppressed = std::erase_if(
      Found, [&](const RuntimeFinding &F) { return Unwanted.matches(F); });
  sortFindings(Found);
  auto WriteAll = [&](raw_ostream &OS) {
    for (const RuntimeFinding &F : Found)
      writeText(OS, F);
  };
  if (Error E = publish(Normal, Problems, WriteAll,
                        json::Object{{"findings", json::Array(Found)},
                                     {"suppressed", Suppressed}}))
    return std::move(E);

  uint64_t Bytes = 0;
  for (const RuntimeFinding &F : Found)
    Bytes += F.Bytes;
  if (!Found.empty() || Problems.empty())
    say() << (Found.empty() ? "no findings" : counted(Found.size(), "finding"))
          << (Bytes ? ", " + counted(Bytes, "byte") + " leaked" : "")
          << (Suppressed ? ", " + utostr(Suppressed) + " suppressed" : "")
          << '\n';
  if (!Problems.empty())
    return ExitIncomplete;
  return Found.empty() ? Normal.Status : ExitFindings;
}

static Expected<int> runMain(ArrayRef<std::string> Arguments) {
  if (!Misplaced.empty())
    return createStringError("put '--' before the program: cudaleak run -- " +
                             Misplaced.front());
  Expected<Suppressions> Unwanted = Suppressions::read(SuppressionFiles);
  if (!Unwanted)
    return Unwanted.takeError();
  auto Checked = prepare(Arguments, OutputFormat == Format::JSON);
  if (!Checked)
    return Checked.takeError();
  Expected<Run> Normal = (*Checked)->runNormally(/*RecordCalls=*/FailEach);
  if (!Normal)
    return Normal.takeError();

  Symbolizer Symbols;
  std::vector<RuntimeFinding> Found =
      findingsOf(mergeSites(Normal->Ledgers), Symbols);
  std::vector<std::string> Problems = Normal->problems();
  if (FailEach && Problems.empty()) {
    Expected<FailEachResult> Result = failEach(**Checked, *Normal, Symbols);
    if (!Result)
      return Result.takeError();
    append_range(Found, Result->Findings);
    Problems = Result->Problems;
    say() << formatv("failed {0} in {1}; {2} ended the process, {3} did not "
                     "reach the call\n",
                     counted(Result->Sites, "call site"),
                     counted(Result->Runs, "run"), Result->EndedProcess,
                     Result->NotReached);
  }
  Checked->reset();
  return publishFindings(*Normal, std::move(Found), Problems, *Unwanted);
}

static Expected<int> reportMain(ArrayRef<std::string>) {
  Expected<Suppressions> Unwanted = Suppressions::read(SuppressionFiles);
  if (!Unwanted)
    return Unwanted.takeError();
  Run Past;
  if (Error E = readLedgers(LedgerPath).moveInto(Past.Ledgers))
    return std::move(E);
  if (Past.Ledgers.empty())
    return createStringError("'" + LedgerPath + "' holds no ledger");
  Symbolizer Symbols;
  if (!Locate)
    return publishFindings(Past, findingsOf(mergeSites(Past.Ledgers), Symbols),
                           Past.problems(), *Unwanted);
  const auto &Sites = Past.Ledgers.front().Sites;
  if (auto It = Sites.find(Locate); It != Sites.end())
    outs() << Symbols.blame(*It->second).describe() << '\n';
  return ExitClean;
}

static json::Object describe(const Finding &F, const Judgement &J) {
  json::Object Fields{
      {"finding", F}, {"verdict", nameOf(J.Is)}, {"reason", J.Reason}};
  if (J.Evidence)
    Fields["evidence"] = *J.Evidence;
  return Fields;
}

static Expected<int> confirmMain(ArrayRef<std::string> Arguments) {
  Expected<report::Results> Static = report::readJSON(FindingsFile);
  if (!Static)
    return Static.takeError();
  auto Checked = prepare(Arguments, /*ReserveOutput=*/true);
  if (!Checked)
    return Checked.takeError();
  Expected<Run> Normal = (*Checked)->runNormally(/*RecordCalls=*/true);
  if (!Normal)
    return Normal.takeError();

  Symbolizer Symbols;
  Confirmation Result{{}, Normal->problems()};
  if (!Result.Problems.empty())
    Result.Judgements.assign(
        Static->Findings.size(),
        {Verdict::Unsupported, "the program could not be observed"});
  else if (Error E = confirm(Static->Findings, **Checked, *Normal, Symbols)
                         .moveInto(Result))
    return std::move(E);
  Checked->reset();

  auto Pairs = zip_equal(Static->Findings, Result.Judgements);
  json::Array Verdicts;
  for (const auto &[F, J] : Pairs)
    Verdicts.push_back(describe(F, J));
  auto WriteAll = [&](raw_ostream &OS) {
    for (const auto &[F, J] : Pairs) {
      OS << formatv("{0}:{1}: {2}\n  {3} [{4}]\n  {5}\n",
                    report::displayPath(F.Where.File), F.Where.Line,
                    nameOf(J.Is), F.Message, F.Check, J.Reason);
      if (J.Evidence)
        writeText(OS, *J.Evidence, "  ");
    }
  };
  if (Error E = publish(*Normal, Result.Problems, WriteAll,
                        json::Object{{"verdicts", std::move(Verdicts)}}))
    return std::move(E);
  auto Confirmed = count_if(Result.Judgements, [](const Judgement &J) {
    return J.Is == Verdict::Confirmed;
  });
  say() << Confirmed << " of " << counted(Static->Findings.size(), "finding")
        << " confirmed\n";
  if (Confirmed)
    return ExitFindings;
  return Result.Problems.empty() ? ExitClean : ExitIncomplete;
}
