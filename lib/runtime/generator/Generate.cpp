// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes the runtime checker's table of functions and their stubs, from the
/// model and the toolkit's headers.
///
///     cudaleak-generate OUTPUT INCLUDE-FOLDER...

#include "model/Prototypes.h"
#include "runtime/preload/Api.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Regex.h"
#include <set>

using namespace llvm;
using namespace cudaleak::model;
namespace runtime = cudaleak::runtime;

namespace {

using Form = Operand::Form;
using TypeKind = CType::Kind;

struct Wrapped {
  StringLiteral Library, Family;
  /// Its "internal" or "unknown" error.
  unsigned Failure;
  bool NeedsDevice = true;
};

constexpr Wrapped WrappedLibraries[] = {
    {"cudart", "Runtime", 999},
    {"cuda", "Driver", 999},
    {"cublas", "Other", 14},
    {"cublasLt", "Other", 14},
    {"cudnn", "Other", 4000},
    {"cufft", "Other", 5},
    {"curand", "Other", 999},
    {"cusolver", "Other", 7},
    {"cusolverMg", "Other", 7},
    {"cusparse", "Other", 7},
    {"nccl", "Other", 3},
    {"nvrtc", "Other", 11, false},
    {"nvJitLink", "Other", 6, false},
    {"nvvm", "Other", 1, false},
    {"nvtx", "Other", 0, false},
};

/// What the code that nvcc generates calls. The headers that declare these
/// compile only as part of that code.
constexpr StringLiteral CompilerHooks[] = {
    "__cudaGetKernel",
    "__cudaInitModule",
    "__cudaLaunchKernel",
    "__cudaLaunchKernel_ptsz",
    "__cudaPopCallConfiguration",
    "__cudaPushCallConfiguration",
    "__cudaRegisterFatBinary",
    "__cudaRegisterFatBinaryEnd",
    "__cudaRegisterFunction",
    "__cudaRegisterHostVar",
    "__cudaRegisterManagedVar",
    "__cudaRegisterUnifiedTable",
    "__cudaRegisterVar",
    "__cudaUnregisterFatBinary",
};

struct Entry {
  const Wrapped *Library = nullptr;
  /// For an old version that the headers no longer declare, a newer one's.
  const Prototype *Declared = nullptr;
  bool IsDeclared = true;
  unsigned Since = 0;
};

class Generator {
public:
  explicit Generator(ArrayRef<std::string> Folders);
  void write(raw_ostream &OS);

private:
  std::vector<std::pair<std::string, std::string>>
  scan(StringRef Header, StringRef Pattern) const;
  void addDriverVersions();
  std::string array(StringRef Type, ArrayRef<std::string> Elements);
  std::string describeEffects(const Function &Row, const Prototype &P);
  std::string describe(StringRef Symbol, const Entry &E);
  void writeStubs(raw_ostream &OS) const;

  ArrayRef<std::string> Folders;
  Model M;
  Prototypes Declared;
  std::map<std::string, Entry> Entries;
  /// The name of each array that has been defined, by its definition.
  std::map<std::string, std::string> ArrayNames;
  std::string Arrays;
};

} // namespace

static ExitOnError Check("cudaleak-generate: ");

static unsigned wordsIn(const CType &T) { return divideCeil(T.Size, 8); }

/// The word in which the ABI passes an argument. A structure of floats would be
/// in other registers, but none comes before an argument that is asked for.
static unsigned wordOf(const Prototype &P, unsigned Arg) {
  constexpr unsigned MaxWordsInRegisters = 2;
  unsigned Register = wordsIn(P.Result) > MaxWordsInRegisters;
  unsigned Stack = runtime::IntegerRegisters, Word = 0;
  for (const Prototype::Parameter &Each :
       ArrayRef(P.Parameters).take_front(Arg + 1)) {
    unsigned Words = Each.Type.Is == TypeKind::Float ? 0 : wordsIn(Each.Type);
    unsigned &Next = Words <= MaxWordsInRegisters &&
                             Register + Words <= runtime::IntegerRegisters
                         ? Register
                         : Stack;
    Word = std::exchange(Next, Next + Words);
  }
  return Word;
}

/// Counting the words in registers too leaves room for the arguments that other
/// versions add.
static unsigned stackWordsOf(const Prototype &P) {
  unsigned Words = 0;
  for (const Prototype::Parameter &Each : P.Parameters)
    Words += wordsIn(Each.Type);
  return Words;
}

