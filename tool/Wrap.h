// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Intercepts a call that Clang's static libraries make.
///
/// clang-tidy and clangd have no hooks for compile commands, and clangd takes
/// no plugins. `cudaleak_wrap` in CMake has the linker redirect the calls of a
/// function, and defines a macro for its mangled name.

#ifndef CUDALEAK_TOOL_WRAP_H
#define CUDALEAK_TOOL_WRAP_H

/// Ends the declaration of the function that takes the calls.
#define CUDALEAK_WRAPPER(Symbol) __asm__("__wrap_" Symbol)
/// Ends the declaration by which the original function is called.
#define CUDALEAK_ORIGINAL(Symbol) __asm__("__real_" Symbol)

#endif // CUDALEAK_TOOL_WRAP_H
