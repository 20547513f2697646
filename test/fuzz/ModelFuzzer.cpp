// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Any text is either a model or an error that names a line.

#include "model/Model.h"

using namespace cudaleak::model;
using namespace llvm;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  // Files are read with a terminator, which the YAML scanner may look at.
  std::string Text(Data, Data + Size);
  Model M;
  std::string Mistake = toString(M.add({Text, "fuzz.yaml"}));
  if (!Mistake.empty() && !Mistake.starts_with("fuzz.yaml:"))
    std::abort();
  for (const Function &F : M.functions())
    for (const Clause &E : F.Clauses)
      for (ResourceId Id : E.Resources)
        if (Id >= M.resources().size())
          std::abort();
  return 0;
}
