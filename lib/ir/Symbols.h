// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// How a unit connects to others, and which lines and records it covers.

#ifndef CUDALEAK_IR_SYMBOLS_H
#define CUDALEAK_IR_SYMBOLS_H

#include "ir/Unit.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace cudaleak::ir {

/// The symbol of all units that read or write \p F.
std::string sharedSymbol(const Field &F);
/// The symbol of all units that may hold a free function for \p R.
std::string sharedSymbol(const Record &R);
/// The symbol of all units that name \p G.
std::string sharedSymbol(const Global &G);
/// The symbol of all units that implement \p I.
std::string sharedSymbol(const Interface &I);

/// How a unit connects to others. All lists are sorted.
struct Symbols {
  /// Functions that other units can call. A program has one of each.
  std::vector<std::string> Defined;
  /// Facts that any number of units add to, such as who releases a field.
  std::vector<std::string> Shared;
  /// Every symbol, of either kind, that the analysis may look up for this
  /// unit. Its results depend on no unit outside the closure of these.
  std::vector<std::string> Needed;
};

Symbols symbols(const Unit &);

struct Spelling {
  /// An identifier that a file must contain to define or share the symbol.
  std::string Name;
  bool IsShared = false;
  /// Calls lead to those who share it.
  bool IsInterface = false;
};

Spelling spelling(llvm::StringRef Symbol);

/// Visits each line on which the unit has a call, a test or a declaration.
void forEachLine(
    const Unit &,
    llvm::function_ref<void(const std::string &File, unsigned Line)>);

/// What stands for a source or a header among the grounds of a finding.
uint64_t groundOf(llvm::StringRef RealPath);

/// A struct or class that other files may share.
struct Owner {
  /// What stands for it among the grounds of a finding.
  uint64_t Id = 0;
  /// The header that defines it.
  std::string File;
};

/// Those whose fields or objects the functions in some files handle.
std::vector<Owner>
handledOwners(const Unit &, llvm::function_ref<bool(llvm::StringRef File)>);

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_SYMBOLS_H
