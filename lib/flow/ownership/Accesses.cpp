// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Builds the index from the functions' conduct, and from their text.

#include "flow/ownership/Accesses.h"
#include "ir/Symbols.h"

namespace cudaleak::flow {

Accesses::Accesses(Program &Whole, const Unit &U) : Whole(Whole), U(U) {
  for (const Conduct *Each : conducts(U)) {
    if (Each->Of->is(Function::Main))
      Main = Each;
    for (auto [Slot, How] : Each->Ways)
      BySlot[Slot].push_back(Each);
  }
}

llvm::ArrayRef<const Conduct *> Accesses::local(uint64_t Slot) const {
  const auto Found = BySlot.find(Slot);
  if (Found == BySlot.end())
    return {};
  return Found->second;
}

std::vector<const Unit *> Accesses::otherUsers(const Field &Part) const {
  std::vector<const Unit *> Result = calls().sharers(Part);
  if (!recordOf(Part).IsExternal)
    Result.push_back(Part.Parent);
  llvm::erase(Result, &U);
  return Result;
}

bool Accesses::knowsUsers(const Field &Part) const {
  if (!Part.IsPublic || !recordOf(Part).IsExternal || Part.Parent != &U)
    return true;
  if (!Needed)
    Needed = symbols(U).Needed;
  return llvm::binary_search(*Needed, sharedSymbol(Part));
}

std::vector<const Conduct *> Accesses::mentioning(uint64_t Slot,
                                                  const Unit &In) const {
  std::vector<const Conduct *> Result;
  for (const Function *F : mentioners(Slot, In))
    Result.push_back(&conduct(*F));
  return Result;
}

std::vector<const Conduct *> Accesses::everywhere(const Field &Part) const {
  if (const auto Known = Users.find(Part.Id); Known != Users.end())
    return Known->second;
  llvm::SetVector<const Conduct *, std::vector<const Conduct *>> Result(
      llvm::from_range, local(Part.Id));
  Result.insert_range(mentioning(Part.Id, U));
  for (const Unit *Other : otherUsers(Part)) {
    Result.insert_range(mentioning(Part.Id, *Other));
    for (const Conduct *Each : conducts(*Other))
      if (Each->Ways.contains(Part.Id))
        Result.insert(Each);
  }
  return Users[Part.Id] = Result.takeVector();
}

const Owner &Accesses::owner(const Record &Of, const Unit &In) const {
  if (const auto Known = Owners.find(&Of); Known != Owners.end())
    return Known->second;
  return Owners[&Of] = ownerOf(*this, Of, In);
}

bool Accesses::any(uint64_t Slot, uint16_t How) const {
  return llvm::any_of(
      local(Slot), [&](const Conduct *Each) { return Each->does(How, Slot); });
}

bool Accesses::any(uint64_t Slot, uint16_t How, const Record &Owner) const {
  return any(Slot, How) || llvm::any_of(Owner.Methods, [&](uint32_t Method) {
           const Conduct *Elsewhere = U.Functions[Method].is(Function::HasBody)
                                          ? nullptr
                                          : conduct(U, Method);
           return Elsewhere && Elsewhere->does(How, Slot);
         });
}

const Accesses::TextIndex &Accesses::text(const Unit &In) const {
  auto [Known, IsNew] = Texts.try_emplace(&In);
  if (!IsNew)
    return Known->second;
  for (const Function &F : In.Functions) {
    auto FieldAt = [&](Reg R) -> uint64_t {
      const auto Part = F.Code[R].get<op::Field>();
      return Part ? In.Fields[Part->Index].Id : 0;
    };
    // Ex) Owns = false;  Owns = Other.Owns;
    auto KeepsClear = [&](op::Store Store) {
      const auto Load = F.Code[Store.Value].get<op::Load>();
      return constantOf(F.Code[Store.Value]) == 0 ||
             (Load && FieldAt(Load->Address) == FieldAt(Store.Address));
    };
    auto NoteWrite = [&](Reg Address) {
      if (const uint64_t Slot = FieldAt(Address))
        Known->second[Slot].MaySet = true;
    };
    for (auto [R, I] : llvm::enumerate(F.Code)) {
      const auto Named = I.get<op::Global>();
      if (const uint64_t Slot =
              Named ? In.Globals[Named->Index].Id : FieldAt(R))
        if (auto &By = Known->second[Slot].By; By.empty() || By.back() != &F)
          By.push_back(&F);
      if (!I.is<op::Load>() &&
          !(I.is<op::Store>() && KeepsClear(I.as<op::Store>())))
        llvm::for_each(I.operands(), NoteWrite);
    }
    for (const Argument &A : F.Args)
      NoteWrite(A.Value);
  }
  return Known->second;
}

llvm::ArrayRef<const Function *> Accesses::mentioners(uint64_t Slot,
                                                      const Unit &In) const {
  const TextIndex &Index = text(In);
  const auto Found = Index.find(Slot);
  if (Found == Index.end())
    return {};
  return Found->second.By;
}

bool Accesses::mayBeSet(const Field &Part) const {
  return text(*Part.Parent).lookup(Part.Id).MaySet;
}

Visibility Accesses::visibility(const Record &Owner, const Unit &In) const {
  Visibility Result = Visibility::Local;
  for (const uint32_t Method : Owner.Methods) {
    if (!calls().definition(In.Functions[Method]))
      return Visibility::Partial;
    if (!In.Functions[Method].is(Function::HasBody))
      Result = Visibility::Linked;
  }
  return Result;
}

} // namespace cudaleak::flow
