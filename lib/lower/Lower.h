// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The entry point of lowering.

#ifndef CUDALEAK_LOWER_LOWER_H
#define CUDALEAK_LOWER_LOWER_H

#include "ir/Unit.h"
#include "support/Territory.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace cudaleak::lower {

class Libraries;

/// Lowers the host functions of the context's traversal scope that are the
/// project's, and what they call. Bodies in the toolkit and the standard
/// library are never read. The unit is valid only with the same model.
///
/// \param Errors Where the compiler reported errors, as raw encodings of
/// source locations. A function that holds one is left out and named.
std::shared_ptr<const ir::Unit> lowerUnit(clang::ASTContext &,
                                          const model::Model &,
                                          const Libraries &, const Territory &,
                                          llvm::ArrayRef<uint64_t> Errors = {});

} // namespace cudaleak::lower

#endif // CUDALEAK_LOWER_LOWER_H
