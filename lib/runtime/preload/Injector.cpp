// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Fault injection, and the evidence for whether a failure ended the process.

#include "runtime/preload/Injector.h"
#include <cstdlib>
#include <cuda_runtime_api.h>

namespace cudaleak::runtime {

/// The handler's own stack tells one call of `exit` from another.
static void recordExit(int Status, void *) {
  Stack Where(__builtin_return_address(0));
  books().site(Where, {ledger::Kind::Exit});
  books().header().ExitStatus = Status;
}

namespace {

struct Plan {
  Plan() {
    const char *Text = std::getenv(env::Fail);
    IsActive = Text != nullptr;
    if (!IsActive)
      return;
    char *Rest = nullptr;
    Hash = std::strtoull(Text, &Rest, 10);
    Occurrence = *Rest == ':' ? std::strtoull(Rest + 1, nullptr, 10) : 0;
    on_exit(recordExit, nullptr);
  }

  bool IsActive;
  uint64_t Hash = 0, Occurrence = 0;
};

} // namespace

bool isInjecting() { return perProcess<Plan>().IsActive; }

/// Releases and undo calls succeed, as the static checks assume. So do the
/// calls that a program needs to load the driver and to describe an error.
static bool canFail(const Function &Callee, Observation &Seen) {
  std::string_view Name = Callee.Name;
  return Callee.Failure && !Name.starts_with("cuGet") &&
         !Name.starts_with("__") && !Seen.isCleanup();
}

static int errorFor(const Function &Callee) {
  // The driver's CUDA_ERROR_OUT_OF_MEMORY has the same number.
  bool Allocates = Callee.Api != Family::Other && !Callee.Clauses.empty() &&
                   Callee.Clauses.front().Does == ClauseEntry::Acquire;
  return Allocates ? int{cudaErrorMemoryAllocation} : Callee.Failure;
}

int injectFailure(const Function &Callee, Observation &Seen) {
  ledger::Header &Header = books().header();
  if (Callee.IsWork && Header.Failed)
    Header.WorkedAfterFailure = true;
  if (!canFail(Callee, Seen))
    return 0;
  const Plan &Wanted = perProcess<Plan>();
  SiteRecord &Here = Seen.site(ledger::Kind::Call);
  if (++std::atomic_ref(Here.Total) != Wanted.Occurrence ||
      Here.Hash != Wanted.Hash)
    return 0;
  Header.Failed = books().refOf(&Here);
  return errorFor(Callee);
}

} // namespace cudaleak::runtime
