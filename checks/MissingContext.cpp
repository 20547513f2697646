// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a driver call that needs a current context where there is none.

#include "checks/Phrases.h"

namespace cudaleak::checks {
namespace {

class MissingContext : public Check {
  llvm::StringRef name() const override { return "cudaleak-missing-context"; }

  std::optional<Wording> word(const Defect &D) const override {
    switch (D.What) {
    case Defect::Kind::NoContext:
      return Wording{quoted(D.Callee) + " needs a current context, but nothing "
                                        "has made one current on this thread",
                     "push or set a context first, or call 'cudaSetDevice'"};
    case Defect::Kind::NoContextUnlikeSiblings:
      return Wording{quoted(D.Callee) + " needs a current context, but " +
                         quoted(D.Scope) +
                         " lacks the guard that its siblings take",
                     "make the context current as they do"};
    default:
      return std::nullopt;
    }
  }
};

} // namespace

const Check &missingContext() {
  static const MissingContext Instance;
  return Instance;
}

} // namespace cudaleak::checks
