// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is lost on a path where nothing fails.

#include "checks/Phrases.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::checks {
namespace {

class UnreleasedResource : public Check {
  llvm::StringRef name() const override {
    return "cudaleak-unreleased-resource";
  }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::Lost:
      return Wording{resource(D) +
                         (llvm::any_of(D.Steps,
                                       [](const flow::Step &S) {
                                         return S.What ==
                                                flow::Step::Kind::SkipsRelease;
                                       })
                              ? " is not released on every path"
                              : " is never released"),
                     "call " + remedy(D) +
                         " before the handle is lost, or give it to an owner "
                         "whose destructor does"};
    case Defect::Kind::Overwritten:
      return Wording{resource(D) + " is overwritten before it is released",
                     "call " + remedy(D) +
                         " before the variable is filled again"};
    case Defect::Kind::LostWithThread:
      return Wording{resource(D) + " is not released when its thread ends",
                     "keep it in a thread-local owner whose destructor calls " +
                         remedy(D)};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &unreleasedResource() {
  static const UnreleasedResource Instance;
  return Instance;
}

} // namespace cudaleak::checks
