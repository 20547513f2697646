// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The notation in which a table says what one function does.

#ifndef CUDALEAK_MODEL_ROWPARSER_H
#define CUDALEAK_MODEL_ROWPARSER_H

#include "model/Model.h"

namespace cudaleak::model {

/// Adds the clauses of \p Row, such as `acquire stream *arg0, needs-context`,
/// to \p Into. The resources that they name are looked up in \p M.
llvm::Error parseRow(llvm::StringRef Row, const Model &M, Function &Into);

/// Says that \p Word is no \p What, and names the nearest of \p Known.
std::string describeUnknown(llvm::StringRef What, llvm::StringRef Word,
                            llvm::ArrayRef<llvm::StringRef> Known);

} // namespace cudaleak::model

#endif // CUDALEAK_MODEL_ROWPARSER_H
