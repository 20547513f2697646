// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes the process's ledger.

#ifndef CUDALEAK_RUNTIME_PRELOAD_BOOKS_H
#define CUDALEAK_RUNTIME_PRELOAD_BOOKS_H

#include "runtime/Ledger.h"
#include "runtime/preload/Api.h"
#include "runtime/preload/Process.h"
#include <link.h>
#include <mutex>
#include <string>
#include <unordered_map>

namespace cudaleak::runtime {

using ledger::SiteRecord;

std::span<const ledger::Frame> framesOf(const SiteRecord &S);
/// How many outer frames two stacks share.
unsigned sharedDepth(const SiteRecord &A, const SiteRecord &B);

/// The program's side of the calling thread's stack, captured when first asked
/// for.
class Stack {
public:
  /// \p Innermost is the return address that the stack starts with.
  explicit Stack(void *Innermost) : Innermost(Innermost) {}

  std::span<void *const> frames();
  uint64_t hash();

private:
  static constexpr unsigned MaxFrames = 48;

  void *Innermost;
  void *Buffer[MaxFrames];
  std::span<void *const> Frames;
};

class Books {
public:
  Books();

  /// What tells sites with one stack apart.
  struct Subject {
    ledger::Kind Is;
    const char *Callee = "", *Noun = "";
    const SiteRecord *Acquired = nullptr, *Released = nullptr;
  };

  /// Finds or adds a site. It stays at its address.
  SiteRecord &site(Stack &Where, const Subject &What);
  /// Says, once, why the process cannot be observed in full.
  void problem(const std::string &Text);

  ledger::Header &header() { return *reinterpret_cast<ledger::Header *>(Base); }
  const char *text(ledger::Ref At) const;
  ledger::Ref refOf(const void *Record) const;
  /// Empty if there is no file.
  const std::string &path() const { return Path; }

private:
  bool mapMore();
  void *allocate(ledger::Kind Is, size_t Size);
  void commit();
  ledger::Ref intern(const std::string &Text,
                     ledger::Kind Is = ledger::Kind::Text);
  ledger::Ref internModule(const link_map *Module);
  SiteRecord &addSite(Stack &Where, const Subject &What);

  std::mutex Lock;
  std::string Path;
  char *Base;
  size_t Used = sizeof(ledger::Header), Mapped = 0;
  std::unordered_map<uint64_t, SiteRecord *> Sites;
  std::unordered_map<std::string, ledger::Ref> Texts, Modules;
};

inline Books &books() { return perProcess<Books>(); }

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_BOOKS_H
