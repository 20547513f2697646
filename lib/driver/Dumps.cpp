// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Summarises the chosen functions again, in this process.

#include "driver/Dumps.h"
#include "flow/program/Program.h"
#include "flow/summary/Print.h"
#include "ir/Print.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace cudaleak::driver {

namespace {

/// A summary does not depend on the checks, so none has to run.
class NoChecks : public flow::Observer {
  std::unique_ptr<flow::FunctionResult>
  observe(const flow::Execution *, const flow::Summary *) override {
    return std::make_unique<flow::FunctionResult>();
  }
};

} // namespace

static void dump(const LinkedUnits &Units, const GlobPattern &IR,
                 const GlobPattern &Summaries, raw_ostream &OS) {
  flow::CallGraph Calls(&Units.Link);
  NoChecks Watcher;
  flow::Program Whole(Calls, Units.Options, Watcher);
  StringSet<> Printed;
  Units.ForEach([&](const ir::Unit &U) {
    for (const ir::Function &F : U.Functions) {
      if (!F.is(ir::Function::HasBody) || F.Name.empty())
        continue;
      std::string Text;
      raw_string_ostream Out(Text);
      if (IR.match(F.Name))
        print(Out, F);
      if (Summaries.match(F.Name)) {
        if (const flow::Summary *S = Whole.result(F).Summarised.get())
          print(Out, F, *S);
        else
          Out << F.Name << " has no summary\n";
      }
      // A file may have several commands, and a header several includers.
      if (Printed.insert(Text).second)
        OS << Text;
    }
    return true;
  });
}

Error addDumps(Request &Asked, StringRef IRGlob, StringRef SummaryGlob,
               raw_ostream &OS) {
  Expected<GlobPattern> IR = GlobPattern::create(IRGlob);
  if (!IR)
    return IR.takeError();
  Expected<GlobPattern> Summaries = GlobPattern::create(SummaryGlob);
  if (!Summaries)
    return Summaries.takeError();
  Asked.Inspect = [IR = *IR, Summaries = *Summaries,
                   &OS](const LinkedUnits &Units) {
    dump(Units, IR, Summaries, OS);
  };
  return Error::success();
}

} // namespace cudaleak::driver
