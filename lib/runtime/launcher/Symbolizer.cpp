// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads debug information through LLVM.

#include "runtime/launcher/Symbolizer.h"
#include "report/Sources.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudaleak::launcher {

bool Place::isUsers() const {
  // The toolkit may be anywhere, so its headers are known by their own names.
  static const Regex System(
      "^/usr/(local/)?(include|lib)/|/include/(c\\+\\+|cccl|crt|nvtx3)/|"
      "/(cuda_runtime|nvJitLink)\\.h$|\\.stub\\.c$");
  static const Regex Interpreter("/((lib)?python[0-9.]|_ctypes\\.)[^/]*$");
  return Source.Line && !System.match(Source.File) &&
         !Interpreter.match(Code.Module);
}

std::string Place::describe() const {
  if (!Source.Line)
    return report::displayPath(Code.Module) + "+0x" +
           utohexstr(Code.Address, /*LowerCase=*/true);
  std::string Text =
      report::displayPath(Source.File) + ":" + utostr(Source.Line);
  return Source.Column ? Text + ":" + utostr(Source.Column) : Text;
}

Place blame(const Stack &S, StringRef Callee) {
  // A library without lines is passed over for the user's call into it.
  for (const Place &P : S)
    if (P.isUsers())
      return P;
  // Skip headers, static cudart, and the overloads that have the callee's name.
  auto It = find_if(S, [&](const Place &P) {
    StringRef Name = P.Function;
    return !P.Source.Line && !Name.contains("cudart") &&
           !Name.contains(Callee) && !Name.starts_with("cuda");
  });
  return It != S.end() ? *It : S.empty() ? Place() : S.front();
}

struct Symbolizer::State {
  struct DebugInfo {
    object::OwningBinary<object::ObjectFile> File;
    std::unique_ptr<DWARFContext> Context;
  };

  Stack resolve(const Frame &F);

  symbolize::LLVMSymbolizer Library;
  std::map<Frame, Stack> Resolved;
  std::map<std::string, DebugInfo> Modules;
};

Symbolizer::Symbolizer() : Own(std::make_unique<State>()) {}
Symbolizer::~Symbolizer() = default;

Stack Symbolizer::State::resolve(const Frame &F) {
  // A return address may already be on the line after the call.
  std::optional<DIInliningInfo> Found =
      expectedToOptional(Library.symbolizeInlinedCode(
          F.Module, {F.Address - 1, object::SectionedAddress::UndefSection}));
  Stack Levels;
  for (unsigned I = 0; Found && I < Found->getNumberOfFrames(); ++I) {
    const DILineInfo &Info = Found->getFrame(I);
    Place &Level = Levels.emplace_back(F);
    if (Info.FunctionName != DILineInfo::BadString)
      Level.Function = Info.FunctionName;
    if (Info.FileName != DILineInfo::BadString) {
      SmallString<256> File(Info.FileName);
      sys::path::remove_dots(File, /*remove_dot_dot=*/true);
      Level.Source = {File.str().str(), Info.Line, Info.Column};
    }
  }
  return Levels.empty() ? Stack{{F}} : Levels;
}

Stack Symbolizer::stackOf(const Tally &S) {
  Stack Whole;
  for (const Frame &F : S.Frames) {
    auto [It, IsNew] = Own->Resolved.try_emplace(F);
    // The C library only starts programs and threads, and where its debug
    // information is installed, reading that takes longer than all the rest.
    if (IsNew && !sys::path::filename(F.Module).starts_with("libc.so"))
      It->second = Own->resolve(F);
    append_range(Whole, It->second);
    if (!Whole.empty() && Whole.back().Function == "main")
      break;
  }
  return Whole;
}

bool Symbolizer::isOptimized(const Frame &F) {
  auto [It, IsNew] = Own->Modules.try_emplace(F.Module);
  State::DebugInfo &Info = It->second;
  if (IsNew &&
      !errorToBool(
          object::ObjectFile::createObjectFile(F.Module).moveInto(Info.File)))
    Info.Context = DWARFContext::create(*Info.File.getBinary());
  if (!Info.Context)
    return false;
  DWARFContext::DIEsForAddress Found =
      Info.Context->getDIEsForAddress(F.Address - 1);
  if (!Found)
    return false;
  // GCC records its options, of which the last level counts. Clang describes
  // call sites only when it optimises.
  StringRef Producer = dwarf::toStringRef(
      Found.CompileUnit->getUnitDIE().find(dwarf::DW_AT_producer));
  if (Producer.starts_with("GNU")) {
    size_t Level = Producer.rfind(" -O");
    return Level != StringRef::npos &&
           !Producer.substr(Level).starts_with(" -O0");
  }
  return Found.FunctionDIE
      .find({dwarf::DW_AT_call_all_calls, dwarf::DW_AT_GNU_all_call_sites})
      .has_value();
}

} // namespace cudaleak::launcher
