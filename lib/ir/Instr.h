// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The packed form of an instruction.
///
/// A function is one list of instructions. Jumps go forward, except those that
/// close a loop. Destructors and unwinding are spelled out, every variable
/// lives in memory, and objects are passed and returned by address.
///
/// An instruction is made from, and read as, one of the structs of Ops.h:
///
///     Reg Old = Emitter.emit(op::Load{Address, Sort::Pointer});
///     if (auto Load = F.Code[Old].get<op::Load>())
///       use(Load->Address);

#ifndef CUDALEAK_IR_INSTR_H
#define CUDALEAK_IR_INSTR_H

#include "support/Fields.h"
#include <array>
#include <cassert>
#include <cstdint>
#include <optional>

namespace cudaleak::ir {

/// The index of the instruction that computes a value.
using Reg = uint32_t;
/// Every function starts with these two. The second is new at each use.
inline constexpr Reg Zero = 0, Anything = 1;
/// Label 0 stands for leaving the function.
using Label = uint32_t;
/// An index into Unit::Sites. Site 0 is nowhere.
using SiteId = uint32_t;

/// What little the analysis needs to know of a scalar's type.
enum class Sort : uint8_t { Signed, Unsigned, Bool, Pointer, Status };

/// The order means nothing.
enum class Opcode : uint8_t {
#define CUDALEAK_OPCODE(Name) Name,
#include "ir/Opcodes.def"
};

/// The room that an instruction has. What an operation leaves unused is zero.
struct Packed {
  Opcode Op = Opcode::Const;
  Sort Type = Sort::Signed;
  uint8_t Mode = 0, Small = 0;
  SiteId Site = 0;
  /// These two are registers in every operation.
  Reg A = Zero, B = Zero;
  int64_t Large = 0;
  uint32_t X = 0, Y = 0;
};

/// Says which member of Packed holds each field of an operation, in order.
template <Opcode Op, auto... Members> struct Packs {
  static constexpr Opcode Code = Op;

  template <class View> static Packed pack(const View &From) {
    Packed To{Op};
    std::apply(
        [&](const auto &...Fields) { (assign(To.*Members, Fields), ...); },
        fieldsOf(From));
    return To;
  }

  template <class View> static View unpack(const Packed &From) {
    View To;
    std::apply([&](auto &...Fields) { (assign(Fields, From.*Members), ...); },
               fieldsOf(To));
    return To;
  }

private:
  template <class T, class U> static void assign(T &To, U From) {
    To = static_cast<T>(From);
  }
};

class Instr {
public:
  Instr() = default;
  template <class View, class = typename View::Layout>
  Instr(const View &Operation) : Bits(View::Layout::pack(Operation)) {}

  Opcode opcode() const { return Bits.Op; }
  /// Whether it is one of these operations.
  template <class... Views> bool is() const {
    return ((Bits.Op == Views::Layout::Code) || ...);
  }
  template <class View> View as() const {
    assert(is<View>() && "the instruction is another operation");
    return View::Layout::template unpack<View>(Bits);
  }
  /// Nothing if it is another operation.
  template <class View> std::optional<View> get() const {
    return is<View>() ? std::optional(as<View>()) : std::nullopt;
  }

  /// That of its value, or of the value that it stores.
  Sort type() const { return Bits.Type; }
  SiteId site() const { return Bits.Site; }
  /// The registers that it reads, apart from the arguments of a call. Zero
  /// fills the rest.
  std::array<Reg, 2> operands() const { return {Bits.A, Bits.B}; }

private:
  Packed Bits;
};

} // namespace cudaleak::ir

#endif // CUDALEAK_IR_INSTR_H
