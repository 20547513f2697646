// RUN: %nvcc %s -o %t
#include "Inputs/scenario.h"
#include <csignal>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

void *allocate(size_t bytes) {
  char *memory = nullptr;
  OK(cudaMalloc(&memory, bytes)); // allocate
  return memory;
}

// RUN: %exits 1 %run -- %t leaks 2>%t.err | FileCheck %s --check-prefix=LEAKS --implicit-check-not=warning
// RUN: FileCheck %s --check-prefix=TOTALS < %t.err
// TOTALS: the GPU was simulated, so kernels did not run
// TOTALS: 4 findings, 7168 bytes leaked
SCENARIO(leaks) {
  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  allocate(1024);
  // LEAKS: run.cu:11:{{.*}} warning: leak of 4096 bytes of device memory in 4 allocations from 'cudaMalloc' [cudaleak-unreleased-resource]
  // LEAKS-NEXT: run.cu:[[#@LINE+2]]:{{.*}} note: called from 'leaks()'
  for (int i = 0; i < 4; ++i)
    allocate(1024);
  void *pitched;
  size_t pitch;
  // LEAKS: run.cu:[[#@LINE+1]]:{{.*}} warning: leak of 2048 bytes of device memory in 1 allocation from 'cudaMallocPitch'
  OK(cudaMallocPitch(&pitched, &pitch, 100, 4));
  // LEAKS: run.cu:11:{{.*}} warning: leak of 1024 bytes
  // LEAKS: run.cu:[[#@LINE-11]]:{{.*}} warning: leak of 1 handle (stream) from 'cudaStreamCreate'
  OK(cudaFree(allocate(1 << 20)));
  return std::puts("the program's own output") < 0;
}

// JSON has standard output to itself.
// RUN: %exits 1 %run --format=json -- %t leaks > %t.json
// RUN: %python -c "import json; r = json.load(open('%t.json')); f = r['findings'][0]; \
// RUN:   print(r['version'], r['simulated'], f['bytes'], f['count'], f['line'], f['stack'][2]['function'])" \
// RUN:   | FileCheck %s --check-prefix=JSON
// JSON: 1 True 4096 4 11 leaks()
// RUN: %exits 1 %run --format=json -o %t.2.json -- %t leaks | grep -x "the program's own output"
// RUN: cmp %t.json %t.2.json

// RUN: printf '\xef\xbb\xbf# caf\xe9\r\nleak:^alloc*(\r\nleak: cudaStreamCreate\r\ndouble-release:leaks\r\n' > "%t some.supp"
// RUN: %exits 1 %run --suppressions "%t some.supp" -- %t leaks 2>&1 | grep '1 finding, 2048 bytes leaked, 3 suppressed'
// RUN: echo 'leak:run.cu$' > %t.supp
// RUN: %run --suppressions %t.supp -- %t leaks
// RUN: printf 'leak:a\nlaek:b' > %t.supp
// RUN: %exits 2 %run --suppressions %t.supp -- %t leaks 2>&1 | grep 'supp:2: expected KIND:PATTERN'

// The ledger needs no launcher, and is read later.
// RUN: rm -rf %t.ledgers && mkdir %t.ledgers
// RUN: %exits 2 cudaleak report %t.ledgers 2>&1 | grep 'holds no ledger'
// RUN: env LD_PRELOAD=%checker CUDALEAK_LEDGERS=%t.ledgers CUDALEAK_SIMULATE=1 %t leaks
// RUN: %exits 1 cudaleak report %t.ledgers | FileCheck %s --check-prefix=LEAKS
// RUN: truncate -s 100 %t.ledgers/*
// RUN: %exits 2 cudaleak report %t.ledgers 2>&1 | grep "ledger': the ledger is cut short"

// RUN: %exits 1 %run -- %t misuse | FileCheck %s --check-prefix=MISUSE --implicit-check-not=warning
SCENARIO(misuse) {
  void *pinned, *twice = allocate(8), *reset = allocate(8);
  OK(cudaMallocHost(&pinned, 8));
  // MISUSE: run.cu:[[#@LINE+2]]:{{.*}} warning: mismatched release of pinned host memory by 'cudaFree' [cudaleak-mismatched-release]
  // MISUSE: run.cu:[[#@LINE-2]]:{{.*}} note: 'cudaMallocHost' acquired it here
  REQUIRE(cudaFree(pinned) == cudaErrorInvalidValue);
  OK(cudaFree(twice));
  // MISUSE: run.cu:[[#@LINE+2]]:{{.*}} warning: double release of device memory by 'cudaFree' [cudaleak-double-release]
  // MISUSE: run.cu:[[#@LINE-2]]:{{.*}} note: 'cudaFree' first released it here
  REQUIRE(cudaFree(twice) == cudaErrorInvalidValue);
  OK(cudaDeviceReset());
  // MISUSE: run.cu:[[#@LINE+2]]:{{.*}} warning: double release
  // MISUSE: note: 'cudaDeviceReset' first released it here
  cudaFree(reset);
  return cudaFree(nullptr);
}

