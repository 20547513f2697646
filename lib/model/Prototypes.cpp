// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads prototypes through libclang.

#include "model/Prototypes.h"
#include "clang-c/Index.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <algorithm>

using namespace llvm;

namespace cudaleak::model {

using Kind = CType::Kind;

static std::string take(CXString Text) {
  const char *Chars = clang_getCString(Text);
  std::string Copy = Chars ? Chars : "";
  clang_disposeString(Text);
  return Copy;
}

static Kind kindOf(CXTypeKind K) {
  if (K == CXType_Enum || (K >= CXType_Bool && K <= CXType_Int128))
    return Kind::Integer;
  switch (K) {
  case CXType_Float:
  case CXType_Double:
    return Kind::Float;
  case CXType_Pointer:
    return Kind::Pointer;
  case CXType_Record:
    return Kind::Record;
  case CXType_FunctionProto:
    return Kind::Function;
  default:
    return Kind::Other;
  }
}

/// \p Depth counts the pointers and fields that may still be followed.
static CType convert(CXType Written, unsigned Depth) {
  CXType Canonical = clang_getCanonicalType(Written);
  CType T{kindOf(Canonical.kind),
          static_cast<unsigned>(std::max(clang_Type_getSizeOf(Canonical), 0LL)),
          clang_isConstQualifiedType(Canonical) != 0,
          Canonical.kind == CXType_Enum, take(clang_getTypeSpelling(Written))};
  if (Depth == 0)
    return T;
  if (T.Is == Kind::Pointer)
    T.Pointee = std::make_shared<CType>(
        convert(clang_getPointeeType(Canonical), Depth - 1));
  if (T.Is != Kind::Record || T.Size == 0)
    return T;
  auto AddField = [&](CXCursor Field) {
    T.Fields.push_back(
        {take(clang_getCursorSpelling(Field)),
         static_cast<unsigned>(clang_Cursor_getOffsetOfField(Field) / CHAR_BIT),
         std::make_shared<CType>(
             convert(clang_getCursorType(Field), Depth - 1))});
  };
  clang_Type_visitFields(
      Canonical,
      [](CXCursor Field, CXClientData Add) {
        (*static_cast<decltype(AddField) *>(Add))(Field);
        return CXVisit_Continue;
      },
      &AddField);
  return T;
}

static void addFunction(CXCursor Decl, const Model &M, Prototypes &Into) {
  constexpr unsigned Depth = 3;
  CXFile File = nullptr;
  clang_getExpansionLocation(clang_getCursorLocation(Decl), &File, nullptr,
                             nullptr, nullptr);
  std::string Header = sys::path::filename(take(clang_getFileName(File))).str();
  if (!M.libraryOfHeader(Header))
    return;
  auto [It, IsNew] = Into.try_emplace(take(clang_getCursorSpelling(Decl)));
  if (!IsNew)
    return;
  Prototype &P = It->second;
  P.Header = Header;
  P.Result = convert(clang_getCursorResultType(Decl), 0);
  P.IsInline = clang_getCursorLinkage(Decl) != CXLinkage_External;
  // In the canonical function type, arrays have become pointers.
  CXType Signature = clang_getCanonicalType(clang_getCursorType(Decl));
  for (int I = 0; I < clang_Cursor_getNumArguments(Decl); ++I)
    P.Parameters.push_back(
        {take(clang_getCursorSpelling(clang_Cursor_getArgument(Decl, I))),
         convert(clang_getArgType(Signature, I), Depth)});
}

/// The header of another project that has to come first, if any.
static StringRef prerequisiteOf(StringRef Header) {
  if (Header.contains_insensitive("vdpau"))
    return "vdpau/vdpau.h";
  if (Header.contains_insensitive("egl"))
    return "EGL/egl.h";
  return Header.contains_insensitive("gl") ? "GL/gl.h" : "stddef.h";
}

/// Includes each header that is installed.
static std::string includeAll(const Model &M) {
  // Other headers include these, or cannot be combined with them.
  constexpr StringLiteral Skipped[] = {"cublas.h",
                                       "cublas_api.h",
                                       "channel_descriptor.h",
                                       "cuda_device_runtime_api.h",
                                       "glcorearb.h",
                                       "glew.h"};
  std::string Source;
  for (const Library &L : M.libraries()) {
    for (StringRef Header : L.Headers) {
      if (is_contained(Skipped, Header) || Header.starts_with("cudnn_"))
        continue;
      Source += formatv("#if !__has_include(<{0}>)\n", prerequisiteOf(Header));
      for (StringRef Folder : {"sys/", "nvtx3/", "", "GL/", "EGL/"})
        Source += formatv("#elif __has_include(<{0}{1}>)\n"
                          "#include <{2}>\n#include <{0}{1}>\n",
                          Folder, Header, prerequisiteOf(Header));
      Source += "#endif\n";
    }
  }
  return Source;
}

static Error parse(CXIndex Index, const Model &M, const std::string &Source,
                   ArrayRef<const char *> Flags, Prototypes &Into) {
  CXUnsavedFile File{"headers.c", Source.c_str(), Source.size()};
  CXTranslationUnit Unit = clang_parseTranslationUnit(
      Index, File.Filename, Flags.data(), Flags.size(), &File, 1,
      CXTranslationUnit_SkipFunctionBodies);
  if (!Unit)
    return createStringError("cannot parse the toolkit's headers");
  scope_exit Dispose([&] { clang_disposeTranslationUnit(Unit); });
  // Warnings are off, so any diagnostic is an error.
  if (clang_getNumDiagnostics(Unit) > 0)
    return createStringError(
        take(clang_formatDiagnostic(clang_getDiagnostic(Unit, 0),
                                    clang_defaultDiagnosticDisplayOptions())));

  auto Visit = [&](CXCursor Decl) {
    if (clang_getCursorKind(Decl) == CXCursor_FunctionDecl)
      addFunction(Decl, M, Into);
  };
  clang_visitChildren(
      clang_getTranslationUnitCursor(Unit),
      [](CXCursor Decl, CXCursor, CXClientData Visitor) {
        (*static_cast<decltype(Visit) *>(Visitor))(Decl);
        return CXChildVisit_Continue;
      },
      &Visit);
  return Error::success();
}

Expected<Prototypes> readPrototypes(const Model &M,
                                    ArrayRef<std::string> Flags) {
  std::vector<const char *> All = {"-w", "-resource-dir", CUDALEAK_RESOURCE_DIR,
                                   "-DCUDA_ENABLE_DEPRECATED"};
  for (const std::string &Flag : Flags)
    All.push_back(Flag.c_str());
  CXIndex Index = clang_createIndex(0, 0);
  scope_exit Dispose([&] { clang_disposeIndex(Index); });
  Prototypes Found;
  for (const std::string &Source :
       {includeAll(M),
        "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n" + includeAll(M),
        std::string(
            "#if __has_include(<cublas.h>)\n#include <cublas.h>\n#endif")})
    if (Error E = parse(Index, M, Source, All, Found))
      return std::move(E);
  return Found;
}

Expected<Place> locate(const Operand &Op, const Prototype &Callee) {
  using Form = Operand::Form;
  auto Fail = [&](const Twine &Cause) {
    return createStringError("arg" + Twine(Op.Arg) + " " + Cause);
  };
  if (Op.Where == Form::None)
    return Place{};
  if (Op.Where == Form::Result) {
    if (Callee.Result.Size == 0)
      return createStringError("there is no result");
    return Place{0, Callee.Result.Size};
  }
  if (Op.Arg >= Callee.Parameters.size())
    return Fail("does not exist");
  if (Op.Where == Form::Array &&
      (Op.CountArg >= Callee.Parameters.size() ||
       Callee.Parameters[Op.CountArg].Type.Is != Kind::Integer))
    return Fail("is not counted by an integer");

  const CType *T = &Callee.Parameters[Op.Arg].Type;
  if (Op.Where != Form::Value)
    T = T->Pointee.get();
  if (!T)
    return Fail("is no pointer");
  unsigned Offset = 0;
  for (const std::string &Name : Op.Fields) {
    auto Field = std::ranges::find(T->Fields, Name, &CType::Field::Name);
    if (Field == T->Fields.end())
      return Fail("has no field '" + Name + "'");
    Offset += Field->Offset;
    T = Field->Type.get();
  }
  if (T->Is != Kind::Integer && T->Is != Kind::Pointer)
    return Fail("gives a '" + T->Spelling + "', which is no handle");
  return Place{Offset, T->Size};
}

} // namespace cudaleak::model
