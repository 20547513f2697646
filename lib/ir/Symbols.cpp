// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Lists the symbols that connect units.

#include "ir/Symbols.h"
#include "ir/Place.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

namespace cudaleak::ir {

static void sortUnique(std::vector<std::string> &List) {
  llvm::sort(List);
  List.erase(llvm::unique(List), List.end());
}

// A symbol is an identifier, then for a C++ function a space and a hash, for
// an interface a star and a hash, and for other shared things a dot and a hash.
std::string sharedSymbol(const Field &F) {
  return F.Name + "." + llvm::utohexstr(F.Id);
}

std::string sharedSymbol(const Record &R) {
  return R.Name.substr(R.Name.rfind(':') + 1) + "." + llvm::utohexstr(R.Id);
}

std::string sharedSymbol(const Global &G) {
  return G.Name + "." + llvm::utohexstr(G.Id);
}

std::string sharedSymbol(const Interface &I) {
  return I.Name + "*" + llvm::utohexstr(I.Id);
}

Spelling spelling(llvm::StringRef Symbol) {
  return {Symbol.substr(0, Symbol.find_first_of(" .*")).str(),
          Symbol.find_first_of(".*") != llvm::StringRef::npos,
          Symbol.contains('*')};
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
        !IsIn(placeOf(F).file()))
      continue;
    Handled[F.Record] = true;
    for (const Instr &I : F.Code)
      if (const auto Part = I.get<op::Field>())
        Handled[U.Fields[Part->Index].Record] = true;
  }
  std::vector<Owner> Result;
  for (auto [R, IsHandled] : llvm::zip_equal(U.Records, Handled))
    if (IsHandled && R.IsExternal)
      Result.push_back({R.Id, Place{&U, R.Site}.file()});
  return Result;
}

/// The index of the innermost of the user's fields on the way to \p Address, or
/// 0. Ex) `Buffers` in `Layer->Buffers[I]`.
static uint32_t userFieldAt(const Function &F, Reg Address) {
  for (;;) {
    const Instr &I = F.Code[Address];
    const auto Part = I.get<op::Field>();
    if (Part && F.Parent->Fields[Part->Index].Of == Field::Kind::User)
      return Part->Index;
    if (!Part && !I.is<op::Element>())
      return 0;
    Address = Part ? Part->Object : I.as<op::Element>().Base;
    if (const auto Load = F.Code[Address].get<op::Load>())
      Address = Load->Address;
  }
}

/// Where a store goes or, for a pointer that is stored through another, where
/// that one is kept. Ex) `Net.Input`, for `*Net.Input = Block`.
static Reg arrayOf(const Function &F, op::Store Store) {
  const auto Load = F.Code[Store.Address].get<op::Load>();
  return Load && Store.Type == Sort::Pointer ? Load->Address : Store.Address;
}

/// Ex) void freeLayer(Layer *L) { cudaFree(L->Weights); }
static bool mayFreeItsStruct(const Function &F) {
  return recordOf(F).IsExternal && !F.is(Function::HasThis) &&
         F.is(Function::Reported) && llvm::any_of(F.Code, [&](const Instr &I) {
           return I.is<op::Free, op::Release>() ||
                  (I.is<op::Call>() && F.Params.size() == 1);
         });
}

/// Lists what connects a function to others besides its callees and fields.
static void addSharedUses(const Function &F, Symbols &Result) {
  const Unit &U = *F.Parent;
  auto ExternalAt = [&](Reg R) -> const Global * {
    const auto Named = F.Code[R].get<op::Global>();
    return Named && U.Globals[Named->Index].IsExternal
               ? &U.Globals[Named->Index]
               : nullptr;
  };
  for (auto [R, I] : llvm::enumerate(F.Code)) {
    if (const Global *Named = ExternalAt(R))
      Result.Shared.push_back(sharedSymbol(*Named));
    if (const auto Store = I.get<op::Store>();
        Store && ExternalAt(Store->Address) &&
        (F.Code[Store->Value].is<op::Acquire>() ||
         (Store->Type == Sort::Pointer && F.Code[Store->Value].is<op::Call>())))
      Result.Needed.push_back(sharedSymbol(*ExternalAt(Store->Address)));
    if (const auto Call = I.get<op::Call>(); Call && F.interfaceOf(*Call))
      Result.Needed.push_back(sharedSymbol(*F.interfaceOf(*Call)));
    if (const auto Free = I.get<op::Free>();
        Free && U.Records[Free->Record].IsExternal &&
        U.Records[Free->Record].Destructor == 0)
      Result.Shared.push_back(sharedSymbol(U.Records[Free->Record]));
  }
}

Symbols symbols(const Unit &U) {
  Symbols Result;
  // The fields whose address is given to a call or stored to are the ones that
  // may receive a handle, and so the ones whose other users matter.
  std::vector<bool> Mentioned(U.Fields.size()), Written(U.Fields.size());
  std::vector<bool> Called(U.Functions.size());
  for (const Function &F : U.Functions) {
    addSharedUses(F, Result);
    for (const Instr &I : F.Code) {
      if (const auto Part = I.get<op::Field>())
        Mentioned[Part->Index] = true;
      else if (const auto Callee = I.get<op::Function>())
        Called[Callee->Index] = true;
      else if (const auto Store = I.get<op::Store>();
               Store && !F.Code[Store->Value].is<op::Const, op::Arith>())
        Written[userFieldAt(F, arrayOf(F, *Store))] = true;
    }
    for (const Argument &A : F.Args)
      if (A.How == Passing::Written)
        Written[userFieldAt(F, A.Value)] = true;
  }
  for (const Entry &Each : U.Entries) {
    Called[Each.Function] = true;
    if (Each.Implements)
      Result.Shared.push_back(sharedSymbol(U.Interfaces[Each.Implements]));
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
    if (mayFreeItsStruct(F))
      Result.Shared.push_back(sharedSymbol(U.Records[F.Record]));
    // What `main` does before it runs the tests is part of each test.
    if (F.is(Function::Test))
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
