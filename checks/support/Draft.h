// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A finding while a check puts it together.

#ifndef CUDALEAK_CHECKS_SUPPORT_DRAFT_H
#define CUDALEAK_CHECKS_SUPPORT_DRAFT_H

#include "checks/support/Wording.h"
#include "flow/ownership/Accesses.h"
#include "support/Finding.h"
#include <functional>

namespace cudaleak::checks {

using namespace flow;

/// How a finding explains a leak. Of those about one acquisition, only the ones
/// that come first here are kept.
enum class Blame : uint8_t {
  /// A release is there, and is wrong. Such a finding is always kept.
  FaultyRelease,
  OwnerForgets,
  OwnerOverwrites,
  /// The object that holds its owner does not tear that down.
  OuterForgets,
  Dropped,
  Overwritten,
  OnlyOnFailure,
};

/// The calls of \p T that are worth showing, outermost first.
std::vector<SourceCall> callsOf(const Trace *T);

class Draft {
public:
  /// Words the note for a place.
  using Phrase = llvm::function_ref<std::string(Place)>;
  /// It is asked once the whole unit has been analysed. It must not refer to
  /// the execution, which is gone by then.
  using Condition = std::function<bool(const Accesses &)>;

  /// \param Scope The function or class that holds the fault.
  /// \param Subject The variable or field, if there is one.
  /// \param Of The kind of resource, if it is known.
  Draft(llvm::StringRef Check, Place At, llvm::StringRef Scope,
        llvm::StringRef Subject, const Family *Of);

  /// \param Advice Becomes the last note, unless there is a fix.
  void say(const llvm::Twine &Message, const llvm::Twine &Advice);
  /// As in "device memory 'Workspace'".
  std::string resource() const;
  /// As in "'cudaFree'".
  std::string remedy() const;
  /// Whether the resource is undone, and not released.
  bool isActivation() const;

  /// Does nothing if the place is nowhere.
  void note(Place, const llvm::Twine &);
  /// A note for each call that leads to the last, then one for that. The place
  /// of the finding itself is left out.
  void noteCalls(const Trace *, Phrase Last);
  /// Notes where the resource comes from, and records that for `confirm` and
  /// `why`.
  void noteAcquisition(const Trace &Origin);
  /// Likewise for a call that has to fail.
  void noteFailingCall(const Trace &);
  bool hasNotes() const { return !Result.Notes.empty(); }

  /// Makes the edit that is kept with \p At the fix, with \p Text for its `%`.
  void offerFix(Place At, llvm::StringRef Text = {});
  /// Says how far a leak reaches, so that a baseline can tell when it gets
  /// worse.
  void setExtent(Extent Reach) { Result.Known.Reach = Reach; }
  /// Says that this finding is one way to explain the leak of an acquisition.
  void blames(Place Acquisition, Blame How) { Blamed = {Acquisition, How}; }

  /// Drops the finding unless something holds of the whole unit. If that leaves
  /// a leak unreported, `why` gives \p Otherwise as the reason.
  void onlyIf(Condition Holds, std::optional<Reason> Otherwise = {}) {
    Conditions.emplace_back(std::move(Holds), Otherwise);
  }
  /// Drops the finding if every caller ends the process after a loss.
  void onlyIfProcessSurvives(const Loss &L) { ErrorLoss = L.Id; }

  // A run on some files shows a finding elsewhere if it rests on them. The
  // function, class or unit that a hook is given counts without being named.
  void restsOn(const Function &F) { Functions.push_back(&F); }
  void restsOn(const Field &Part) { Fields.push_back(&Part); }
  void restsOn(const Record &R, const Unit &In) {
    Records.emplace_back(&R, &In);
  }
  void restsOn(const Unit &In) { Units.push_back(&In); }
  /// Both the function and its class, if it has one.
  void restsOnClassOf(const Function &);

private:
  friend class Sifter;

  Finding Result;
  std::string Advice;
  const Family *Of;
  std::pair<Place, Blame> Blamed = {};
  std::vector<std::pair<Condition, std::optional<Reason>>> Conditions;
  const Trace *ErrorLoss = nullptr;
  std::vector<const Function *> Functions;
  std::vector<const Field *> Fields;
  std::vector<std::pair<const Record *, const Unit *>> Records;
  std::vector<const Unit *> Units;
};

/// Where a check puts its findings.
class Drafts {
public:
  Drafts(std::deque<Draft> &All, llvm::StringRef Check, llvm::StringRef Scope)
      : All(All), Check(Check), Scope(Scope) {}

  /// In the function or class that the hook was given. See Draft::Draft.
  Draft &add(Place At, llvm::StringRef Subject = {},
             const Family *Of = nullptr) {
    return addIn(Scope, At, Subject, Of);
  }
  Draft &addIn(llvm::StringRef OtherScope, Place At,
               llvm::StringRef Subject = {}, const Family *Of = nullptr) {
    return All.emplace_back(Check, At, OtherScope, Subject, Of);
  }

private:
  std::deque<Draft> &All;
  llvm::StringRef Check, Scope;
};

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_DRAFT_H
