// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The libraries that cudaleak knows: the toolkit, the C and C++ libraries and
/// GoogleTest.

#ifndef CUDALEAK_LOWER_MODELS_BUILTIN_H
#define CUDALEAK_LOWER_MODELS_BUILTIN_H

namespace cudaleak::lower {
class Libraries;
} // namespace cudaleak::lower

namespace cudaleak::lower::models {

const Libraries &builtIn();

} // namespace cudaleak::lower::models

#endif // CUDALEAK_LOWER_MODELS_BUILTIN_H
