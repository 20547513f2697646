// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is given to the wrong release function.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class MismatchedRelease : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-mismatched-release";
  }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::WrongRelease:
      return Wording{resource(D) + " is released with " +
                         quoted(D.Callee, "the wrong function") +
                         ", but needs " + remedy(D),
                     "release it with " + remedy(D)};
    case Defect::Kind::WrongDeleter:
      return Wording{
          resource(D) +
              " is given to a smart pointer whose deleter does not call " +
              remedy(D),
          "give the smart pointer a deleter that calls " + remedy(D)};
    case Defect::Kind::HostMemoryReleased:
      return Wording{
          "host memory" + (D.Subject.empty() ? "" : " " + quoted(D.Subject)) +
              " is released with " + quoted(D.Callee) +
              ", but comes from the host's allocator",
          "release it with 'free' or 'delete', to match its allocation"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &mismatchedRelease() {
  static const MismatchedRelease Instance;
  return Instance;
}

} // namespace cudaleak::checks
