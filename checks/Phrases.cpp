// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Words resources, triggers and steps.

#include "checks/Phrases.h"

namespace cudaleak::checks {

std::string quoted(llvm::StringRef Name, llvm::StringRef Otherwise) {
  return Name.empty() ? Otherwise.str() : "'" + Name.str() + "'";
}

std::string resource(const Defect &D) {
  const std::string Noun = D.Noun.empty() ? "handle" : D.Noun;
  return D.Subject.empty() ? Noun : Noun + " " + quoted(D.Subject);
}

std::string trigger(const Defect &D) {
  switch (D.When) {
  case Defect::Trigger::Nothing:
    return "";
  case Defect::Trigger::CallFails:
    return " when " + quoted(D.Culprit) + " fails";
  case Defect::Trigger::CallThrows:
    return " when " + quoted(D.Culprit) + " throws";
  case Defect::Trigger::Throw:
    return " when an exception is thrown";
  case Defect::Trigger::ErrorReturn:
    return " on an error return";
  }
  llvm_unreachable("unknown trigger");
}

std::string remedy(const Defect &D) {
  return quoted(D.Remedy, "its release function");
}

std::string describe(const flow::Step &S, const Defect &D) {
  using enum flow::Step::Kind;
  const std::string Callee = quoted(S.Callee, "this call");
  auto ByMacro = [&](const std::string &Verb, const std::string &Plain) {
    return S.Macro.empty() ? Plain : quoted(S.Macro) + " " + Verb + " here";
  };
  switch (S.What) {
  case Acquires:
    return Callee +
           (D.IsActivation ? " activates it here" : " acquires it here");
  case Fills:
    return "the field gets the handle that is lost here";
  case Calls:
    return S.Callee.empty() ? "through this call" : "through " + Callee;
  case Fails:
    return "assuming that " + Callee + " fails";
  case Jumps:
    return ByMacro("jumps away", "control jumps away here");
  case Returns:
    return ByMacro("returns", "the function returns here");
  case Throws:
    return ByMacro("throws", "an exception is thrown here");
  case MayThrow:
    return Callee + " has no visible body, and may throw";
  case Ends:
    return "the function ends here";
  case Overwrites:
    return "it is overwritten here";
  case Repeats:
    return "this call runs again and overwrites it";
  case SkipsRelease:
    return D.IsActivation ? "this undo is skipped" : "this release is skipped";
  case Releases:
    return S.Callee.empty() ? "it is released here"
                            : Callee + " is called here";
  case Resets:
    return Callee + " has already released it here";
  case Uses:
    return S.Callee.empty() ? "it is used here" : Callee + " needs it here";
  case Works:
    return S.Callee.empty() ? "this is more than set-up"
                            : Callee + " is more than set-up";
  case Measures:
    return "memory is measured here";
  case TearsDown:
    return "teardown here does not release it";
  case Unbuilt:
    return "a destructor does not run if its constructor throws";
  case Holds:
    return "a reference to it is kept here";
  case Starts:
    return "the thread starts here with no current context";
  case Guards:
    return "this sibling makes a context current first";
  }
  llvm_unreachable("unknown step");
}

} // namespace cudaleak::checks
