// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gathers a unit's defects, and judges its entry points.

#include "flow/ownership/UnitJudge.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include <map>
#include <set>

namespace cudaleak::flow {

/// Keeps one defect for each acquisition, and one for each place and subject.
static std::vector<Defect> mostSpecific(std::vector<Candidate> &Found) {
  auto Ordered = llvm::to_vector(llvm::make_pointer_range(Found));
  llvm::sort(Ordered, [](const Candidate *L, const Candidate *R) {
    return std::pair(L->Fault.What, L) < std::pair(R->Fault.What, R);
  });
  std::map<Location, Defect::Kind> Acquisitions;
  std::map<std::tuple<Location, Defect::Kind, std::string>, size_t> Kept;
  std::vector<Defect> Result;
  for (Candidate *C : Ordered) {
    Defect &D = C->Fault;
    if (C->Acquisition) {
      const Defect::Kind First =
          Acquisitions.try_emplace(C->Acquisition.location(), D.What)
              .first->second;
      if (First != D.What && D.What >= Defect::Kind::MemberNeverReleased)
        continue;
    }
    auto [Twin, IsNew] =
        Kept.try_emplace({D.Where, D.What, D.Subject}, Result.size());
    if (IsNew) {
      Result.push_back(std::move(D));
      continue;
    }
    Defect &First = Result[Twin->second];
    First.Known.merge(D.Known);
    // A fix has to suit every instantiation and every path.
    if (First.Fix != D.Fix)
      First.Fix.clear();
  }
  return Result;
}

void UnitJudge::gather() {
  Reports = Whole.reports(U);
  for (const Report *R : Reports) {
    if (R->Of->is(Function::Main))
      Main = R;
    for (auto [Id, How] : R->Treatments)
      Treaters[Id].push_back(R);
  }
}

/// Whether the unit that holds the acquisition blames it on its class.
bool UnitJudge::isMemberDefect(Place Acquisition) {
  UnitJudge Theirs(Whole, *Acquisition.In);
  Theirs.gather();
  for (const Report *R : Theirs.Reports)
    for (const Holding &H : R->Holdings)
      if (reportedAt(*H.Origin) == Acquisition)
        Theirs.judgeHolding(H, *R);
  return !Theirs.Found.empty();
}

std::vector<Skipped> UnitJudge::skippedFunctions() {
  std::set<Skipped> All;
  auto Add = [&](const Function &F, Skipped::Cause Why) {
    if (F.is(Function::Reported))
      All.insert({Place{&U, F.Site}.location(), F.Name, Why});
  };
  for (const Function &F : U.Functions) {
    if (F.is(Function::HasErrors))
      Add(F, Skipped::Cause::CompileError);
    else if (F.is(Function::CallsHIP))
      Add(F, Skipped::Cause::CallsHIP);
    else if (F.is(Function::NestsTooDeeply))
      Add(F, Skipped::Cause::TooComplex);
  }
  for (const Report *R : Reports)
    if (R->GaveUp && Whole.involvement(*R->Of) == Involvement::Lifetimes)
      Add(*R->Of, Skipped::Cause::TooComplex);
  return {All.begin(), All.end()};
}

void UnitJudge::judgeFunction(const Report &R) {
  const Function &F = *R.Of;
  const size_t First = Found.size();
  for (const Candidate &C : R.Candidates)
    ground(
        [&] {
          if (provisoHolds(C, R))
            Found.push_back(C);
        },
        [&](Grounds &On) {
          On.add(F);
          if (C.Needs != Candidate::Proviso::None && F.Record != 0)
            On.add(recordOf(F), U);
          if (C.NeedsSurvival)
            for (const Unit *Caller : Whole.program(U))
              On.All.push_back(groundOf(Caller->File));
        });
  for (Candidate &C : llvm::drop_begin(Found, First)) {
    C.Fault.Known.Signature = F.Signature;
    for (const uint64_t Other : Signatures[F.Name])
      if (Other != F.Signature)
        C.Fault.Known.Overloads.push_back(Other);
  }
  for (const Holding &H : R.Holdings)
    ground([&] { judgeHolding(H, R); },
           [&](Grounds &On) {
             On.add(F);
             if (F.Record != 0)
               On.add(recordOf(F), U);
             if (H.ThreadLocal)
               On.add(U);
             for (const Field *Part : H.Fields)
               On.add(*Part);
           });
  for (const Refill &Again : R.Refills)
    ground([&] { judgeRefill(Again, R); },
           [&](Grounds &On) { On.add(*Again.Part); });
}

Facts UnitJudge::judge() {
  gather();
  for (const Function &F : U.Functions)
    if (F.Signature != 0)
      Signatures[F.Name].insert(F.Signature);
  Facts Result{.SkippedFunctions = skippedFunctions()};
  for (const Report *R : Reports) {
    if (!R->Of->is(Function::Reported))
      continue;
    judgeFunction(*R);
    llvm::append_range(Result.Fates, R->Fates);
  }
  if (!Reports.empty()) {
    ground([&] { judgeContexts(); },
           [&](Grounds &On) {
             On.add(U);
             if (const Function *Start = Whole.definition(U, "main"))
               On.add(*Start);
           });
    for (const Record &R : U.Records)
      ground([&] { judgeOwner(R); }, [&](Grounds &On) { On.add(R, U); });
    for (const Global &G : U.Globals)
      ground([&] { judgeStatic(G); }, [&](Grounds &On) { On.add(U); });
  }
  Result.Defects = mostSpecific(Found);
  std::set<Location> Blamed;
  for (const Defect &D : Result.Defects)
    if (!D.Acquisition.empty())
      Blamed.insert(D.Acquisition.front().Where);
  for (Fate &Each : Result.Fates)
    if (Blamed.contains(Each.Where))
      Each = {Each.Where, Fate::Kind::Reported};
  // A call that runs several times, as in a loop, has its worst fate.
  llvm::sort(Result.Fates, std::greater());
  Result.Fates.erase(llvm::unique(Result.Fates,
                                  [](const Fate &L, const Fate &R) {
                                    return L.Where == R.Where;
                                  }),
                     Result.Fates.end());
  return Result;
}

bool UnitJudge::isRecovered(uint64_t FamilyId) const {
  return llvm::any_of(Reports, [&](const Report *R) {
    return llvm::is_contained(R->Recovers, FamilyId);
  });
}

bool UnitJudge::provisoHolds(const Candidate &C, const Report &In) {
  if (C.Acquisition && C.Acquisition.In != &U && isMemberDefect(C.Acquisition))
    return false;
  if (llvm::any_of(C.SetFlags, [&](auto *Flag) { return isNeverSet(*Flag); }))
    return false;
  if (C.NeedsSurvival && !processGoesOn(C.Fault, In))
    return false;
  if (C.Needs == Candidate::Proviso::None)
    return true;

  if (C.Needs == Candidate::Proviso::UnlessRecovered)
    return !isRecovered(C.Key);
  if (C.Needs == Candidate::Proviso::UnlessLinksUsed)
    return !C.Links.empty() && llvm::none_of(C.Links, [&](const Field *Link) {
      return Link->Parent->Records[Link->Record].IsExternal ||
             llvm::any_of(U.Functions, [&](const Function &F) {
               return &F != In.Of && F.is(Function::Reported) &&
                      !F.is(Function::Constructor | Function::Destructor) &&
                      llvm::any_of(F.Code, [&](const Instr &I) {
                        return I.Op == Opcode::Field &&
                               U.Fields[I.Imm].Id == Link->Id;
                      });
             });
    });

  const Treatment How =
      C.Needs == Candidate::Proviso::IfMeasured ? Measures : Saves;
  bool Treated = llvm::any_of(Treaters.lookup(C.Key), [&](const Report *R) {
    return R->treats(C.Key, How);
  });
  for (const uint32_t Method : U.Records[In.Of->Record].Methods) {
    if (U.Functions[Method].is(Function::HasBody))
      continue;
    // A constructor that cannot be seen may well save the value.
    const Report *Elsewhere = Whole.report(U, Method);
    Treated |= Elsewhere ? Elsewhere->treats(C.Key, How) : How == Saves;
  }
  return Treated == (C.Needs != Candidate::Proviso::UnlessSaved);
}

/// False only if every caller of the function is visible, and each ends the
/// process after the failure.
bool UnitJudge::processGoesOn(const Defect &D, const Report &In) {
  // A header's function is judged where the program calls it.
  const Location Where = Place{&U, In.Of->Site}.location();
  if (Whole.users(*In.Of).empty())
    for (const Unit *Other : Whole.program(U))
      for (const Report *R : Whole.reports(*Other))
        if (Other != &U && !Whole.users(*R->Of).empty() &&
            Place{Other, R->Of->Site}.location() == Where)
          return false;
  if (const std::optional<bool> Known = callersGoOn(D))
    return *Known;
  // No caller has heard of it, so it goes the way of the function's others.
  bool OthersEnd = false;
  for (const Candidate &Other : In.Candidates) {
    if (!Other.NeedsSurvival)
      continue;
    const std::optional<bool> Known = callersGoOn(Other.Fault);
    if (Known.value_or(false))
      return true;
    OthersEnd |= Known.has_value();
  }
  return !OthersEnd;
}

std::optional<bool> UnitJudge::callersGoOn(const Defect &D) {
  auto [Known, IsNew] = CallersGoOn.try_emplace(&D);
  if (!IsNew)
    return Known->second;
  std::vector<const Unit *> Units = Whole.program(U);
  const bool IsClosed = Main || !Units.empty();
  if (Units.empty())
    Units.push_back(&U);
  auto IsCalled = [&](const Function &F) {
    return !Whole.users(F).empty() || llvm::any_of(Units, [&](const Unit *In) {
      return llvm::any_of(In->Functions, [&](const Function &Declared) {
        return !F.Symbol.empty() && Declared.Symbol == F.Symbol &&
               !Whole.users(Declared).empty();
      });
    });
  };

  for (const Unit *In : Units) {
    for (const Report *R : Whole.reports(*In)) {
      const Function &F = *R->Of;
      const bool PassesItOn =
          R->Result && !F.is(Function::Main) &&
          llvm::any_of(R->Result->Effects,
                       [&](const Effect &E) { return E.Fault == &D; });
      if (R->Survives.contains(&D) ||
          (PassesItOn &&
           (!IsCalled(F) || (F.is(Function::External) && !IsClosed))))
        return Known->second = true;
      if (R->Absorbs.contains(&D))
        Known->second = false;
    }
  }
  return Known->second;
}

/// Whether the private flag \p Flag is only ever cleared or copied.
bool UnitJudge::isNeverSet(const Field &Flag) const {
  const Unit &In = *Flag.Parent;
  const Record &Owner = recordOf(Flag);
  if (!llvm::all_of(Owner.Methods, [&](uint32_t Method) {
        return In.Functions[Method].is(Function::HasBody);
      }))
    return false;
  return llvm::all_of(In.Functions, [&](const Function &F) {
    auto IsFlag = [&](Reg R) {
      return F.Code[R].Op == Opcode::Field &&
             In.Fields[F.Code[R].Imm].Id == Flag.Id;
    };
    return llvm::none_of(F.Args, [&](Argument A) { return IsFlag(A.Value); }) &&
           llvm::all_of(F.Code, [&](const Instr &I) {
             if (I.Op == Opcode::Load || (!IsFlag(I.A) && !IsFlag(I.B)))
               return true;
             const Instr &New = F.Code[I.B];
             return I.Op == Opcode::Store &&
                    ((New.Op == Opcode::Const && New.Imm == 0) ||
                     (New.Op == Opcode::Load && IsFlag(New.A)));
           });
  });
}

/// Whether something that runs before \p Entry, on its thread, may have made a
/// context current.
bool UnitJudge::isSetUpWithContext(const Function &Entry) {
  const bool IsTest = Entry.is(Function::TestBody);
  if (IsTest)
    if (const Function *Start = Whole.definition(U, "main");
        Start && Whole.report(*Start).MakesContext)
      return true;
  return llvm::any_of(llvm::enumerate(U.Functions), [&](const auto &Numbered) {
    const Function &F = Numbered.value();
    if (!F.is(Function::SetUp) ||
        (F.Record != 0 && !llvm::is_contained(U.Records[Entry.Record].Bases,
                                              U.Records[F.Record].Id)))
      return false;
    const Report *R = Whole.report(U, Numbered.index());
    return !R || R->GaveUp || R->MakesContext;
  });
}

void UnitJudge::judgeContexts() {
  llvm::SmallPtrSet<const Function *, 4> Threads;
  for (const Report *R : Reports)
    for (const Function *Entry : R->ThreadEntries)
      Threads.insert(Entry);

  llvm::MapVector<uint32_t, std::vector<const Report *>> Siblings;
  for (const Report *R : Reports) {
    const Function &F = *R->Of;
    if (!F.is(Function::Reported) || (!R->LacksContext && !R->ContextGuard))
      continue;
    const bool IsStart = F.is(Function::Main | Function::TestBody);
    if (!IsStart && !Threads.contains(&F)) {
      if (F.is(Function::Public) && !F.is(Function::SetUp | Function::TearDown))
        Siblings[F.Record].push_back(R);
    } else if (R->LacksContext && !(IsStart && isSetUpWithContext(F))) {
      Found.push_back(
          {makeDefect(Defect::Kind::NoContext, reportedAt(*R->LacksContext),
                      F.Name, "", nullptr)});
      Found.back().Fault.Callee = R->LacksContext->innermost().At.callee();
      addSteps(Found.back().Fault, Step::Kind::Uses, R->LacksContext);
      addStep(Found.back().Fault, Step::Kind::Starts, {&U, F.Site});
    }
  }
  for (auto &[Record, Group] : Siblings)
    judgeSiblings(Group);
}

/// Where most entry points make the context current, each is expected to.
void UnitJudge::judgeSiblings(llvm::ArrayRef<const Report *> Group) {
  std::vector<const Report *> Guarded, Bare;
  for (const Report *R : Group) {
    // What other code of the unit calls may count on that code's guard.
    if (R->ContextGuard)
      Guarded.push_back(R);
    else if (llvm::none_of(Whole.users(*R->Of), [&](const Function *User) {
               return (User->Record == R->Of->Record &&
                       User->is(Function::Reported)) ||
                      (!R->Of->is(Function::Destructor) &&
                       Whole.report(*User).MakesContext);
             }))
      Bare.push_back(R);
  }
  if (Guarded.size() < 2 || Guarded.size() <= Bare.size())
    return;
  for (const Report *R : Bare) {
    Defect D =
        makeDefect(Defect::Kind::NoContextUnlikeSiblings,
                   reportedAt(*R->LacksContext), R->Of->Name, "", nullptr);
    D.Callee = R->LacksContext->innermost().At.callee();
    addSteps(D, Step::Kind::Uses, R->LacksContext);
    for (const Report *Sibling : llvm::ArrayRef(Guarded).take_front(2))
      addStep(D, Step::Kind::Guards, Sibling->ContextGuard);
    Found.push_back({std::move(D)});
  }
}

} // namespace cudaleak::flow