static std::string describeOperand(const Operand &Op, const Prototype &P,
                                   Place At) {
  constexpr StringLiteral Forms[] = {"None", "Result", "Value", "Address",
                                     "Array"};
  return formatv("{{OperandEntry::{0}, {1}, {2}, {3}, {4}}",
                 Forms[static_cast<int>(Op.Where)], wordOf(P, Op.Arg),
                 wordOf(P, Op.CountArg), At.Offset, At.Size);
}

static std::string describeOperand(const Operand &Op, const Prototype &P) {
  return describeOperand(Op, P, Check(locate(Op, P)));
}

/// Empty for the actions that mean nothing at run time.
static StringRef nameOf(Action Does) {
  constexpr StringLiteral Names[] = {"Acquire", "Release", "Activate", "Undo",
                                     "Save",    "Switch",  "Reset"};
  auto Index = static_cast<size_t>(Does);
  return Index < std::size(Names) ? Names[Index] : StringLiteral("");
}

/// nvJitLink's inline functions call exported ones like __nvJitLinkCreate_13_0.
static StringRef nameOf(StringRef Symbol) {
  if (Symbol.starts_with("__nvJitLink"))
    return Symbol.drop_front(2).split('_').first;
  return documentedName(Symbol);
}

static bool isOpaque(const CType &T) {
  return T.Is == TypeKind::Pointer && T.Pointee &&
         T.Pointee->Is == TypeKind::Record && T.Pointee->Size == 0;
}

/// Says how the simulator treats a function that it has no code for, and fills
/// \p Outputs. The runtime and the driver are never second-guessed: if one of
/// their functions has an answer to give, it is refused. A math library's
/// query gets the smallest plausible answer.
static StringRef chooseFallback(StringRef Name, const Entry &E, bool HasEffects,
                                std::vector<std::string> &Outputs) {
  static const Regex Query("Get|[bB]ufferSize|Find|Estimate|MakePlan|Count$");
  const Prototype &P = *E.Declared;
  bool IsCore = E.Library->Family != "Other";
  bool TakesPointer = any_of(P.Parameters, [](const auto &Each) {
    return Each.Type.Is == TypeKind::Pointer;
  });
  // Such as cudaGetErrorString: no simulated handle can reach real code.
  if (!E.Library->NeedsDevice ||
      (!TakesPointer && P.Result.Size && !P.Result.IsEnum))
    return "Forward";
  if (HasEffects)
    return "Succeed";
  if (!E.IsDeclared)
    return "Refuse";

  for (const auto &[Arg, Each] : enumerate(P.Parameters)) {
    const CType *To = Each.Type.Pointee.get();
    if (!To || To->IsConst || isOpaque(Each.Type) ||
        To->Is == TypeKind::Function)
      continue;
    StringRef Filling;
    if (IsCore && isOpaque(*To))
      Filling = "Handle";
    else if (IsCore && (To->Size || Query.match(Name)))
      return "Refuse";
    else if (To->Size && To->Is != TypeKind::Float && Query.match(Name))
      Filling = To->Is == TypeKind::Integer && !To->IsEnum ? "One" : "Zero";
    if (!Filling.empty())
      Outputs.push_back(
          formatv("{{Output::{0}, {1}}", Filling,
                  describeOperand({Form::Address, static_cast<unsigned>(Arg)},
                                  P, {0, To->Size})));
  }
  return "Succeed";
}

static bool isWork(StringRef Name, const Function *Row) {
  if (Name.starts_with("__") || Name.ends_with("Synchronize") ||
      Name.ends_with("LastError") || Name == "cuCtxPushCurrent")
    return false;
  return !Row || (!Row->IsSetup && none_of(Row->Clauses, [](const Clause &E) {
    return is_contained({Action::Release, Action::Undo, Action::Reset}, E.Does);
  }));
}

