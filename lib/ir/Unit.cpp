// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Stores units, and lists the symbols that connect them.

#include "ir/IR.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"
#include <cstring>

namespace cudaleak::ir {
namespace {

template <class T, class Of>
concept Is = std::same_as<std::remove_const_t<T>, Of>;

/// Applies \p Visit to the stored members of \p X.
template <class T, class Visitor> void members(T &X, Visitor Visit) {
  if constexpr (Is<T, Unit>)
    Visit(X.File, X.Strings, X.Sites, X.Edits, X.Functions, X.Fields, X.Globals,
          X.Records, X.Families, X.Thrown);
  else if constexpr (Is<T, Patch>)
    Visit(X.Change, X.Argument, X.Result);
  else if constexpr (Is<T, Edit>)
    Visit(X.Where.File, X.Where.Line, X.Where.Column, X.Length, X.Text);
  else if constexpr (Is<T, Function>)
    Visit(X.Name, X.Symbol, X.Flags, X.Result, X.Record, X.Site, X.NumLabels,
          X.Signature, X.Params, X.Code, X.Args, X.Slots, X.Loops);
  else if constexpr (Is<T, Slot>)
    Visit(X.Name, X.LastLine, X.Type);
  else if constexpr (Is<T, Field>)
    Visit(X.Id, X.Name, X.Of, X.Record, X.IsPublic, X.StartsNull, X.Type);
  else if constexpr (Is<T, Global>)
    Visit(X.Id, X.Name, X.Site, X.IsThreadLocal, X.IsInFunction, X.Initializer,
          X.Destructor);
  else if constexpr (Is<T, Record>)
    Visit(X.Id, X.Name, X.Site, X.Destructor, X.Destroy, X.CopyConstructor,
          X.CopyAssignment, X.MoveConstructor, X.MoveAssignment, X.Methods,
          X.Bases, X.CopiesMembers, X.DefaultedMove, X.IsImmortal, X.IsExternal,
          X.ForbidCopies, X.DestructorEntry, X.Header);
  else if constexpr (Is<T, Family>)
    Visit(X.Resource, X.Id, X.Accepts, X.ReleaseParam, X.ReleaseResult);
  else if constexpr (Is<T, model::Resource>)
    Visit(X.Name, X.Noun, X.Lifetime, X.Release, X.IsMemory, X.FreedByReset,
          X.IsLibraryHandle, X.Optional, X.GivesContext, X.Null);
  else
    Visit(X.Hashes);
}

template <class T>
concept Plain = std::has_unique_object_representations_v<T>;
template <class T>
concept Sequence = requires(T X) { X.resize(0); };

template <class T> void write(std::string &Out, const T &X) {
  if constexpr (Plain<T>) {
    Out.append(reinterpret_cast<const char *>(&X), sizeof X);
  } else if constexpr (Sequence<T>) {
    write(Out, static_cast<uint32_t>(X.size()));
    if constexpr (Plain<typename T::value_type>)
      Out.append(reinterpret_cast<const char *>(X.data()),
                 X.size() * sizeof X[0]);
    else
      for (const auto &Element : X)
        write(Out, Element);
  } else {
    members(X, [&](const auto &...Member) { (write(Out, Member), ...); });
  }
}

/// The bytes are trusted: their checksum has been verified.
template <class T> void read(const char *&In, T &X) {
  auto Take = [&](void *To, size_t Size) {
    if (Size != 0)
      std::memcpy(To, In, Size);
    In += Size;
  };
  if constexpr (Plain<T>) {
    Take(&X, sizeof X);
  } else if constexpr (Sequence<T>) {
    uint32_t Size = 0;
    read(In, Size);
    X.resize(Size);
    if constexpr (Plain<typename T::value_type>)
      Take(X.data(), Size * sizeof X[0]);
    else
      for (auto &Element : X)
        read(In, Element);
  } else {
    members(X, [&](auto &...Member) { (read(In, Member), ...); });
  }
}

/// Raise this when the meaning or the layout of a unit changes.
constexpr uint64_t FormatVersion = 1;

uint64_t checksum(llvm::StringRef Bytes) {
  return llvm::xxh3_64bits(Bytes) + FormatVersion;
}

void sortUnique(std::vector<std::string> &List) {
  llvm::sort(List);
  List.erase(llvm::unique(List), List.end());
}

} // namespace

void Unit::adoptChildren() {
  for (Function &F : Functions)
    F.Parent = this;
  for (Field &F : Fields)
    F.Parent = this;
}

std::string serialize(const Unit &U) {
  std::string Bytes;
  write(Bytes, U);
  write(Bytes, checksum(Bytes));
  return Bytes;
}

llvm::Expected<std::shared_ptr<const Unit>> deserialize(llvm::StringRef Bytes) {
  uint64_t Sum = 0;
  if (Bytes.size() > sizeof Sum) {
    const char *End = Bytes.end() - sizeof Sum;
    read(End, Sum);
    Bytes = Bytes.drop_back(sizeof Sum);
  }
  if (Sum != checksum(Bytes))
    return llvm::createStringError("damaged, or written by another version");
  auto U = std::make_shared<Unit>();
  const char *In = Bytes.data();
  read(In, *U);
  U->adoptChildren();
  return U;
}

// A symbol is an identifier, then for a C++ function a space and a hash, and
// for a field a dot and a hash.
std::string sharedSymbol(const Field &F) {
  return F.Name + "." + llvm::utohexstr(F.Id);
}

std::string sharedSymbol(const Record &R) {
  return R.Name.substr(R.Name.rfind(':') + 1) + "." + llvm::utohexstr(R.Id);
}

Spelling spelling(llvm::StringRef Symbol) {
  return {Symbol.substr(0, Symbol.find_first_of(" .")).str(),
          Symbol.contains('.')};
}

void forEachLine(
    const Unit &U,
    llvm::function_ref<void(const std::string &, unsigned)> Visit) {
  for (const Site &At : U.Sites)
    Visit(U.Strings[At.File], At.Line);
}

uint64_t groundOf(llvm::StringRef RealPath) {
  return llvm::xxh3_64bits(RealPath);
}

std::vector<Owner>
handledOwners(const Unit &U, llvm::function_ref<bool(llvm::StringRef)> IsIn) {
  std::vector<bool> Handled(U.Records.size());
  for (const Function &F : U.Functions) {
    if (!F.is(Function::HasBody | Function::HasErrors) ||
        !IsIn(Place{&U, F.Site}.file()))
      continue;
    Handled[F.Record] = true;
    for (const Instr &I : F.Code)
      if (I.Op == Opcode::Field)
        Handled[U.Fields[I.Imm].Record] = true;
  }
  std::vector<Owner> Result;
  for (auto [R, IsHandled] : llvm::zip_equal(U.Records, Handled))
    if (IsHandled && R.IsExternal)
      Result.push_back({R.Id, Place{&U, R.Site}.file()});
  return Result;
}

Symbols symbols(const Unit &U) {
  Symbols Result;
  // The fields whose address is given to a call or stored to are the ones that
  // may receive a handle, and so the ones whose other users matter.
  std::vector<bool> Mentioned(U.Fields.size()), Written(U.Fields.size());
  std::vector<bool> Called(U.Functions.size());
  for (const Function &F : U.Functions) {
    auto Write = [&](Reg Address) {
      const Instr *I = &F.Code[Address];
      while (I->Op == Opcode::Index || I->Op == Opcode::Field) {
        if (I->Op == Opcode::Field && U.Fields[I->Imm].Of == Field::Kind::User)
          break;
        I = &F.Code[I->A];
        if (I->Op == Opcode::Load)
          I = &F.Code[I->A];
      }
      if (I->Op == Opcode::Field)
        Written[I->Imm] = true;
    };
    for (const Instr &I : F.Code) {
      if (I.Op == Opcode::Field)
        Mentioned[I.Imm] = true;
      else if (I.Op == Opcode::Function)
        Called[I.Imm] = true;
      else if (I.Op == Opcode::Store && F.Code[I.B].Op != Opcode::Const &&
               F.Code[I.B].Op != Opcode::Arith)
        Write(I.A);
    }
    for (const Argument &A : F.Args)
      if (A.How == Passing::Written)
        Write(A.Value);
  }
  for (auto [Index, F] : llvm::enumerate(U.Fields)) {
    if (!Mentioned[Index] || !U.Records[F.Record].IsExternal)
      continue;
    Result.Shared.push_back(sharedSymbol(F));
    if (!Written[Index])
      continue;
    Result.Needed.push_back(Result.Shared.back());
    if (U.Records[F.Record].Destructor == 0 && F.IsPublic)
      Result.Needed.push_back(sharedSymbol(U.Records[F.Record]));
  }
  for (auto [Index, F] : llvm::enumerate(U.Functions)) {
    if (U.Records[F.Record].IsExternal && !F.is(Function::HasThis) &&
        F.is(Function::Reported) && llvm::any_of(F.Code, [&](const Instr &I) {
          return I.Op == Opcode::Free || I.Op == Opcode::Release ||
                 (I.Op == Opcode::Call && F.Params.size() == 1);
        }))
      Result.Shared.push_back(sharedSymbol(U.Records[F.Record]));
    // What `main` does before it runs the tests is part of each test.
    if (F.is(Function::TestBody))
      Result.Needed.emplace_back("main");
    if (F.Symbol.empty())
      continue;
    if (F.is(Function::HasBody | Function::HasErrors))
      Result.Defined.push_back(F.Symbol);
    else if (Called[Index] || F.Record != 0)
      Result.Needed.push_back(F.Symbol);
  }
  sortUnique(Result.Defined);
  sortUnique(Result.Shared);
  sortUnique(Result.Needed);
  return Result;
}

} // namespace cudaleak::ir
