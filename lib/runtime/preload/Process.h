// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// State that belongs to one process or one thread of the checked program.

#ifndef CUDALEAK_RUNTIME_PRELOAD_PROCESS_H
#define CUDALEAK_RUNTIME_PRELOAD_PROCESS_H

#include <atomic>
#include <pthread.h>
#include <sched.h>

namespace cudaleak::runtime {

/// The process's one T. It is made on first use, which may come before this
/// library's constructors, and never destroyed, since static destructors call
/// CUDA. The child of a fork inherits no CUDA state, and gets a new one.
template <typename T> T &perProcess() {
  static constinit std::atomic<T *> Instance;
  static constinit std::atomic_flag IsClaimed;
  if (T *Made = Instance.load(std::memory_order_acquire))
    return *Made;
  if (!IsClaimed.test_and_set()) {
    pthread_atfork(nullptr, nullptr, [] {
      Instance = nullptr;
      IsClaimed.clear();
    });
    Instance = new T;
  }
  while (!Instance)
    sched_yield();
  return *Instance;
}

/// While one exists, the thread's CUDA calls are not the program's own: a
/// library makes them for an outer call, or the checker does.
class Nested {
public:
  Nested() { ++Depth; }
  ~Nested() { --Depth; }
  Nested(const Nested &) = delete;
  Nested &operator=(const Nested &) = delete;

  static unsigned depth() { return Depth; }

private:
  static inline constinit thread_local unsigned Depth = 0;
};

/// An error that the checker made a runtime call return, and that
/// cudaGetLastError has yet to report.
inline constinit thread_local int LastError = 0;

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_PROCESS_H
