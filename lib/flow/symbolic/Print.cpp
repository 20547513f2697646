// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Spells terms in the manner of C.

#include "flow/symbolic/Print.h"
#include "llvm/ADT/StringExtras.h"

namespace cudaleak::flow {

/// A formula with more tests is cut short: as text, it may be exponential.
static constexpr unsigned MaxPrintedTests = 64;

std::string TermPrinter::name(const Term *T, llvm::StringRef Stem) {
  const unsigned Number =
      Numbers.try_emplace(T, Numbers.size() + 1).first->second;
  return (Stem + "#" + llvm::Twine(Number)).str();
}

std::string TermPrinter::printCell(const Term *Address) {
  switch (Address->K) {
  case Term::Local:
    return Address->local().Name.empty() ? name(Address, "temp")
                                         : Address->local().Name;
  case Term::Global:
    return Address->global() ? Address->global()->Name
                             : name(Address, "switch");
  case Term::Field:
    return (Address->A->isReference() && Address->A->K != Term::Heap
                ? printCell(Address->A) + "."
                : print(Address->A) + "->") +
           Address->field().Name;
  case Term::Index:
    return (Address->A->isPart() ? printCell(Address->A) : print(Address->A)) +
           "[" + print(Address->B) + "]";
  default:
    return "*" + print(Address);
  }
}

std::string TermPrinter::print(const Term *T) {
  switch (T->K) {
  case Term::Const:
    return llvm::itostr(T->Imm);
  case Term::Param:
    if (!F.Params[T->Imm].empty())
      return F.Params[T->Imm];
    if (T->Imm == 0 && F.is(Function::HasResultSlot))
      return "result";
    return F.is(Function::HasThis) && T->Imm == F.is(Function::HasResultSlot)
               ? "this"
               : "arg" + llvm::itostr(T->Imm);
  case Term::Unwinding:
    return "exceptions-in-flight";
  case Term::LastStatus:
    return "last-status";
  case Term::Local:
  case Term::Global:
  case Term::Field:
  case Term::Index:
    return "&" + printCell(T);
  case Term::Function:
    return T->function().Name;
  case Term::Type:
    return name(T, "type");
  case Term::Initial:
    return printCell(T->A) + (T->B ? "'" : "");
  case Term::Offset:
    return "(" + print(T->A) + " + " + llvm::itostr(T->Imm) + ")";
  case Term::Negate:
    return "-" + print(T->A);
  case Term::Arith: {
    const std::string Left = print(T->A);
    return "(" + Left + " " + spellingOf(T->op()).str() + " " + print(T->B) +
           ")";
  }
  case Term::Symbol: {
    const Place From = T->From ? T->From->innermost().At : Place();
    return name(T, From && !From.callee().empty() ? From.callee() : "unknown");
  }
  case Term::Heap:
    return name(T, "object");
  case Term::Handle:
    return "handle#" + llvm::itostr(T->Imm);
  }
  llvm_unreachable("unknown kind of term");
}

std::string TermPrinter::print(const Variable &V, bool Outcome) {
  const std::string Subject = print(V.Subject);
  if (V.Bound == 1 && V.Subject->Min == 0)
    return Subject + (Outcome ? " == 0" : " != 0");
  return Subject + (Outcome ? " < " : " >= ") + llvm::itostr(V.Bound);
}

std::string TermPrinter::print(Cond Paths) {
  unsigned Left = MaxPrintedTests;
  auto Formula = [&](auto &Self, Cond C) -> std::string {
    if (C.isConstant())
      return C ? "always" : "never";
    if (Left == 0)
      return "...";
    --Left;
    for (const bool Outcome : {true, false}) {
      const Cond Then = Outcome ? C.high() : C.low(),
                 Else = Outcome ? C.low() : C.high();
      if (!Else) {
        const std::string Test = print(C.top(), Outcome);
        return Then.isAlways() ? Test : Test + " and " + Self(Self, Then);
      }
    }
    const bool Outcome = !C.low().isAlways();
    const std::string Test = print(C.top(), Outcome);
    if (C.high().isAlways() || C.low().isAlways())
      return "(" + Test + " or " + Self(Self, Outcome ? C.low() : C.high()) +
             ")";
    const std::string Then = Self(Self, C.high());
    return "(" + Test + " ? " + Then + " : " + Self(Self, C.low()) + ")";
  };
  return Formula(Formula, Paths);
}

std::string TermPrinter::print(const Value &V) {
  llvm::SmallVector<std::string> Parts;
  for (auto [When, T] : V) {
    Parts.push_back(print(T));
    if (!When.isAlways())
      Parts.back() += " if " + print(When);
  }
  return llvm::join(Parts, "; ");
}

} // namespace cudaleak::flow
