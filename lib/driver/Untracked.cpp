// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the calls on a line in the IR, and says how each is treated.

#include "driver/Untracked.h"
#include "checks/support/Wording.h"
#include "flow/program/CallGraph.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace cudaleak::ir;
using cudaleak::checks::quoted;

namespace cudaleak::driver {

static bool does(const model::Function *Row,
                 std::initializer_list<model::Action> AnyOf) {
  return Row && any_of(Row->Clauses, [&](const model::Clause &C) {
           return is_contained(AnyOf, C.Does);
         });
}

/// For a call that is lowered to what a model says of it.
static std::string tellModelled(StringRef Name, const model::Model &Model) {
  using enum model::Action;
  const model::Function *Row = Model.function(Name);
  if (does(Row, {Acquire, Activate}))
    return "does acquire, but not on this line: the call always fails here, "
           "the condition of its row does not hold, or its function is not the "
           "project's";
  if (does(Row, {Release, Undo, Reset}))
    return "releases; ask about the line that acquires";
  if (does(Row, {Switch, Save}))
    return "reads or changes a setting, which has to be restored only if it "
           "was saved";
  return Row ? "acquires nothing, by its row in the model"
             : "has no row in any model, so it is taken to acquire nothing";
}

/// For a call into a library whose bodies are not read.
static std::string tellLibrary(StringRef Name) {
  for (const std::string Table : {"libc", "opengl"})
    if (does(cantFail(model::Model::load({Table})).function(Name),
             {model::Action::Acquire}))
      return "acquires something that is tracked only with --model=" + Table;
  return "is a kernel or a library's function, and acquires nothing that a "
         "model names";
}

static std::string tellCall(const ir::Function &In, op::Call Call,
                            flow::CallGraph &Graph) {
  const ir::Function *Callee = In.functionAt(Call.Callee);
  if (Call.has(CallVirtual))
    return "is virtual, so it is not known which body runs, and no handle from "
           "it is followed";
  if (!Callee)
    return "goes through a pointer whose target is not known here, so no "
           "handle from it is followed";
  if (Graph.definition(*Callee))
    return "hands no handle to this line: it acquires none here, or releases, "
           "loses or gives up on those itself";
  return formatv(
      "has no visible body and no row; if it acquires, add its source to the "
      "database, or a row such as '{0}: acquire RESOURCE *arg0' to a model",
      Callee->Name);
}

void Untracked::read(const Unit &U, const LinkedUnits &Units) {
  auto CallAt = [&](SiteId Id) {
    const Place At{&U, Id};
    return SourceCall{At.location(), At.site().LastLine, At.callee().str()};
  };
  auto IsOnLine = [&](SiteId Id) {
    const Site &At = U.Sites[Id];
    return At.Line <= Where.Line && Where.Line <= At.LastLine &&
           U.Strings[At.File] == Where.File;
  };

  flow::CallGraph Graph(&Units.Link);
  for (const ir::Function &F : U.Functions) {
    const Location Start = placeOf(F).location();
    if (Start.File != Where.File || Start.Line > Where.Line)
      continue;
    // Where a function with errors ends is not known.
    const bool MayHoldLine =
        F.is(ir::Function::HasErrors) || any_of(F.Code, [&](const Instr &I) {
          return U.Sites[I.site()].LastLine >= Where.Line;
        });
    if (MayHoldLine && (!Function || *Function < Start))
      Function = Start;
    for (const Instr &I : F.Code) {
      if (!IsOnLine(I.site()))
        continue;
      HasCode = true;
      if (const auto Call = I.get<op::Call>(); Call && !Call->has(CallImplicit))
        Calls.try_emplace(CallAt(I.site()), tellCall(F, *Call, Graph));
      else if (I.is<op::Status, op::Switch, op::Acquire, op::Release,
                    op::Activate, op::Undo>())
        Calls.try_emplace(
            CallAt(I.site()),
            tellModelled(Place{&U, I.site()}.callee(), Units.Model));
    }
  }
  for (SiteId Id = 1; Id < U.Sites.size(); ++Id)
    if (IsOnLine(Id) && U.Sites[Id].Callee != 0 && !Calls.contains(CallAt(Id)))
      Calls[CallAt(Id)] = tellLibrary(Place{&U, Id}.callee());
}

void Untracked::read(const LinkedUnits &Units) {
  Units.ForEach([&](const Unit &U) {
    read(U, Units);
    return Calls.empty();
  });
}

/// Tells of it if the line's file or function was not analysed.
bool Untracked::tellGap(const Outcome &Found, Answer &Out) const {
  const report::Results &Results = Found.Results;
  const Location Line{Where.File, Where.Line, 1};
  if (is_contained(Results.Excluded, Where.File)) {
    Out.Paragraphs.push_back(
        {{Line,
          "no call is tracked on this line, because its file is excluded"}});
    return true;
  }
  // Code may be missing from any file that has errors.
  for (const report::Skipped &Gap : Results.NotAnalysed) {
    if (Gap.Function.empty()
            ? Calls.empty() && !HasCode &&
                  (Gap.Where.File == Where.File || Results.Files.empty())
            : Gap.Where == Function) {
      if (Out.Paragraphs.empty())
        Out.Paragraphs.push_back(
            {{Line,
              "no call is tracked on this line, because it was not analysed"}});
      Out.Paragraphs[0].Notes.push_back(
          {Gap.Function.empty() ? Line : Gap.Where, describe(Gap)});
      Out.IsComplete = false;
    }
  }
  return !Out.IsComplete;
}

static std::string tellBlindSpot(const checks::BlindSpot &Spot) {
  switch (Spot.What) {
  case checks::BlindSpot::Kind::NoRow:
    return formatv("has no row in any model; if it acquires, add '{0}: acquire "
                   "RESOURCE {1}' to one, and pass that with --model",
                   Spot.Call.Callee, Spot.Operand);
  case checks::BlindSpot::Kind::Unreachable:
    if (Spot.Obstacle.Where.Line == 0)
      return "is judged unreachable: a constant test or a jump always skips it";
    return Spot.Obstacle.Callee.empty()
               ? formatv("is judged unreachable: the test on line {0} always "
                         "goes the other way",
                         Spot.Obstacle.Where.Line)
                     .str()
               : formatv("is judged unreachable: no path comes back from '{0}' "
                         "on line {1}",
                         Spot.Obstacle.Callee, Spot.Obstacle.Where.Line)
                     .str();
  case checks::BlindSpot::Kind::Unsummarised:
    return formatv("is too complex to summarise, so no handle from it is "
                   "followed; a row such as '{0}: acquire RESOURCE *arg0' in a "
                   "model stands in for its body",
                   Spot.Call.Callee);
  }
  llvm_unreachable("unknown blind spot");
}

Answer Untracked::tell(const Outcome &Found) const {
  Answer Out;
  if (tellGap(Found, Out))
    return Out;
  std::map<SourceCall, std::string> Told = Calls;
  for (const checks::BlindSpot &Spot : Found.BlindSpots)
    if (Where.holds(Spot.Call))
      Told[Spot.Call] = tellBlindSpot(Spot);

  const Location Line{Where.File, Where.Line, 1};
  Paragraph &Own = Out.Paragraphs.emplace_back(
      Paragraph{{Line, "no acquisition is tracked on this line"}});
  for (const auto &[Call, Text] : Told)
    Own.Notes.push_back(
        {Call.Where, quoted(Call.Callee, "this call") + " " + Text});
  if (Told.empty())
    Own.Notes.push_back(
        {Line, HasCode    ? "it holds no call"
               : Function ? "it holds no call, or the preprocessor or 'if "
                            "constexpr' leaves it out"
                          : "it is in no host function that is compiled: it "
                            "may be a declaration, a macro's definition, "
                            "device code, a template that nothing "
                            "instantiates, or left out by the preprocessor"});
  for (const Finding &Each : Found.Results.Findings)
    if (Each.Where.File == Where.File && Each.Where.Line == Where.Line)
      Own.Notes.push_back({Each.Where, "it has a finding: " + Each.Message +
                                           " [" + Each.Check + "]"});
  return Out;
}

} // namespace cudaleak::driver
