// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Links calls to bodies, and orders the analysis of functions.

#include "flow/program/Program.h"
#include "flow/summary/Summarize.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

namespace cudaleak::flow {

/// How often functions that call each other are analysed. In the first round a
/// recursive call does not return; in each later one it goes one level deeper.
static constexpr unsigned RecursionRounds = 2;
/// How many times more work a function is allowed if it handles resources.
static constexpr size_t Patience = 3;

/// Adds the functions whose result `main` returns, or adds to what it returns.
static void findExitCodes(const Function &Main,
                          llvm::SmallPtrSetImpl<const Function *> &Found) {
  llvm::SetVector<Reg> Work;
  for (const Instr &I : Main.Code)
    if (I.Op == Opcode::Return || I.Op == Opcode::Exit)
      Work.insert(I.A);
  for (size_t Next = 0; Next < Work.size(); ++Next) {
    const Instr &I = Main.Code[Work[Next]];
    const Instr &Operand = Main.Code[I.A];
    if (I.Op == Opcode::Call && Operand.Op == Opcode::Function) {
      Found.insert(&Main.Parent->Functions[Operand.Imm]);
    } else if (I.Op == Opcode::Arith) {
      Work.insert(I.A);
      Work.insert(I.B);
    } else if (I.Op == Opcode::Load && Operand.Op == Opcode::Local) {
      for (const Instr &Store : Main.Code)
        if (Store.Op == Opcode::Store &&
            Main.Code[Store.A].Op == Opcode::Local &&
            Main.Code[Store.A].Imm == Operand.Imm)
          Work.insert(Store.B);
    }
  }
}

const Program::Index &Program::index(const Unit &U) {
  const std::scoped_lock Guard(Lock);
  std::unique_ptr<Index> &Slot = Indices[&U];
  if (Slot)
    return *Slot;
  Slot = std::make_unique<Index>();
  Slot->Users.resize(U.Functions.size());
  for (const Function &F : U.Functions) {
    if (!F.Symbol.empty() && F.is(Function::HasBody))
      Slot->Definitions[F.Symbol] = &F;
    if (F.is(Function::Main))
      findExitCodes(F, Slot->ExitCodes);
    llvm::SmallSetVector<const Family *, 2> Undone, Opened;
    for (const Instr &I : F.Code) {
      if (I.Op == Opcode::Function)
        Slot->Users[I.Imm].push_back(&F);
      else if (I.Op == Opcode::Undo && ReleaseMode{I.Mode} == ReleaseMode::Now)
        Undone.insert(&U.Families[I.Imm]);
      else if (I.Op == Opcode::Activate)
        Opened.insert(&U.Families[I.Imm]);
    }
    for (const Family *Of : Undone)
      if (llvm::none_of(Opened, [&](const Family *Own) {
            return llvm::is_contained(Of->Accepts, Own->Id);
          }))
        Slot->Undoers.emplace_back(&F, Of);
  }
  return *Slot;
}

llvm::ArrayRef<const Function *> Program::users(const Function &F) {
  return index(*F.Parent).Users[&F - F.Parent->Functions.data()];
}

bool Program::givesExitCode(const Function &F) {
  return index(*F.Parent).ExitCodes.contains(&F);
}

bool Program::siblingUndoes(const Function &F, const Family &Of) {
  const Unit &U = *F.Parent;
  const Record &Own = U.Records[F.Record];
  auto IsSibling = [&](const Function &Other) {
    if (Other.is(Function::HasThis))
      return F.is(Function::HasThis) &&
             (Other.Record == F.Record ||
              llvm::is_contained(Own.Bases, U.Records[Other.Record].Id));
    // A helper that the function itself calls on some path is not its sibling.
    return !F.is(Function::HasThis) && !llvm::is_contained(users(Other), &F);
  };
  // A method whose body is not visible may be the one.
  if (F.is(Function::HasThis) && llvm::any_of(Own.Methods, [&](uint32_t M) {
        return !U.Functions[M].is(Function::HasBody);
      }))
    return true;
  return llvm::any_of(index(U).Undoers, [&](const auto &Undoer) {
    auto [Other, Undone] = Undoer;
    return llvm::is_contained(Undone->Accepts, Of.Id) &&
           (IsSibling(*Other) || llvm::any_of(users(*Other), [&](auto *User) {
              return User != &F && User->is(Function::HasThis) &&
                     IsSibling(*User);
            }));
  });
}

const Function *Program::definition(const Unit &From, llvm::StringRef Symbol) {
  if (const Function *Own = index(From).Definitions.lookup(Symbol))
    return Own;
  const Unit *Other = Link ? Link->definer(From, Symbol) : nullptr;
  return Other ? index(*Other).Definitions.lookup(Symbol) : nullptr;
}

const Function *Program::definition(const Function &F) {
  if (F.is(Function::HasBody))
    return &F;
  if (!Link || F.Symbol.empty() || F.is(Function::HasErrors))
    return nullptr;
  return definition(*F.Parent, F.Symbol);
}

/// Those of \p Units that have \p R from the same header, or from a copy of it.
static std::vector<const Unit *> withSameRecord(std::vector<const Unit *> Units,
                                                const Record &R,
                                                const Unit &In) {
  const std::string &File = Place{&In, R.Site}.file();
  llvm::erase_if(Units, [&](const Unit *Other) {
    return llvm::none_of(Other->Records, [&](const Record &Theirs) {
      return Theirs.Id == R.Id && (Theirs.Header == R.Header ||
                                   Place{Other, Theirs.Site}.file() == File);
    });
  });
  return Units;
}

std::vector<const Unit *> Program::sharers(const Field &F) {
  if (!Link || !recordOf(F).IsExternal)
    return {};
  return withSameRecord(Link->sharers(*F.Parent, sharedSymbol(F)), recordOf(F),
                        *F.Parent);
}

std::vector<const Unit *> Program::sharers(const Record &R, const Unit &From) {
  if (!Link || !R.IsExternal || R.Destructor != 0)
    return {};
  return withSameRecord(Link->sharers(From, sharedSymbol(R)), R, From);
}

std::vector<const Function *> Program::callees(const Function &F) {
  llvm::SmallSetVector<int64_t, 16> Named;
  for (const Instr &I : F.Code)
    if (I.Op == Opcode::Function)
      Named.insert(I.Imm);
  std::vector<const Function *> Result;
  for (const int64_t Number : Named)
    if (const Function *Body = definition(F.Parent->Functions[Number]))
      Result.push_back(Body);
  return Result;
}

/// Tarjan's algorithm, with a stack of its own because calls nest deeply.
/// llvm::scc_iterator cannot skip what an earlier search has finished.
void Program::forEachComponent(
    const Function &Root, llvm::function_ref<bool(const Function &)> IsDone,
    llvm::function_ref<void(Component)> Visit) {
  struct Entry {
    const Function *F;
    std::vector<const Function *> Callees;
    size_t Position, Low;
  };
  constexpr size_t Closed = SIZE_MAX;
  std::vector<Entry> Path;
  std::vector<const Function *> Open;
  llvm::DenseMap<const Function *, size_t> Positions;
  auto Enter = [&](const Function &F) {
    Positions[&F] = Open.size();
    Path.push_back({&F, callees(F), Open.size(), Open.size()});
    Open.push_back(&F);
  };

  if (!IsDone(Root))
    Enter(Root);
  while (!Path.empty()) {
    Entry &Top = Path.back();
    if (!Top.Callees.empty()) {
      const Function *Callee = Top.Callees.back();
      Top.Callees.pop_back();
      if (auto Seen = Positions.find(Callee); Seen != Positions.end())
        Top.Low = std::min(Top.Low, Seen->second);
      else if (!IsDone(*Callee))
        Enter(*Callee);
      continue;
    }
    const size_t Position = Top.Position, Low = Top.Low;
    Path.pop_back();
    if (Low < Position) {
      Path.back().Low = std::min(Path.back().Low, Low);
      continue;
    }
    const Component Members = llvm::ArrayRef(Open).drop_front(Position);
    Visit(Members);
    for (const Function *Member : Members)
      Positions[Member] = Closed;
    Open.resize(Position);
  }
}

static Involvement involvementOf(const Instr &I) {
  if (I.Op >= Opcode::Acquire && I.Op <= Opcode::Reset &&
      I.Op != Opcode::Free && I.Op != Opcode::Save)
    return Involvement::Lifetimes;
  return I.Op == Opcode::Status ||
                 (I.Op == Opcode::Mark && MarkKind{I.Mode} == MarkKind::Launch)
             ? Involvement::Calls
             : Involvement::None;
}

Involvement Program::involvement(const Function &Definition) {
  auto Known = [&](const Function &F) -> std::optional<Involvement> {
    const std::scoped_lock Guard(Lock);
    auto Found = Involvements.find(&F);
    return Found == Involvements.end() ? std::nullopt
                                       : std::optional(Found->second);
  };
  forEachComponent(
      Definition, [&](const Function &F) { return Known(F).has_value(); },
      [&](Component Members) {
        Involvement Most = Involvement::None;
        for (const Function *F : Members) {
          for (const Instr &I : F->Code)
            Most = std::max(Most, involvementOf(I));
          for (const Function *Callee : callees(*F))
            Most = std::max(Most, Known(*Callee).value_or(Involvement::None));
        }
        const std::scoped_lock Guard(Lock);
        for (const Function *F : Members)
          Involvements[F] = Most;
      });
  return Known(Definition).value_or(Involvement::None);
}

const Program::Files &Program::reachedFiles(const Function &Definition) {
  auto Known = [&](const Function &F) {
    const std::scoped_lock Guard(Lock);
    return Reached.lookup(&F);
  };
  forEachComponent(
      Definition, [&](const Function &F) { return Known(F) != nullptr; },
      [&](Component Members) {
        Files All;
        for (const Function *F : Members) {
          const Unit &In = *F->Parent;
          llvm::append_values(All, groundOf(In.File),
                              groundOf(Place{&In, F->Site}.file()));
          for (const Function *Callee : callees(*F))
            if (const Files *Theirs = Known(*Callee))
              llvm::append_range(All, *Theirs);
        }
        llvm::sort(All);
        All.erase(llvm::unique(All), All.end());
        const std::scoped_lock Guard(Lock);
        const Files &Kept = *DistinctFiles.insert(std::move(All)).first;
        for (const Function *F : Members)
          Reached[F] = &Kept;
      });
  return *Known(Definition);
}

const Report *Program::finished(const Function &F) {
  const std::scoped_lock Guard(Lock);
  return Reports.lookup(&F);
}

const Report &Program::report(const Function &Definition) {
  forEachComponent(
      Definition, [&](const Function &F) { return finished(F) != nullptr; },
      [&](Component Members) {
        if (claim(Members))
          return analyze(Members);
        // The other thread waits for nothing, since callees come first.
        std::unique_lock Guard(Lock);
        Finishes.wait(Guard, [&] { return Reports.contains(Members.front()); });
      });
  return *finished(Definition);
}

llvm::ArrayRef<const Report *> Program::reports(const Unit &U) {
  if (const std::scoped_lock Guard(Lock); UnitReports.contains(&U))
    return UnitReports[&U];
  std::vector<const Function *> Wanted;
  for (const Function &F : U.Functions)
    if (F.is(Function::HasBody) && !F.is(Function::Stub) && touchesToolkit(F))
      Wanted.push_back(&F);

  // First do what does not have to wait for another thread.
  llvm::DenseSet<const Function *> Postponed;
  auto IsPostponed = [&](const Function *F) {
    return Postponed.contains(F) && !finished(*F);
  };
  for (const Function *Root : Wanted)
    forEachComponent(
        *Root,
        [&](const Function &F) {
          return Postponed.contains(&F) || finished(F);
        },
        [&](Component Members) {
          const bool MustWait =
              !Postponed.empty() && llvm::any_of(Members, [&](auto *F) {
                return llvm::any_of(callees(*F), IsPostponed);
              });
          if (!MustWait && claim(Members))
            analyze(Members);
          else
            Postponed.insert_range(Members);
        });

  std::vector<const Report *> Result;
  Result.reserve(Wanted.size());
  for (const Function *F : Wanted)
    Result.push_back(&report(*F));
  const std::scoped_lock Guard(Lock);
  return UnitReports.try_emplace(&U, std::move(Result)).first->second;
}

const Report *Program::report(const Unit &U, uint32_t Index) {
  const Function *Body = Index ? definition(U.Functions[Index]) : nullptr;
  return Body ? &report(*Body) : nullptr;
}

const Summary *Program::summary(const Function &Definition) {
  const Report *Done = finished(Definition);
  return Done ? Done->Result.get() : nullptr;
}

std::unique_ptr<Report> Program::analyze(const Function &F, Callees &Others) {
  // Little depends on the detail of a function that handles no resource.
  const bool Matters = involvement(F) == Involvement::Lifetimes;
  for (const Detail Level : {Detail::Full, Detail::Coarse, Detail::SmallCallees,
                             Detail::SomePaths}) {
    if (!Matters && Level != Detail::Full && Level != Detail::SmallCallees)
      continue;
    auto Out = std::make_unique<Report>();
    Out->Of = &F;
    Execution Run(Others, Opts, Level);
    Run.run(F, !Matters ? 1 : Level == Detail::Full ? Patience : 3 * Patience);
    if (!Run.gaveUp())
      Judge(Run, *this, *Out).judgeAll();
    if (!Run.gaveUp()) {
      Out->GaveUp = Run.IsPruned;
      if (!Run.IsPruned && !F.is(Function::Coroutine))
        Out->Result = summarize(Run);
      Out->Traces = std::move(Run.Traces);
      return Out;
    }
  }
  auto Out = std::make_unique<Report>();
  Out->Of = &F;
  Out->GaveUp = true;
  return Out;
}

/// Whether this thread is the one to analyse \p Members.
bool Program::claim(Component Members) {
  const std::scoped_lock Guard(Lock);
  return Claimed.insert(*llvm::min_element(Members)).second;
}

void Program::analyze(Component Members) {
  /// Gives the members' calls to each other the latest round's summaries.
  class Rounds : public Callees {
  public:
    explicit Rounds(Program &Whole) : Whole(Whole) {}
    const Function *definition(const Function &F) override {
      return Whole.definition(F);
    }
    const Summary *summary(const Function &F) override {
      auto Member = Latest.find(&F);
      if (Member == Latest.end())
        return Whole.summary(F);
      Recurses = true;
      return Member->second ? Member->second->Result.get() : &NeverReturns;
    }

    Program &Whole;
    llvm::SmallDenseMap<const Function *, const Report *> Latest;
    Summary NeverReturns;
    bool Recurses = false;
  } Others(*this);

  // The order must not depend on where the search came in.
  auto Ordered = llvm::to_vector(Members);
  llvm::sort(Ordered, [](const Function *L, const Function *R) {
    return std::tuple(Place{L->Parent, L->Site}.location(), L->Symbol,
                      L - L->Parent->Functions.data()) <
           std::tuple(Place{R->Parent, R->Site}.location(), R->Symbol,
                      R - R->Parent->Functions.data());
  });
  for (const Function *F : Ordered)
    Others.Latest[F] = nullptr;

  std::vector<std::unique_ptr<Report>> Made;
  for (unsigned Round = 0; Round < RecursionRounds; ++Round) {
    for (const Function *F : Ordered) {
      Made.push_back(analyze(*F, Others));
      Others.Latest[F] = Made.back().get();
    }
    if (!Others.Recurses)
      break;
    // Callers must not be cut off by a function that returns only from deeper.
    if (Round + 1 == RecursionRounds)
      for (auto &R : llvm::drop_begin(Made, Made.size() - Ordered.size()))
        if (R->Result && !R->Result->Returns)
          R->Result = nullptr;
  }

  const std::scoped_lock Guard(Lock);
  for (auto [F, R] : Others.Latest)
    Reports.try_emplace(F, R);
  llvm::move(Made, std::back_inserter(Owned));
  Finishes.notify_all();
}

} // namespace cudaleak::flow
