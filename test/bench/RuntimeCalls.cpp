// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Times driver calls, and prints the nanoseconds that each kind takes. It is
/// run by runtime.py, with and without the checker.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cuda.h>
#include <vector>

/// The best of several rounds, since other work only ever adds time.
template <typename Body>
static void measure(const char *Name, int CallsInBody, Body Run) {
  constexpr int Rounds = 9, Repeats = 20'000;
  double Best = 1e18;
  for (int Round = 0; Round < Rounds; ++Round) {
    auto Start = std::chrono::steady_clock::now();
    for (int I = 0; I < Repeats; ++I)
      Run();
    std::chrono::duration<double, std::nano> Took =
        std::chrono::steady_clock::now() - Start;
    Best = std::min(Best, Took.count() / Repeats / CallsInBody);
  }
  std::printf("%.1f %s\n", Best, Name);
}

/// Replaces the oldest of \p Live events, so each call touches cold memory.
static bool measureTracked(const char *Name, size_t Live) {
  std::vector<CUevent> Events(Live);
  for (CUevent &Each : Events)
    if (cuEventCreate(&Each, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
      return false;
  size_t Next = 0;
  measure(Name, 2, [&] {
    CUevent &Oldest = Events[Next++ % Live];
    cuEventDestroy(Oldest);
    cuEventCreate(&Oldest, CU_EVENT_DISABLE_TIMING);
  });
  for (CUevent Each : Events)
    cuEventDestroy(Each);
  return true;
}

int main() {
  CUcontext Context = nullptr;
  if (cuInit(0) || cuCtxCreate(&Context, nullptr, 0, 0))
    return 1;
  CUdevice Device = 0;
  measure("untracked call", 1, [&] { cuCtxGetDevice(&Device); });
  return !measureTracked("tracked call, 1 live handle", 1) ||
         !measureTracked("tracked call, 1,000 live handles", 1'000) ||
         !measureTracked("tracked call, 1,000,000 live handles", 1'000'000) ||
         cuCtxDestroy(Context);
}
