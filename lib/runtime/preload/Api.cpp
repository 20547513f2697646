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

unsigned Call::count(const Operand &Op) const {
  if (Op.Where == Operand::Result || Op.Where == Operand::Value)
    return 1;
  if (Op.Where == Operand::None || !word(Op.Word))
    return 0;
  if (Op.Where == Operand::Address)
    return 1;
  return std::max(static_cast<int>(word(Op.CountWord)), 0);
}

static void *addressOf(const Call &C, const Operand &Op, unsigned Index) {
  return reinterpret_cast<char *>(C.word(Op.Word)) + Op.Offset +
         Index * Op.Size;
}

uint64_t Call::read(const Operand &Op, unsigned Index) const {
  uint64_t Value = 0;
  if (Op.Where == Operand::Result)
    Value = Results[0];
  else if (Op.Where == Operand::Value)
    Value = word(Op.Word + Op.Offset / sizeof(uint64_t));
  else if (Index < count(Op))
    std::memcpy(&Value, addressOf(*this, Op, Index), Op.Size);
  return Op.Size == sizeof(int32_t) ? static_cast<int32_t>(Value) : Value;
}

void Call::write(const Operand &Op, uint64_t Value, unsigned Index) {
  if (Op.Where == Operand::Result) {
    Results[0] = Value;
  } else if (Op.Where != Operand::Value && Index < count(Op)) {
    std::memset(addressOf(*this, Op, Index), 0, Op.Size);
    std::memcpy(addressOf(*this, Op, Index), &Value,
                std::min<size_t>(Op.Size, sizeof Value));
  }
}

uint64_t Call::bytes(const Effect &E) const {
  uint64_t Product = !E.Bytes.empty();
  for (const Operand &Factor : E.Bytes)
    if (__builtin_mul_overflow(Product, read(Factor), &Product))
      return UINT64_MAX;
  return Product;
}

} // namespace cudaleak::runtime
