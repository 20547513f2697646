// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a handle that is lost only when something fails.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class LeakOnError : public Check {
  llvm::StringRef name() const override { return "cudaleak-leak-on-error"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::LostOnError:
      return Wording{
          resource(D) + " leaks" + trigger(D),
          "call " + remedy(D) +
              " on that path, or give it to an owner whose destructor does"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &leakOnError() {
  static const LeakOnError Instance;
  return Instance;
}

} // namespace cudaleak::checks
