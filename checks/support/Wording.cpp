// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Words names and calls.

#include "checks/support/Wording.h"

namespace cudaleak::checks {

std::string quoted(llvm::StringRef Name, llvm::StringRef Otherwise) {
  return Name.empty() ? Otherwise.str() : "'" + Name.str() + "'";
}

std::string calleeAt(ir::Place At) { return quoted(At.callee(), "this call"); }

std::string calleeOf(const ir::Trace &T, llvm::StringRef Otherwise) {
  return quoted(T.innermost().At.callee(), Otherwise);
}

std::string through(ir::Place At) { return "through " + calleeAt(At); }

std::string acquiresIt(ir::Place At) {
  return calleeAt(At) + " acquires it here";
}

std::string activatesIt(ir::Place At) {
  return calleeAt(At) + " activates it here";
}

std::string fails(ir::Place At) {
  return "assuming that " + calleeAt(At) + " fails";
}

std::string isCalledHere(ir::Place At) {
  return At.callee().empty() ? "it is released here"
                             : calleeAt(At) + " is called here";
}

std::string needsIt(ir::Place At) {
  return At.callee().empty() ? "it is used here"
                             : calleeAt(At) + " needs it here";
}

} // namespace cudaleak::checks
