// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Per-test leak checks for C and C++. See docs/per-test-checks.md.
///
/// There is nothing to link. The checker is found in the running process, where
/// `cudaleak run -- PROGRAM` puts it.

#ifndef CUDALEAK_SCOPE_H
#define CUDALEAK_SCOPE_H

#include <dlfcn.h>
#include <stddef.h>

// NOLINTBEGIN(readability-identifier-naming, modernize-use-nullptr)

#ifdef __cplusplus
extern "C" {
#endif

/// Owns what any thread acquires while it is the innermost running scope.
typedef struct cudaleak_scope cudaleak_scope;

/// What cudaleak_api::check looks for.
enum {
  /// Handles that the scope still holds, and activations that it left open.
  CUDALEAK_LEAKS = 1,
  /// Double and mismatched releases, and releases of what it did not acquire.
  CUDALEAK_RELEASES = 2,
  /// File descriptors that it opened and did not close.
  CUDALEAK_DESCRIPTORS = 4,
  CUDALEAK_ALL = 7,
  /// Ignores a kind of resource of which it released as many as it holds.
  CUDALEAK_NET = 8
};

/// Later versions only add functions at the end.
typedef struct cudaleak_api {
  /// Starts a scope inside those that are running.
  cudaleak_scope *(*begin)(void);
  /// A suspended scope keeps what it owns, and gains nothing.
  void (*suspend)(cudaleak_scope *scope);
  void (*resume)(cudaleak_scope *scope);
  /// Waits for the device's work, then gives one line for each problem, or an
  /// empty string. The text lasts until the scope's next check, or its end.
  const char *(*check)(cudaleak_scope *scope, unsigned what);
  /// Lets the scope keep what it holds: no check, and no report at exit, will
  /// mention those resources or their release.
  void (*forgive)(cudaleak_scope *scope);
  /// Frees the scope. What it still holds passes to no other scope.
  void (*end)(cudaleak_scope *scope);
  /// Calls `body` five times. Reports as `check` does if the last three calls
  /// raised the count of anything, and forgives what all five hold.
  const char *(*check_growth)(cudaleak_scope *scope, void (*body)(void *data),
                              void *data);
} cudaleak_api;

/// Null if the program is not running under the checker.
static inline const cudaleak_api *cudaleak_get_api(void) {
  // RTLD_DEFAULT, which strict ISO C hides, is null.
  return (const cudaleak_api *)dlsym(NULL, "cudaleak_api_v1");
}

#ifdef __cplusplus
} // extern "C"
#endif

// NOLINTEND(readability-identifier-naming, modernize-use-nullptr)

#ifdef __cplusplus

#include <exception>
#include <stdexcept>
#include <string>

namespace cudaleak {

/// Tracks a block of code. It never reports from its destructor, so it cannot
/// replace an exception that is on its way out: call check() at the end.
class LeakScope {
public:
  /// Throws if the checker is absent, since nothing could then be found.
  LeakScope() : Api(cudaleak_get_api()) {
    if (!Api)
      throw std::runtime_error(
          "a LeakScope needs the checker: use 'cudaleak run -- PROGRAM'");
    Scope = Api->begin();
  }
  ~LeakScope() { Api->end(Scope); }
  LeakScope(const LeakScope &) = delete;
  LeakScope &operator=(const LeakScope &) = delete;

  /// One line for each problem so far; empty if there is none.
  std::string check(unsigned What = CUDALEAK_ALL) {
    return Api->check(Scope, What);
  }
  void forgive() { Api->forgive(Scope); }
  void suspend() { Api->suspend(Scope); }
  void resume() { Api->resume(Scope); }

  /// Runs \p Run twice to warm up, then three times more. The result is empty
  /// unless those three raised the count of anything. So a cache passes, and a
  /// steady leak does not. If \p Run throws, so does this.
  template <typename Body> static std::string checkGrowth(Body Run) {
    struct Attempt {
      Body &Run;
      std::exception_ptr Thrown;
    } Each{Run, nullptr};
    auto RunOnce = [](void *Data) {
      auto &Self = *static_cast<Attempt *>(Data);
      try {
        if (!Self.Thrown)
          Self.Run();
      } catch (...) {
        Self.Thrown = std::current_exception();
      }
    };
    LeakScope Own;
    std::string Report = Own.Api->check_growth(Own.Scope, RunOnce, &Each);
    if (Each.Thrown)
      std::rethrow_exception(Each.Thrown);
    return Report;
  }

private:
  const cudaleak_api *Api;
  cudaleak_scope *Scope = nullptr;
};

} // namespace cudaleak

#endif // __cplusplus

#endif // CUDALEAK_SCOPE_H
