// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// What a check is, and what it is given to read. docs/development.md shows how
/// to add one.

#ifndef CUDALEAK_CHECKS_SUPPORT_CHECK_H
#define CUDALEAK_CHECKS_SUPPORT_CHECK_H

#include "checks/support/Explain.h"
#include "checks/support/Leaks.h"
#include "flow/ownership/Clients.h"
#include "flow/ownership/Lives.h"

namespace cudaleak::checks {

/// One function of the project, with all of its paths.
struct FunctionFacts {
  const Execution &Run;
  llvm::ArrayRef<Leak> Leaks;
  CallGraph &Calls;
};

/// What one function leaves in fields, now that all their users are known.
struct SlotFacts {
  const Accesses &Index;
  const Conduct &Own;
  /// One for each of Own.Holdings.
  llvm::ArrayRef<Custody> Custodies;
  /// Those of them that a client loses, although there is a release.
  llvm::ArrayRef<Remnant> Remnants;
};

/// One class that has a destructor, with the lives of its objects.
struct ClassFacts {
  const Accesses &Index;
  const Biography &Story;
};

/// A check overrides the hooks that it needs. It keeps no state: they are
/// called from several threads, in no fixed order.
class Check {
public:
  virtual ~Check() = default;

  /// With its prefix, as in `cudaleak-leak-on-error`.
  virtual llvm::StringRef name() const = 0;

  virtual void checkFunction(const FunctionFacts &, Drafts &) const {}
  virtual void checkSlots(const SlotFacts &, Drafts &) const {}
  virtual void checkClass(const ClassFacts &, Drafts &) const {}
  /// Called once for each unit that has to do with the toolkit.
  virtual void checkUnit(const Accesses &, Drafts &) const {}
};

/// Registers a check. Its class must have the name of its file.
#define CUDALEAK_REGISTER_CHECK(Class)                                         \
  const Check &instanceOf##Class() {                                           \
    static const Class Instance;                                               \
    return Instance;                                                           \
  }

} // namespace cudaleak::checks

#endif // CUDALEAK_CHECKS_SUPPORT_CHECK_H