// A reset frees what its documentation says, on its own device alone.
// RUN: %exits 1 %run -- %t reset | FileCheck %s --check-prefix=RESET --implicit-check-not=warning
// RESET: warning: leak of 30 bytes of stream-ordered memory
// RESET: warning: leak of 20 bytes of device memory
SCENARIO(reset) {
  OK(cudaSetDevice(1));
  allocate(20);
  OK(cudaSetDevice(0));
  allocate(10);
  void *ordered;
  OK(cudaMallocAsync(&ordered, 30, nullptr));
  return cudaDeviceReset();
}

// RUN: %exits 1 %run -- %t threads | FileCheck %s --check-prefix=THREADS --implicit-check-not=warning
// THREADS: warning: leak of 8 bytes of device memory in 8 allocations
SCENARIO(threads) {
  std::vector<std::thread> all;
  for (int i = 0; i < 8; ++i)
    all.emplace_back([] {
      for (int n = 0; n < 2000; ++n)
        OK(cudaFree(allocate(64)));
      allocate(1);
    });
  for (std::thread &each : all)
    each.join();
  return 0;
}

// RUN: %exits 1 %run -- sh -c '%t children; true' | FileCheck %s --check-prefix=CHILDREN --implicit-check-not=warning
// CHILDREN: warning: leak of 200 bytes
// CHILDREN: warning: leak of 100 bytes
SCENARIO(children) {
  if (fork() == 0) {
    allocate(100);
    _exit(0);
  }
  wait(nullptr);
  if (fork() == 0) {
    usleep(200'000); // It outlives its parent.
    allocate(200);
    return 0;
  }
  return cudaFree(allocate(300));
}

// The fork of a process that has used CUDA cannot, and owes nothing.
// RUN: %run -- %t forks_late
SCENARIO(forks_late) {
  void *parents = allocate(300), *own;
  if (fork() == 0)
    _exit(cudaMalloc(&own, 100));
  int status;
  wait(&status);
  REQUIRE(WEXITSTATUS(status) == cudaErrorInitializationError);
  return cudaFree(parents);
}

// RUN: %exits 1 %run -- %t aborts 2>&1 | FileCheck %s --check-prefix=ABORT
// ABORT: warning: leak of 5 bytes
// ABORT: the program ended with status 134 (Aborted)
SCENARIO(aborts) {
  allocate(5);
  std::abort();
}

// RUN: %run -- %t late 2>&1 | grep 'no findings'
static struct Late {
  void *memory;
  ~Late() { cudaFree(memory); }
} freedAtExit;
SCENARIO(late) { return !(freedAtExit.memory = allocate(1)); }

// Input, output, status and signals are the program's.
// RUN: echo in | %exits 7 %run -- sh -c 'cat; echo err >&2; exit 7' >%t.out 2>%t.err
// RUN: echo in | cmp - %t.out && grep -x err %t.err
// RUN: %exits 9 %run -- %t signalled
SCENARIO(signalled) {
  std::signal(SIGTERM, [](int) { _exit(9); });
  kill(getppid(), SIGTERM);
  return sleep(20);
}

// What cannot be observed is never clean.
// RUN: %exits 2 %run -- %t unsupported 2>&1 | FileCheck %s --check-prefix=REFUSED --implicit-check-not='no findings'
// REFUSED: error: {{.*}} cannot stand in for 'cudaMemRangeGetAttribute'; run it on a machine with a GPU
SCENARIO(unsupported) {
  int value;
  cudaMemRangeGetAttribute(&value, 4, cudaMemRangeAttributeReadMostly, &value, 4);
  return 0;
}
// RUN: echo 'int cudaFree(void *); int main() { cudaFree(0); }' > %t.c
// RUN: nvcc %t.c -o %t.static-cudart
// RUN: %exits 2 %run -- %t.static-cudart 2>&1 | grep -e "link it with '-cudart shared'"
// RUN: echo 'int main() {}' | gcc -static -x c - -o %t.static
// RUN: %exits 2 %run -- %t.static 2>&1 | grep 'the checker was not loaded'
// RUN: %exits 2 %run -- %t.absent 2>&1 | grep "cannot run '.*absent': No such file"
// RUN: %exits 2 %run %t 2>&1 | grep "put '--' before the program"
// RUN: %exits 2 %run 2>&1 | grep 'no program'

// RUN: echo 'int main() {}' | gcc -fsanitize=address -x c - -o %t.asan
// RUN: %run -- %t.asan

// RUN: rm -rf "%t prefix" && mkdir -p "%t prefix"/{bin,lib}
// RUN: cp %build/bin/cudaleak "%t prefix/bin" && cp %checker "%t prefix/lib"
// RUN: %exits 1 "%t prefix/bin/cudaleak" run --device=simulator -- %t leaks | FileCheck %s --check-prefix=LEAKS
