// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// One overload for the operands of each operation.

#include "ir/Print.h"
#include "ir/Place.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace cudaleak::ir {

namespace {

template <class Enum>
StringRef nameOf(Enum Value, std::initializer_list<StringRef> Names) {
  assert(static_cast<size_t>(Value) < Names.size() && "a name is missing");
  return Names.begin()[static_cast<size_t>(Value)];
}

StringRef nameOf(Sort Of) {
  return nameOf(Of, {"int", "unsigned", "bool", "pointer", "status"});
}
StringRef nameOf(ReleaseMode Mode) {
  return nameOf(Mode, {"", "eventually", "dry-run"});
}
StringRef nameOf(AcquireMode Mode) {
  return nameOf(Mode, {"", "optional", "into-handle", "vague"});
}

/// Gives the words that follow the name of an operation.
class Operands {
public:
  using Words = SmallVector<std::string>;

  explicit Operands(const Function &F) : F(F), U(*F.Parent) {}

  /// A value that is the same on every path is shown in place.
  std::string reg(Reg R) const {
    const Instr &I = F.Code[R];
    if (const std::optional<int64_t> Number = constantOf(I))
      return itostr(*Number);
    if (const auto Param = I.get<op::Param>())
      return named(F.Params[Param->Number], "arg", Param->Number);
    if (const auto Local = I.get<op::Local>())
      return "&" + named(F.Locals[Local->Index].Name, "temp", Local->Index);
    if (const auto Global = I.get<op::Global>())
      return "@" +
             named(U.Globals[Global->Index].Name, "global", Global->Index);
    if (const auto Callee = I.get<op::Function>())
      return "@" + U.Functions[Callee->Index].Name;
    return R == Anything ? "?" : "%" + utostr(R);
  }

  /// Those that have no operands, and those that are shown in place.
  Words operator()(const auto &) const { return {}; }
  Words operator()(op::Unknown I) const { return words(nameOf(I.Type)); }
  Words operator()(op::Field I) const {
    return words(reg(I.Object), U.Fields[I.Index].Name);
  }
  Words operator()(op::Element I) const {
    return words(reg(I.Base), reg(I.Index));
  }
  Words operator()(op::Arith I) const {
    return words(reg(I.Left), spellingOf(I.Op), reg(I.Right));
  }
  Words operator()(op::Compare I) const {
    return words(reg(I.Left), nameOf(I.Op, {"==", "!=", "<", "<="}),
                 reg(I.Right));
  }
  Words operator()(op::Load I) const {
    return words(nameOf(I.Type), reg(I.Address));
  }
  Words operator()(op::Store I) const {
    return words(reg(I.Value), "to", reg(I.Address));
  }
  Words operator()(op::Fill I) const {
    return words(reg(I.Object), nameOf(I.Mode, {"zero", "forget", "havoc",
                                                "copy", "irregular"}));
  }
  Words operator()(op::Copy I) const {
    return words(reg(I.From), "to", reg(I.To));
  }
  Words operator()(op::Clone I) const { return words(reg(I.Array)); }
  Words operator()(op::Drop I) const { return words(reg(I.Elements)); }
  Words operator()(op::Attach I) const {
    return words(reg(I.Value), "to", reg(I.To));
  }
  Words operator()(op::New I) const {
    return words(
        nameOf(I.Mode, {"", "nullable", "shared", "foreign", "storage"}));
  }
  Words operator()(op::Share I) const { return words(reg(I.Object)); }
  Words operator()(op::Free I) const {
    return words(reg(I.Pointer), nameOf(I.Mode));
  }
  Words operator()(op::Escape I) const {
    return words(reg(I.Value),
                 nameOf(I.Mode, {"", "contents", "lend", "replace"}), "because",
                 describe(I.Why));
  }
  Words operator()(op::Call I) const {
    Words Args;
    for (const Argument &Each : F.args(I))
      Args.push_back(reg(Each.Value));
    Words Result = words(reg(I.Callee) + "(" + join(Args, ", ") + ")");
    for (auto [Flag, Name] : {std::pair(CallImplicit, "implicit"),
                              {CallVirtual, "virtual"},
                              {CallNeverReturns, "noreturn"},
                              {CallEventually, "eventually"},
                              {CallDryRun, "dry-run"}})
      if (I.has(Flag))
        Result.push_back(Name);
    if (I.OnThrow)
      Result.append({"unwind", label(I.OnThrow)});
    return Result;
  }
  Words operator()(op::Status I) const {
    return words(Place{&U, I.At}.callee(),
                 nameOf(I.Role, {"work", "setup", "cleanup", "last-error"}));
  }
  Words operator()(op::Acquire I) const {
    return words(family(I.Family), nameOf(I.Mode), "unless", reg(I.Status));
  }
  Words operator()(op::Release I) const {
    return words(family(I.Family), reg(I.Handle), nameOf(I.Mode));
  }
  Words operator()(op::Activate I) const {
    return words(family(I.Family), key(I.Key), nameOf(I.Mode), "unless",
                 reg(I.Status));
  }
  Words operator()(op::Undo I) const {
    return words(family(I.Family), key(I.Key), nameOf(I.Mode));
  }
  Words operator()(op::Save I) const {
    return words(family(I.Family), "unless", reg(I.Status));
  }
  Words operator()(op::Switch I) const {
    return words(family(I.Family), "to", reg(I.To));
  }
  Words operator()(op::Reset I) const { return words(key(I.Context)); }
  Words operator()(op::Use I) const { return words(reg(I.Value)); }
  Words operator()(op::NeedsContext I) const { return words(key(I.Given)); }
  Words operator()(op::Spawn I) const { return words(reg(I.Entry)); }
  Words operator()(op::Mark I) const {
    return words(
        nameOf(I.What, {"return", "end", "jump", "success", "failure",
                        "changes-state", "skip", "test-fails", "test-aborts",
                        "launch", "wait", "makes-context"}));
  }
  Words operator()(op::Allocate I) const {
    return words("unwind", label(I.OnThrow));
  }
  Words operator()(op::Throw I) const { return words("to", label(I.To)); }
  Words operator()(op::Unwind I) const { return words(itostr(I.By)); }
  Words operator()(op::Try I) const { return words(utostr(I.Number)); }
  Words operator()(op::Catch I) const { return words(utostr(I.Try)); }
  Words operator()(op::Goto I) const { return words(label(I.To)); }
  Words operator()(op::Branch I) const {
    return words(reg(I.Test), label(I.Then), "else", label(I.Else));
  }
  Words operator()(op::Return I) const { return words(reg(I.Value)); }
  Words operator()(op::Exit I) const { return words(reg(I.Code)); }

