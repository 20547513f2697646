// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reports a cycle of shared pointers that keeps a GPU resource alive.

#include "checks/support/Check.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::checks {

namespace {

/// How many objects a cycle may pass through.
constexpr size_t MaxCycleLength = 8;

/// Whether only \p Builder, constructors and destructors touch a field, so that
/// nothing can break a cycle through it.
bool isSealed(const Accesses &Index, const Field &Link,
              const Function &Builder) {
  return !recordOf(Link).IsExternal &&
         llvm::all_of(
             Index.mentioners(Link.Id, Index.unit()), [&](const Function *F) {
               return F == &Builder || !F->is(Function::Reported) ||
                      F->is(Function::Constructor | Function::Destructor);
             });
}

/// A depth-first search for a cycle through one object.
class Search {
public:
  using Reach = llvm::DenseMap<const Term *, Cond>;

  /// \param Outside The objects to leave out, since the caller can reach them
  /// and may yet break the cycle. Null to take those too.
  Search(const Execution &Run, Drafts &Out, const Term *Start,
         const Reach *Outside)
      : Run(Run), Out(Out), Start(Start), Outside(Outside) {}

  /// Whether a cycle is reported.
  bool follow(const Term *At, Cond When) {
    When -= Run.Book.Escaped.lookup(At);
    if (Outside)
      When -= Outside->lookup(At);
    if (!Run.exits().succeeding(When))
      return false;
    if (At == Start && !Links.empty())
      return report(When);
    if (Links.size() == MaxCycleLength || !Seen.insert(At).second)
      return false;
    bool Found = false;
    forEachOwned(At, [&](const Memory::Cell &C, Cond Guard, const Term *T) {
      Links.push_back(&C);
      Found = Found || (T->K == Term::Heap && follow(T, When & Guard));
      Links.pop_back();
    });
    return Found;
  }

private:
  /// Visits the handles in an object, and the objects that it keeps alive.
  void forEachOwned(
      const Term *Object,
      llvm::function_ref<void(const Memory::Cell &, Cond, const Term *)> Visit)
      const {
    Run.Mem.forEachCell(Object, [&](const Memory::Cell &C) {
      const bool Owns =
          C.Address->K == Term::Field &&
          llvm::is_contained({Field::Kind::Owning, Field::Kind::Elements},
                             C.Address->field().Of);
      for (auto [Guard, T] : C.Holds)
        if (T->K == Term::Handle || (Owns && T->object()->K == Term::Heap))
          Visit(C, Guard, T->object());
    });
  }

  /// A live handle that the cycle keeps, or null.
  const Acquisition *keptHandle(Cond When) const {
    llvm::SmallSetVector<const Term *, 8> Objects;
    Objects.insert(Start);
    const Acquisition *Found = nullptr;
    for (size_t I = 0; I < Objects.size() && !Found; ++I)
      forEachOwned(
          Objects[I], [&](const Memory::Cell &, Cond Guard, const Term *T) {
            if (T->K != Term::Handle)
              Objects.insert(T);
            else if (!Found &&
                     Run.exits().succeeding(When & Guard & Run.Book.of(T).Live))
              Found = &Run.Book.of(T);
          });
    return Found;
  }

  bool report(Cond When) const {
    const Acquisition *Kept = keptHandle(When);
    const Memory::Cell &Last = **llvm::max_element(
        Links, [](auto *L, auto *R) { return L->Time < R->Time; });
    if (!Kept || !Last.Writer)
      return false;
    const Trace *Closing = Last.Writer;
    while (!Closing->IsImplicit && Closing->Inner)
      Closing = Closing->Inner;
    const llvm::StringRef Name = Run.nameOf(Last.Address);
    Draft &D = Out.add(Closing->At, Name, Kept->Of);
    if (Closing != Last.Writer)
      D.note(Last.Writer->At, through(Last.Writer->At));
    D.noteAcquisition(*Kept->Origin);
    std::vector<const Field *> Fields;
    for (const Memory::Cell *Link : Links) {
      if (Link->Writer &&
          Link->Writer->At.location() != Closing->At.location() &&
          Link->Address->userField())
        D.note(Link->Writer->At, "a reference to it is kept here");
      if (const Field *Part = Run.Names.fieldOf(Link->Address))
        Fields.push_back(Part);
    }
    D.say(
        "this closes a cycle of shared pointers" +
            (Name.empty() ? "" : " through " + quoted(Name)) +
            ", which keeps " + Kept->kind().Noun + " alive",
        "make one link a 'std::weak_ptr', or reset one when the work is done");
    if (!Outside)
      D.onlyIf([Fields, &F = Run.F](const Accesses &Index) {
        return !Fields.empty() && llvm::all_of(Fields, [&](const Field *Link) {
          return isSealed(Index, *Link, F);
        });
      });
    return true;
  }

  const Execution &Run;
  Drafts &Out;
  const Term *const Start;
  const Reach *const Outside;
  llvm::SmallPtrSet<const Term *, 8> Seen;
  /// The cells that lead from Start to where the search is.
  llvm::SmallVector<const Memory::Cell *> Links;
};

class OwnershipCycle : public Check {
  llvm::StringRef name() const override { return "cudaleak-ownership-cycle"; }

  void checkFunction(const FunctionFacts &In, Drafts &Out) const override {
    const auto Shared = In.Run.sharedObjects();
    if (Shared.empty())
      return;
    const Search::Reach Outside = In.Run.reachable(/*SharedObjectsLive=*/false);
    for (const Term *Object : Shared)
      if (!Search(In.Run, Out, Object, &Outside).follow(Object, In.Run.Returns))
        Search(In.Run, Out, Object, nullptr).follow(Object, In.Run.Returns);
  }
};

} // namespace

CUDALEAK_REGISTER_CHECK(OwnershipCycle)

} // namespace cudaleak::checks
