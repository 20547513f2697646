// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports cleanup, or a leak check, under a condition of the wrong polarity.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class InvertedGuard : public Check {
  llvm::StringRef name() const override { return "cudaleak-inverted-guard"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::ReleasedOnlyWhenNull:
      return Wording{resource(D) + " is released only when it is null",
                     "negate the condition"};
    case Defect::Kind::ReleasedOnlyWhenBorrowed:
      return Wording{resource(D) + " is released only when it is not owned",
                     "negate the condition"};
    case Defect::Kind::AuditOnlyAfterFailure:
      return Wording{
          "memory is checked for leaks only after a failure",
          "negate the condition, so that the check runs after a success"};
    case Defect::Kind::AuditOnlyWhileUnwinding:
      return Wording{
          "memory is checked for leaks only while an exception unwinds",
          "negate the condition, so that the check runs on a normal exit"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &invertedGuard() {
  static const InvertedGuard Instance;
  return Instance;
}

} // namespace cudaleak::checks
