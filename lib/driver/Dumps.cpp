// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Summarises the chosen functions again, in this process.

#include "driver/Dumps.h"
#include "flow/ownership/Print.h"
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
  observe(const flow::Execution *Run, const flow::Summary *) override {
    auto Seen = std::make_unique<flow::Conduct>();
    if (Run)
      Seen->read(*Run);
    return Seen;
  }
};

struct Patterns {
  GlobPattern IR, Summaries, Slots;
};

} // namespace

static void dump(const LinkedUnits &Units, const Patterns &Wanted,
                 raw_ostream &OS) {
  flow::CallGraph Calls(&Units.Link);
  NoChecks Watcher;
  flow::Program Whole(Calls, Units.Options, Watcher);
  StringSet<> Printed;
  Units.ForEach([&](const ir::Unit &U) {
    std::optional<flow::Accesses> Index;
    for (const ir::Function &F : U.Functions) {
      if (!F.is(ir::Function::HasBody) || F.Name.empty())
        continue;
      std::string Text;
      raw_string_ostream Out(Text);
      if (Wanted.IR.match(F.Name))
        print(Out, F);
      if (Wanted.Summaries.match(F.Name)) {
        if (const flow::Summary *S = Whole.result(F).Summarised.get())
          print(Out, F, *S);
        else
          Out << F.Name << " has no summary\n";
      }
      if (Wanted.Slots.match(F.Name)) {
        const flow::Accesses &Known = Index ? *Index : Index.emplace(Whole, U);
        print(Out, Known, Known.conduct(F));
      }
      // A file may have several commands, and a header several includers.
      if (Printed.insert(Text).second)
        OS << Text;
    }
    return true;
  });
}

Error addDumps(Request &Asked, const DumpGlobs &Globs, raw_ostream &OS) {
  Patterns Wanted;
  for (auto [Glob, Into] : {std::pair(Globs.IR, &Wanted.IR),
                            {Globs.Summaries, &Wanted.Summaries},
                            {Globs.Slots, &Wanted.Slots}})
    if (Error Failure = GlobPattern::create(Glob).moveInto(*Into))
      return Failure;
  Asked.Inspect = [Wanted, &OS](const LinkedUnits &Units) {
    dump(Units, Wanted, OS);
  };
  return Error::success();
}

} // namespace cudaleak::driver
