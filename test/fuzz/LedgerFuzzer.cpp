// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Any bytes are either a ledger or an error.

#include "runtime/launcher/Ledgers.h"

using namespace cudaleak::launcher;
using namespace llvm;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  std::optional<Ledger> Read = expectedToOptional(
      parseLedger({reinterpret_cast<const char *>(Data), Size}));
  if (Read && mergeSites(*Read).size() > Read->Sites.size())
    std::abort();
  return 0;
}
