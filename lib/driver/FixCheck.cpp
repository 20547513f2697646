// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Analyses the edited text, and compares the result with that of the present
/// one.

#include "driver/FixCheck.h"
#include "project/commands/Languages.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudaleak::driver {

/// Both leave out lines and columns, which an edit moves.
static auto keyOf(const Finding &Each) {
  return std::tuple(Each.Where.File, Each.Check, Each.Scope, Each.Subject);
}

static auto keyOf(const report::Skipped &Gap) {
  static const Regex Position(":[0-9]+:[0-9]+:");
  return std::tuple(Gap.Where.File, Gap.Function, Position.sub("", Gap.Reason));
}

/// The first of \p After for which \p Before, less \p Gone, has no counterpart.
template <class T>
static const T *findAdded(ArrayRef<T> Before, ArrayRef<T> After,
                          ArrayRef<const T *> Gone = {}) {
  std::multiset<decltype(keyOf(Before.front()))> Left;
  for (const T &Each : Before)
    Left.insert(keyOf(Each));
  for (const T *Each : Gone)
    Left.extract(keyOf(*Each));
  const T *Added = find_if(
      After, [&](const T &Each) { return Left.extract(keyOf(Each)).empty(); });
  return Added == After.end() ? nullptr : Added;
}

Expected<Fixed> applyCheckedFixes(ArrayRef<Finding> Findings,
                                  const Request &Asked, const Outcome &Found,
                                  sys::TimePoint<> Analysed) {
  // With a database, naming the edited files brings in all that they bear on.
  Request Trial = Asked;
  Trial.ShowsDependents = Trial.HidesNothing = true;
  Trial.NeedsCoverage = false;
  if (Found.Databases.size() == 1) {
    Trial.Database = *Found.Databases.begin();
    std::set<std::string> Edited;
    for (const Finding &Each : Findings)
      for (const Edit &Edit : Each.Fix)
        Edited.insert({Edit.Where.File, Each.Where.File});
    if (!Asked.Paths.empty() && all_of(Edited, isCode))
      append_range(Trial.Paths, Edited);
  }

  std::optional<report::Results> Before;
  auto Check = [&](ArrayRef<const Finding *> Chosen,
                   const report::Overlay &Texts) -> Expected<std::string> {
    if (!Before) {
      Expected<Outcome> Present = check(Trial);
      if (!Present)
        return Present.takeError();
      Before = std::move(Present->Results);
    }
    Trial.Altered.Contents = Texts;
    Expected<Outcome> After = check(Trial);
    if (!After)
      return After.takeError();
    if (const report::Skipped *Gap = findAdded<report::Skipped>(
            Before->NotAnalysed, After->Results.NotAnalysed))
      return "'" + report::displayPath(Gap->Where.File) +
             "' could not be analysed with it: " + Gap->Reason;
    if (const Finding *Left = findAdded<Finding>(
            Before->Findings, After->Results.Findings, Chosen))
      return "with it, " + Left->Message;
    return "";
  };
  return applyFixes(Findings, Analysed, Check);
}

} // namespace cudaleak::driver
