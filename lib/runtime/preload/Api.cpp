// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds functions, and reads and writes a call's operands.

#include "runtime/preload/Api.h"
#include <algorithm>
#include <cstring>

namespace cudaleak::runtime {

const Function *findFunction(std::string_view Symbol) {
  auto It = std::ranges::lower_bound(Functions, Symbol, {}, [](auto &F) {
    return std::string_view(F.Symbol);
  });
  return It != Functions.end() && It->Symbol == Symbol ? &*It : nullptr;
}

unsigned Call::count(const OperandEntry &Op) const {
  if (Op.Where == OperandEntry::Result || Op.Where == OperandEntry::Value)
    return 1;
  if (Op.Where == OperandEntry::None || !word(Op.Word))
    return 0;
  if (Op.Where == OperandEntry::Address)
    return 1;
  return std::max(static_cast<int>(word(Op.CountWord)), 0);
}

static void *addressOf(const Call &C, const OperandEntry &Op, unsigned Index) {
  return reinterpret_cast<char *>(C.word(Op.Word)) + Op.Offset +
         Index * Op.Size;
}

uint64_t Call::read(const OperandEntry &Op, unsigned Index) const {
  uint64_t Value = 0;
  if (Op.Where == OperandEntry::Result)
    Value = Results[0];
  else if (Op.Where == OperandEntry::Value)
    Value = word(Op.Word + Op.Offset / sizeof(uint64_t));
  else if (Index < count(Op))
    std::memcpy(&Value, addressOf(*this, Op, Index), Op.Size);
  return Op.Size == sizeof(int32_t) ? static_cast<int32_t>(Value) : Value;
}

void Call::write(const OperandEntry &Op, uint64_t Value, unsigned Index) {
  if (Op.Where == OperandEntry::Result) {
    Results[0] = Value;
  } else if (Op.Where != OperandEntry::Value && Index < count(Op)) {
    std::memset(addressOf(*this, Op, Index), 0, Op.Size);
    std::memcpy(addressOf(*this, Op, Index), &Value,
                std::min<size_t>(Op.Size, sizeof Value));
  }
}

uint64_t Call::bytes(const ClauseEntry &E) const {
  uint64_t Product = !E.Bytes.empty();
  for (const OperandEntry &Factor : E.Bytes)
    if (__builtin_mul_overflow(Product, read(Factor), &Product))
      return UINT64_MAX;
  return Product;
}

} // namespace cudaleak::runtime
