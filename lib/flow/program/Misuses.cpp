// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Judges wrong releases and uses, and guards of the wrong polarity.

#include "flow/program/Judge.h"
#include "llvm/ADT/STLExtras.h"

namespace cudaleak::flow {

static Place acquisitionOf(const Resource &R) {
  return reportedAt(R.Anchor ? *R.Anchor : *R.Origin);
}

/// Offers the matching release, if the call never gets another kind of handle.
static void fixMismatch(Defect &D, const Misuse &M, const Resource &R,
                        const Ledger &Book) {
  const Trace &Call = M.At->firstExplicit();
  const bool GetsOthers = llvm::any_of(Book.Effects, [&](const Effect &E) {
    return E.K == Effect::Release && reportedAt(*E.At) == Call.At &&
           (E.On->K != Term::Handle || Book.Resources[E.On->Imm].Of != R.Of);
  });
  if (!Call.Inner && R.Of->canReplace(Call.At.patch()) && !GetsOthers)
    addFix(D, Call.At, D.Remedy);
}

std::optional<Candidate> judgeMisuse(const Misuse &M, Execution &Run,
                                     llvm::StringRef Scope) {
  Ledger &Book = Run.Book;
  const Cond When = M.When.barring(Unlikely);
  if (!When)
    return std::nullopt;
  Resource *R = M.On->K == Term::Handle ? &Book.resource(M.On) : nullptr;
  auto Kind = Defect::Kind::DoubleRelease;
  Place At = reportedAt(*M.At);
  switch (M.K) {
  case Misuse::Mismatch:
  case Misuse::WrongDeleter:
    // If other paths release it rightly, the test that tells them apart from
    // this one may be beyond the analysis.
    if (R ? Run.withoutFailure(R->Released) && Run.withoutFailure(When)
          : When.dependsOn([](const Variable &V) {
              return V.Subject->IsOpaque && V.Otherwise == NoSurprise;
            }))
      return std::nullopt;
    Kind = !R                            ? Defect::Kind::HostMemoryReleased
           : M.K == Misuse::WrongDeleter ? Defect::Kind::WrongDeleter
                                         : Defect::Kind::WrongRelease;
    break;
  case Misuse::UseAfterRelease:
    Kind = Defect::Kind::UseAfterRelease;
    break;
  case Misuse::LateRelease:
    // The site of an implicit destructor is its object's declaration.
    Kind = Defect::Kind::ReleasedAfterReset;
    At = M.At->At;
    break;
  default:
    break;
  }
  if (!At)
    return std::nullopt;

  Candidate C{makeDefect(Kind, At, Scope, Book.nameOf(M.On), R ? R->Of : M.Of)};
  Defect &D = C.Fault;
  D.Callee = M.At->innermost().At.callee();
  if (R) {
    R->IsReported = true;
    addAcquisition(D, *R->Origin);
  } else if (M.On->K == Term::Heap) {
    addSteps(D, Step::Kind::Acquires, M.On->From);
  } else if (!M.Of) {
    D.Noun = "handle";
  }
  if (!Run.withoutFailure(When))
    addFailure(D, Run, Choices::pathIn(When), When);
  addSteps(
      D, M.K == Misuse::LateRelease ? Step::Kind::Resets : Step::Kind::Releases,
      M.Earlier);
  if (M.At->Inner)
    addSteps(D,
             M.K == Misuse::UseAfterRelease ? Step::Kind::Uses
                                            : Step::Kind::Releases,
             M.At);
  if (Kind == Defect::Kind::WrongRelease)
    fixMismatch(D, M, *R, Book);
  if (R && (M.K == Misuse::Mismatch || M.K == Misuse::WrongDeleter))
    C.Acquisition = acquisitionOf(*R);
  return C;
}

Candidate invertedFlag(const Resource &R, llvm::StringRef Scope) {
  Candidate C{makeDefect(Defect::Kind::ReleasedOnlyWhenBorrowed, R.SkippedBy.At,
                         Scope, R.Name, R.Of)};
  C.Acquisition = acquisitionOf(R);
  addAcquisition(C.Fault, *R.Origin);
  addFix(C.Fault, R.SkippedBy.At);
  return C;
}

void Judge::judgeMisuses() {
  // Judging one may add effects, and so misuses.
  for (const Misuse &M : std::vector(Book.Misuses)) {
    if (M.K == Misuse::NullOnly)
      judgeNullOnly(M);
    else if (std::optional<Candidate> C = judgeMisuse(M, Run, F.Name))
      Out.Candidates.push_back(std::move(*C));
  }
}

void Judge::judgeNullOnly(const Misuse &M) {
  const Cond NotNull =
      ~(Run.Alg.equals(M.On, 0) | Run.Alg.equals(M.On, M.Of->Resource.Null));
  if (llvm::any_of(Book.Effects, [&](const Effect &E) {
        return E.isCleanup() && E.On == M.On && E.When.meets(NotNull);
      }))
    return;
  if (M.On->K == Term::Handle &&
      !atEnd((Book.resource(M.On).owed() & M.When) - Held.lookup(M.On)))
    return;

  Defect &D = add(Defect::Kind::ReleasedOnlyWhenNull, M.Condition,
                  Book.nameOf(M.On), M.Of)
                  .Fault;
  D.Callee = M.At->innermost().At.callee();
  D.Steps.push_back(
      {Step::Kind::Releases, M.At->At.location(), M.At->At.callee().str()});
  addFix(D, M.Condition);
  // The release was meant, so the leaks that follow are this one defect.
  Book.perform({.K = Effect::Release,
                .Mode = static_cast<uint8_t>(ReleaseMode::Eventually),
                .When = M.When & NotNull,
                .Of = M.Of,
                .At = M.At},
               M.On, M.When);
}

void Judge::judgeAudits() {
  if (llvm::any_of(Run.Audits, [](const auto &A) { return !A.Condition; }))
    return;
  for (const Execution::Audit &A : Run.Audits) {
    Candidate &C =
        add(A.OnlyWhileUnwinding ? Defect::Kind::AuditOnlyWhileUnwinding
                                 : Defect::Kind::AuditOnlyAfterFailure,
            A.Condition, A.Baseline ? Book.nameOf(A.Baseline) : "", nullptr);
    addStep(C.Fault, Step::Kind::Measures, A.Measurement);
    addFix(C.Fault, A.Condition);
    if (A.Baseline) {
      C.Needs = Candidate::Proviso::IfMeasured;
      C.Key = holderId(Book, A.Baseline);
    }
  }
}

} // namespace cudaleak::flow
