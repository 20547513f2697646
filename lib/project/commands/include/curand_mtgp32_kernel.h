// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Clang's CUDA prelude includes this header of cuRAND's, and needs nothing
/// from it. This one is found when the toolkit was installed without cuRAND.