Generator::Generator(ArrayRef<std::string> Folders)
    : Folders(Folders), M(Check(Model::load())) {
  std::vector<std::string> Flags;
  for (const std::string &Folder : Folders)
    Flags.push_back("-I" + Folder);
  Declared = Check(readPrototypes(M, Flags));
  for (const auto &[Symbol, P] : Declared) {
    const auto *Library = find_if(WrappedLibraries, [&](const Wrapped &W) {
      return W.Library == M.libraryOfHeader(P.Header)->Name;
    });
    if (Library == std::end(WrappedLibraries) || Symbol.starts_with("pnccl"))
      continue;
    if (!P.IsInline || (Library->Library != "cudart" && M.function(Symbol)))
      Entries[Symbol] = {Library, &P};
  }

  // Enough words for the longest of them, and no status.
  static const Prototype Hook{
      "cuda_runtime_api.h",
      {},
      std::vector<Prototype::Parameter>(6, {"", {TypeKind::Integer, 8}})};
  for (StringRef Symbol : CompilerHooks)
    Entries[Symbol.str()] = {&WrappedLibraries[0], &Hook};
  addDriverVersions();
}

/// The two groups of \p Pattern, for each line of \p Header that it matches.
std::vector<std::pair<std::string, std::string>>
Generator::scan(StringRef Header, StringRef Pattern) const {
  std::vector<std::pair<std::string, std::string>> Found;
  Regex Wanted(Pattern);
  for (const std::string &Folder : Folders) {
    auto File = MemoryBuffer::getFile(Folder + "/" + Header);
    if (!File)
      continue;
    for (StringRef Line : split((*File)->getBuffer(), '\n'))
      if (SmallVector<StringRef> Groups; Wanted.match(Line, &Groups))
        Found.emplace_back(Groups[1], Groups[2]);
    break;
  }
  return Found;
}

/// The Nth version of a driver function has the suffix _vN. The driver exports
/// them all, for programs built with older toolkits.
void Generator::addDriverVersions() {
  std::map<std::string, std::set<unsigned>> Versions;
  for (StringRef Header : {"cudaTypedefs.h", "cudaGLTypedefs.h"})
    for (const auto &[Name, Version] :
         scan(Header, R"(PFN_([A-Za-z0-9]+)_v([0-9]+)\))"))
      Versions[Name].insert(std::stoi(Version));

  for (const auto &[Name, All] : Versions) {
    std::vector<std::string> Symbols = {Name};
    while (Symbols.size() < All.size())
      Symbols.push_back(Name + "_v" + utostr(Symbols.size() + 1));
    const Prototype *Newest = nullptr;
    for (const std::string &Symbol : Symbols)
      if (Entries.contains(Symbol))
        Newest = Entries[Symbol].Declared;
    if (Name == "cuGraphInstantiate")
      Newest = Entries["cuGraphInstantiateWithFlags"].Declared;
    for (const auto &[Symbol, Since] : zip_equal(Symbols, All))
      if (Newest)
        Entries.try_emplace(Symbol, Entry{&WrappedLibraries[1], Newest, false})
            .first->second.Since = Since;
  }
}

/// Defines an array, unless an equal one exists, and gives its name.
std::string Generator::array(StringRef Type, ArrayRef<std::string> Elements) {
  if (Elements.empty())
    return "{}";
  std::string Body = join(Elements, ", ");
  auto [It, IsNew] =
      ArrayNames.try_emplace(Body, "A" + utostr(ArrayNames.size()));
  if (IsNew)
    Arrays +=
        formatv("constexpr {0} {1}[] = {{{2}};\n", Type, It->second, Body);
  return It->second;
}

std::string Generator::describeEffects(const Function &Row,
                                       const Prototype &P) {
  std::vector<std::string> Clauses;
  for (const Clause &E : Row.Clauses) {
    if (nameOf(E.Does).empty() ||
        (!E.Resources.empty() && M.resources()[E.Resources[0]].Optional))
      continue;
    std::vector<std::string> Resources, Bytes;
    for (ResourceId Id : E.Resources)
      Resources.push_back("Resources + " + utostr(Id));
    for (const Operand &Factor : E.Bytes)
      Bytes.push_back(describeOperand(Factor, P));
    Clauses.push_back(
        formatv("{{ClauseEntry::{0}, {1}, {2}, {3}}", nameOf(E.Does),
                array("const ResourceEntry *", Resources),
                describeOperand(E.On, P), array("OperandEntry", Bytes)));
  }
  return array("ClauseEntry", Clauses);
}