  static std::string label(Label L) { return L ? "L" + utostr(L) : "caller"; }

private:
  static Words words(const auto &...Each) {
    Words Result{std::string(Each)...};
    erase(Result, "");
    return Result;
  }
  static std::string named(const std::string &Name, StringRef Otherwise,
                           uint32_t Number) {
    return Name.empty() ? (Otherwise + Twine(Number)).str() : Name;
  }
  std::string key(Reg R) const { return R == Zero ? "" : reg(R); }
  StringRef family(uint32_t Index) const {
    return U.Families[Index].Resource.Name;
  }

  const Function &F;
  const Unit &U;
};

std::string spell(const Instr &I, const Operands &WordsOf) {
  auto Spell = [](StringRef Name, Operands::Words Rest) {
    Rest.insert(Rest.begin(), convertToSnakeFromCamelCase(Name));
    return join(Rest, " ");
  };
  switch (I.opcode()) {
#define CUDALEAK_OPCODE(Name)                                                  \
  case Opcode::Name:                                                           \
    return Spell(#Name, WordsOf(I.as<op::Name>()));
#include "ir/Opcodes.def"
  }
  llvm_unreachable("unknown opcode");
}

} // namespace

void print(raw_ostream &OS, const Function &F) {
  std::vector<bool> IsRead(F.Code.size());
  for (const Instr &I : F.Code)
    for (const Reg R : I.operands())
      IsRead[R] = true;
  for (const Argument &Each : F.Args)
    IsRead[Each.Value] = true;

  const Operands WordsOf(F);
  OS << "function " << F.Name << '\n';
  for (const auto &[R, I] : drop_begin(enumerate(F.Code), Anything + 1)) {
    if (const auto Target = I.get<op::Target>()) {
      OS << Operands::label(Target->Name)
         << (Target->startsLoop() ? ": loop\n" : ":\n");
    } else if (!isInvariant(I)) {
      const std::string Text =
          (IsRead[R] ? WordsOf.reg(R) + " = " : "") + spell(I, WordsOf);
      const Site &At = F.Parent->Sites[I.site()];
      if (I.site())
        OS << formatv("  {0,-52} ; {1}:{2}\n", Text, At.Line, At.Column);
      else
        OS << "  " << Text << '\n';
    }
  }
}

void dump(const Function &F) { print(errs(), F); }

} // namespace cudaleak::ir
