// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// One note for each disposal, and one for what would help.

#include "driver/FateText.h"
#include "checks/support/Wording.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using cudaleak::checks::Disposal;
using cudaleak::checks::quoted;

namespace cudaleak::driver {

static std::string reported(const Disposal &D, const checks::Fate &Of,
                            const report::Results &Results) {
  auto Here = make_filter_range(Results.Findings, [&](const Finding &Each) {
    return Each.Where == D.Where && Each.Check == D.Check;
  });
  if (Here.empty())
    return "a finding of " + D.Check +
           " is about it, but NOLINT, an exclusion or the choice of checks "
           "hides that";
  // One call may acquire several things.
  const auto Own = find_if(
      Here, [&](const Finding &Each) { return Each.Acquisition == Of.Calls; });
  return "it is reported: " +
         (Own == Here.end() ? Here.begin() : Own)->Message + " [" + D.Check +
         "]";
}

static std::string describe(const Disposal &D, const checks::Fate &Of,
                            const report::Results &Results) {
  const std::string By = D.Function.empty() ? "" : " by " + quoted(D.Function);
  switch (D.What) {
  case Disposal::Kind::ProcessEnds:
    return "it is held until the process ends, which leaks nothing";
  case Disposal::Kind::CallersEnd:
    return "it is lost, but every caller then ends the process";
  case Disposal::Kind::Released:
    return "it is released here" + By;
  case Disposal::Kind::Swept:
    return "it goes with its device or context here" + By;
  case Disposal::Kind::StaysInScope:
    return "it is held by a loop that never ends";
  case Disposal::Kind::ToCaller:
    return "it is handed to the caller" +
           (D.Holder.empty() ? "" : " through " + quoted(D.Holder));
  case Disposal::Kind::ToGlobal:
    return "it is left in the global or static variable " +
           quoted(D.Holder, "of this function") +
           ", where it may stay until the process ends";
  case Disposal::Kind::ToDeleter:
    return "it is handed to a deleter or a callback, which releases it here" +
           By;
  case Disposal::Kind::ToField:
    return "it is left in " + quoted(D.Holder, "a thread's variable") +
           ", which is judged where it is filled";
  case Disposal::Kind::ToOwner:
    return formatv("it is left in {0}, which {1} releases here; that is taken "
                   "to be called for each object, before the handle is "
                   "overwritten or dropped",
                   quoted(D.Holder, "a thread's variable"),
                   quoted(D.Function, "a lambda"));
  case Disposal::Kind::GivenUp:
    return (D.Holder.empty() ? "it is"
                             : "it is left in " + quoted(D.Holder) + " and") +
           " given up" +
           (D.Function.empty() ? "" : " at " + quoted(D.Function)) +
           ", because " + describe(D.Why).str();
  case Disposal::Kind::Reported:
    return reported(D, Of, Results);
  }
  llvm_unreachable("unknown disposal");
}

/// Empty if there is none, or if it cannot be filled in.
static std::string hintFor(const Disposal &D, const checks::Fate &Of) {
  const StringRef Hint =
      D.What == Disposal::Kind::GivenUp ? hintFor(D.Why) : "";
  if (Hint.contains("{0}") && D.Function.empty())
    return "";
  // A row can release only what is an argument itself.
  const StringRef Applicable =
      D.Operand.empty() ? Hint.split(", or '{0}: release").first : Hint;
  return formatv(/*Validate=*/false, Applicable.str().c_str(), D.Function,
                 Of.Resource, D.Operand);
}

Paragraph tell(const checks::Fate &Of, const report::Results &Results) {
  const Location &Call = Of.Calls.front().Where;
  Paragraph Result{
      {Call, formatv("{0} acquires {1}{2}{3}",
                     quoted(Of.Calls.front().Callee, "this call"), Of.Noun,
                     Of.Subject.empty() ? "" : " " + quoted(Of.Subject),
                     Of.Function.empty() ? "" : " in " + quoted(Of.Function))}};
  if (Of.Calls.size() > 1)
    Result.Notes.push_back(
        {Of.Calls.back().Where,
         "it comes from " + quoted(Of.Calls.back().Callee) + " here"});

  // What happens when all goes well comes first.
  auto Ordered = to_vector(make_pointer_range(Of.Disposals));
  auto Rank = [](const Disposal *D) {
    return std::pair(D->OnFailure && !D->OnSuccess, D);
  };
  std::ranges::sort(Ordered, std::less(), Rank);
  for (const Disposal *D : Ordered) {
    const StringRef When = Ordered.size() == 1 || D->OnSuccess == D->OnFailure
                               ? ""
                           : D->OnSuccess ? "when nothing fails, "
                                          : "after a failure, ";
    const Location &Where = D->Where.File.empty() ? Call : D->Where;
    Result.Notes.push_back({Where, When.str() + describe(*D, Of, Results)});
    if (const std::string Hint = hintFor(*D, Of); !Hint.empty())
      Result.Notes.push_back({Where, "to follow it further, " + Hint});
  }
  return Result;
}

} // namespace cudaleak::driver