std::string Generator::describe(StringRef Symbol, const Entry &E) {
  const Prototype &P = *E.Declared;
  StringRef Name = nameOf(Symbol);
  const Function *Row = M.function(Symbol);
  if (!Row)
    Row = M.function(Name);
  ContextUse Context =
      Row ? Row->Context : M.libraryOfHeader(P.Header)->Context;
  std::string Clauses = Row ? describeEffects(*Row, P) : "{}";
  std::vector<std::string> Outputs;
  StringRef Fallback = chooseFallback(Name, E, Clauses != "{}", Outputs);
  bool HasStatus = M.libraryOfStatus(P.Result.Spelling) ||
                   P.Result.Spelling == "cublasStatus";
  return formatv(
      R"({{"{0}", "{1}", Family::{2}, Fallback::{3}, {4}, {5}, {6}, )"
      "{7}, {8}, {9}, {10}, {11}, {12}}",
      Symbol, Name, E.Library->Family, Fallback, Context == ContextUse::Needed,
      Context == ContextUse::Made && !Symbol.starts_with("__cuda"),
      Row && Row->IsSetup, isWork(Name, Row), stackWordsOf(P),
      HasStatus ? E.Library->Failure : 0, E.Since, Clauses,
      array("Output", Outputs));
}

void Generator::writeStubs(raw_ostream &OS) const {
  OS << formatv(R"asm(asm(R"(
.pushsection .text
.set Slot, 0
.macro stub
  mov $Slot, %r11d
  jmp *CudaleakTargets + 8 * Slot(%rip)
  .balign {0}
  .set Slot, Slot + 1
.endm
.macro export name
  .globl \name
  .type \name, @function
\name:
  stub
.endm
.balign {0}
.globl CudaleakStubs
CudaleakStubs:
)asm",
                runtime::StubSize);
  for (const auto &[Symbol, E] : Entries)
    OS << (E.Library->Library == "nvtx" ? "stub" : "export " + Symbol) << '\n';
  OS << formatv(R"asm(.rept {0}
  stub
.endr
.data
.balign 8
.globl CudaleakTargets
CudaleakTargets:
.rept Slot
  .quad cudaleakEnter
.endr
.popsection
)");
)asm",
                runtime::SpareSlots);
}

void Generator::write(raw_ostream &OS) {
  std::vector<std::string> Functions, Errors;
  for (const auto &[Symbol, E] : Entries)
    Functions.push_back("\n" + describe(Symbol, E));
  for (const auto &[Name, Code] :
       scan("cuda.h", "^ *(CUDA_SUCCESS|CUDA_ERROR_[A-Z_0-9]+) *= *([0-9]+)"))
    Errors.push_back(formatv(R"({{{0}, "{1}"})", Code, Name));
  // These two come in several files. Wheels add a dash and a hash to a name.
  std::vector<std::string> Prefixes = {R"("libcudnn_")", R"("libnpp")"};
  for (const Library &L : M.libraries())
    for (StringRef End : {".", "-"})
      Prefixes.push_back(formatv(R"("lib{0}{1}")", L.Name, End));
  std::string Exports = formatv(
      "const std::span<const Function> Functions = {0};\n"
      "const std::span<const ErrorName> DriverErrors = {1};\n"
      "const std::span<const std::string_view> LibraryPrefixes = {2};\n",
      array("Function", Functions), array("ErrorName", Errors),
      array("std::string_view", Prefixes));

  OS << "// Generated by cudaleak-generate.\n"
        "#include \"runtime/preload/Api.h\"\n"
        "namespace cudaleak::runtime {\nconstexpr ResourceEntry Resources[] = "
        "{\n";
  for (const Resource &R : M.resources())
    OS << formatv(R"({{"{0}", "{1}", {2}, {3}, {4}, {5}},)"
                  "\n",
                  R.Name, R.Noun, R.Null, R.Lifetime == Resource::Kind::Counted,
                  R.IsMemory, R.FreedByReset);
  OS << "};\n" << Arrays << Exports << "}\n";
  writeStubs(OS);
}

int main(int Argc, char **Argv) {
  if (Argc < 3)
    Check(createStringError("expected an output file and include folders"));
  std::vector<std::string> Folders(Argv + 2, Argv + Argc);
  Generator Tables(Folders);
  Check(writeToOutput(Argv[1], [&](raw_ostream &OS) {
    Tables.write(OS);
    return Error::success();
  }));
}
