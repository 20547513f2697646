// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Clang's header of this name defers to the next one on the search path. That
/// would be GCC's, which Clang cannot read, so this one sends it back.

#include <stddef.h>
#include <stdint.h>

#pragma push_macro("__STDC_HOSTED__")
#undef __STDC_HOSTED__
#define __STDC_HOSTED__ 0
#undef __CLANG_STDATOMIC_H
#include <stdatomic.h>
#pragma pop_macro("__STDC_HOSTED__")
