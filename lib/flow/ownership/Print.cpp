// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Spells out accesses, holdings and their custody.

#include "flow/ownership/Print.h"
#include "flow/ownership/Clients.h"
#include "llvm/ADT/StringExtras.h"
#include <set>

namespace cudaleak::flow {

static std::string spell(const Slot &S) {
  llvm::SmallVector<llvm::StringRef> Steps;
  if (S.Root)
    Steps.push_back(S.Root->Name);
  for (const Field *Part : S.Path)
    Steps.push_back(Part->Name);
  std::string Text = llvm::join(Steps, ".");
  for (unsigned Hop = 0; Hop < S.Hops; ++Hop)
    Text += "[]";
  return Text;
}

static llvm::StringRef spell(Way How) {
  constexpr llvm::StringLiteral All[] = {
      "fills", "releases", "moves out", "renews",   "undoes",
      "frees", "destroys", "clears",    "assigns",  "exposes",
      "lends", "shares",   "saves",     "measures", "resets"};
  return All[llvm::countr_zero<uint16_t>(How)];
}

static void print(llvm::raw_ostream &OS, const Custody &Verdict) {
  constexpr llvm::StringLiteral All[] = {"unknown", "released", "forgotten",
                                         "cleared", "wrongly released"};
  OS << All[static_cast<size_t>(Verdict.What)];
  if (Verdict.Shown)
    OS << " by " << Verdict.Shown->Name;
  if (Verdict.What == Custody::Kind::Unknown)
    OS << ", because " << describe(Verdict.Why);
}

void print(llvm::raw_ostream &OS, const Accesses &Index, const Conduct &Own) {
  OS << "slots of " << Own.Of->Name << "\n";
  std::set<std::string> Lines;
  for (const Access &A : Own.Accesses)
    Lines.insert(
        (spell(A.How) + " " + (A.Of ? spell(A.Of) : "an object")).str());
  for (const std::string &Line : Lines)
    OS << "  " << Line << "\n";
  std::vector<Custody> Custodies;
  for (const Holding &H : Own.Holdings) {
    OS << "  leaves " << H.Of->Resource.Name << " in "
       << llvm::join(
              llvm::map_range(H.Slots, [](const Slot &S) { return spell(S); }),
              " and ")
       << ": ";
    print(OS, Custodies.emplace_back(custodyOf(Index, H, Own)));
    OS << "\n";
  }
  for (const Remnant &Left : playClients(Index, Own, Custodies))
    OS << "  a client that ends with " << Left.Last->Name << " loses "
       << spell(Left.Of->Slots[0]) << "\n";
}

} // namespace cudaleak::flow
