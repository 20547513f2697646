// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The toolkit's functions, as generated from the model and the headers, and a
/// call to one of them in flight.
///
/// Wrappers know no signatures. They pass registers and stack words on as the
/// System V x86-64 ABI lays them out, and the table says which hold handles.
/// So one wrapper serves every version of a function.

#ifndef CUDALEAK_RUNTIME_PRELOAD_API_H
#define CUDALEAK_RUNTIME_PRELOAD_API_H

#include <cstdint>
#include <span>
#include <string_view>

namespace cudaleak::runtime {

constexpr unsigned IntegerRegisters = 6;
/// Wrappers for functions that the program looks up by name.
constexpr unsigned SpareSlots = 8192;
constexpr unsigned StubSize = 16;

struct ResourceEntry {
  std::string_view Name;
  const char *Noun;
  int64_t Null;
  bool IsCounted, IsMemory, FreedByReset;
};

struct OperandEntry {
  enum Form : uint8_t { None, Result, Value, Address, Array };

  Form Where;
  /// Words count the integer registers and then the stack.
  uint8_t Word, CountWord;
  uint16_t Offset, Size;
};

struct ClauseEntry {
  enum Action { Acquire, Release, Activate, Undo, Save, Switch, Reset };

  Action Does;
  std::span<const ResourceEntry *const> Resources;
  OperandEntry On;
  std::span<const OperandEntry> Bytes;
};

/// What the simulator writes to an out-parameter that it knows nothing about.
struct Output {
  enum Filling : uint8_t { Handle, Zero, One };

  Filling With;
  OperandEntry On;
};

enum class Family : uint8_t { Runtime, Driver, Other };

/// What the simulator does for a function that it has no code for.
enum class Fallback : uint8_t { Succeed, Forward, Refuse };

struct Function {
  /// As exported, and as documented.
  const char *Symbol, *Name;
  Family Api;
  Fallback Simulated;
  bool NeedsContext, MakesContext, IsSetup;
  /// It neither cleans up, waits, nor queries or selects a device.
  bool IsWork;
  /// No less than the words that its arguments take on the stack.
  uint8_t StackWords;
  /// An error that it could return, or zero if it returns no status.
  uint16_t Failure;
  /// The first version of the driver in which Name means this symbol.
  uint16_t Since;
  std::span<const ClauseEntry> Clauses;
  std::span<const Output> Outputs;
};

struct ErrorName {
  int Code;
  const char *Name;
};

/// Sorted by symbol. A function's index is also the slot of its exported stub.
extern const std::span<const Function> Functions;
extern const std::span<const ErrorName> DriverErrors;
/// How the file names of the toolkit's libraries start.
extern const std::span<const std::string_view> LibraryPrefixes;

const Function *findFunction(std::string_view Symbol);

/// Trampolines.cpp relies on this layout.
struct Call {
  uint64_t Integers[IntegerRegisters], Floats[8];
  const uint64_t *Stack;
  uint64_t Slot;
  /// rax, rdx, xmm0 and xmm1.
  uint64_t Results[4];

  int status() const { return static_cast<int>(Results[0]); }
  void *returnAddress() const { return reinterpret_cast<void *>(Stack[-1]); }
  uint64_t word(unsigned Index) const {
    return Index < IntegerRegisters ? Integers[Index]
                                    : Stack[Index - IntegerRegisters];
  }

  /// How many values \p Op has. A null pointer leads to none.
  unsigned count(const OperandEntry &Op) const;
  /// A 32-bit value is sign-extended.
  uint64_t read(const OperandEntry &Op, unsigned Index = 0) const;
  void write(const OperandEntry &Op, uint64_t Value, unsigned Index = 0);
  /// The size that \p E gives, saturated; zero if it gives none.
  uint64_t bytes(const ClauseEntry &E) const;
};

extern "C" {
/// The stub of slot N starts at N * StubSize. It jumps to the Nth target.
extern char CudaleakStubs[];
extern void *CudaleakTargets[];
/// The first target of every stub: builds a Call and dispatches it.
void cudaleakEnter();
void cudaleakDispatch(Call *C);
/// Calls \p Target with the arguments in \p C, and stores its results there.
void cudaleakInvoke(Call *C, void *Target, uint64_t StackWords);
}

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_API_H
