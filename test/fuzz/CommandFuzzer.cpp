// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Feeds command lines to the readers of nvcc's and GCC's options, and source
/// text to the outline.

#include "project/cache/Outline.h"
#include "project/commands/Nvcc.h"
#include "project/commands/Translate.h"

using namespace cudaleak::project;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::string Text(reinterpret_cast<const char *>(Data), Size);
  outline(Text);
  // With no '/', an option file can only be looked for where there is none.
  llvm::erase(Text, '/');
  CompileCommand Command("/proc/self/none", "a.cu", splitWords(Text), "");
  llvm::consumeError(readCommand(Command).takeError());
  return 0;
}
