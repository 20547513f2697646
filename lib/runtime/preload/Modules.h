// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Tells the program's code from the toolkit's, and finds the real functions.

#ifndef CUDALEAK_RUNTIME_PRELOAD_MODULES_H
#define CUDALEAK_RUNTIME_PRELOAD_MODULES_H

#include <link.h>

namespace cudaleak::runtime {

/// Null for code that no file holds, such as a JIT's.
const link_map *moduleOf(const void *Address);

bool isInChecker(const void *Address);
bool isInToolkit(const void *Address);

/// Remembers that the module which holds \p Address links cudart statically.
void noteStaticRuntime(const void *Address);
bool hasStaticRuntime(const void *Address);

using Dlsym = void *(void *Handle, const char *Symbol);
/// Allocates nothing, since allocators call dlsym as they start.
Dlsym *realDlsym();

/// What code at \p Caller would have got for \p Symbol without this library.
void *findReal(const char *Symbol, const void *Caller);

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_MODULES_H
