// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// A translation unit, lowered to what matters for resource lifetimes.
///
/// A unit refers to no AST, so it can be stored, and analysed together with
/// other units without parsing any of them again.

#ifndef CUDALEAK_IR_UNIT_H
#define CUDALEAK_IR_UNIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <memory>
#include <string>
#include <vector>

namespace cudaleak::ir {

struct Unit;

/// The bytes are private to one build of cudaleak, and equal for equal units.
std::string serialize(const Unit &);
llvm::Expected<std::shared_ptr<const Unit>> deserialize(llvm::StringRef Bytes);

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

#endif // CUDALEAK_IR_UNIT_H
