// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Captures stacks and keeps their records in a mapped file.

#include "runtime/preload/Books.h"
#include "runtime/preload/Modules.h"
#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>
#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace cudaleak::runtime {

using ledger::Frame;
using ledger::Kind;
using ledger::Ref;

/// Room for about half a million stacks.
static constexpr size_t Reserved = size_t{256} << 20;
static constexpr size_t PageSize = 4096;

static uint64_t mix(uint64_t Hash, uint64_t Value) {
  return std::rotl((Hash ^ Value) * 0x9e3779b97f4a7c15, 29);
}

static uint64_t mix(uint64_t Hash, const void *Address) {
  return mix(Hash, reinterpret_cast<uint64_t>(Address));
}

static uint64_t mixText(uint64_t Hash, std::string_view Text) {
  return mix(Hash, std::hash<std::string_view>()(Text));
}

std::span<const Frame> framesOf(const SiteRecord &S) {
  return {reinterpret_cast<const Frame *>(&S + 1),
          (S.Head.Size - sizeof S) / sizeof(Frame)};
}

unsigned sharedDepth(const SiteRecord &A, const SiteRecord &B) {
  std::span<const Frame> Left = framesOf(A), Right = framesOf(B);
  auto Differing =
      std::mismatch(Left.rbegin(), Left.rend(), Right.rbegin(), Right.rend(),
                    [](Frame X, Frame Y) { return X.Address == Y.Address; });
  return Differing.first - Left.rbegin();
}

/// libunwind is over ten times faster than glibc, but this library has to work
/// where nothing else is installed. Linked or global, libunwind would take over
/// the program's C++ exceptions.
static auto *chooseUnwinder() {
  void *Library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
  return Library ? reinterpret_cast<decltype(&backtrace)>(
                       realDlsym()(Library, "unw_backtrace"))
                 : &backtrace;
}

std::span<void *const> Stack::frames() {
  if (!Frames.empty())
    return Frames;
  // No guarded static: a thread that holds the loader's lock may come here.
  static constinit std::atomic<decltype(&backtrace)> Unwind;
  if (!Unwind)
    Unwind = chooseUnwinder();
  void **End = Buffer + Unwind.load()(Buffer, MaxFrames);
  void **Start = std::find(Buffer, End, Innermost);
  Frames = Start == End ? std::span(&Innermost, 1) : std::span(Start, End);
  return Frames;
}

uint64_t Stack::hash() {
  uint64_t Hash = 0;
  for (void *Address : frames())
    Hash = mix(Hash, Address);
  return Hash;
}

Books::Books()
    : Base(static_cast<char *>(mmap(nullptr, Reserved, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                                    -1, 0))) {
  if (Base == MAP_FAILED) {
    std::perror("cudaleak: cannot map the ledger");
    _exit(2);
  }
  if (const char *Folder = std::getenv(env::Ledgers)) {
    Path = Folder + ("/" + std::to_string(getpid())) + "-XXXXXX" +
           ledger::Extension;
    int File =
        mkostemps(Path.data(), std::strlen(ledger::Extension), O_CLOEXEC);
    if (File < 0 || close(File) != 0 || !mapMore())
      std::perror(("cudaleak: cannot write " + Path).c_str());
  }
  header() = {.Magic = ledger::Magic,
              .Version = ledger::Version,
              .Pid = static_cast<uint32_t>(getpid()),
              .Size = Used,
              .IsSimulated = std::getenv(env::Simulate) != nullptr};
}

/// Doubles the part of the reservation that the file backs. Blocks are claimed
/// first, so a full disk raises no SIGBUS. No descriptor stays open, since
/// programs close those that they do not know.
bool Books::mapMore() {
  size_t Added = std::max(Mapped, PageSize);
  int File = open(Path.c_str(), O_RDWR | O_CLOEXEC);
  if (File < 0)
    return false;
  errno = posix_fallocate(File, Mapped, Added);
  bool IsMapped =
      errno == 0 && mmap(Base + Mapped, Added, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED, File, Mapped) != MAP_FAILED;
  close(File);
  Mapped += IsMapped ? Added : 0;
  return IsMapped;
}

/// Where the file cannot follow, records live in memory alone.
void *Books::allocate(Kind Is, size_t Size) {
  Size = (Size + 7) & ~size_t{7};
  bool Fits = Used + Size <= Reserved;
  header().IsTruncated |= !Fits;
  while (!Path.empty() && !header().IsTruncated && Used + Size > Mapped)
    header().IsTruncated = !mapMore();
  void *Start = Fits ? Base + Used : std::calloc(1, Size);
  Used += Fits ? Size : 0;
  *static_cast<ledger::Record *>(Start) = {Is, static_cast<uint32_t>(Size)};
  return Start;
}

void Books::commit() {
  if (!header().IsTruncated)
    std::atomic_ref(header().Size).store(Used, std::memory_order_release);
}

Ref Books::refOf(const void *Record) const {
  uintptr_t Distance =
      reinterpret_cast<uintptr_t>(Record) - reinterpret_cast<uintptr_t>(Base);
  return Distance < Reserved ? Distance : 0;
}

const char *Books::text(Ref At) const {
  return At ? Base + At + sizeof(ledger::Record) : "";
}

Ref Books::intern(const std::string &Text, Kind Is) {
  auto [It, IsNew] = Texts.try_emplace(Text);
  if (IsNew) {
    auto *Record = static_cast<ledger::Record *>(
        allocate(Is, sizeof(ledger::Record) + Text.size() + 1));
    std::memcpy(Record + 1, Text.c_str(), Text.size() + 1);
    commit();
    It->second = refOf(Record);
  }
  return It->second;
}

Ref Books::internModule(const link_map *Module) {
  auto [It, IsNew] = Modules.try_emplace(Module->l_name);
  if (IsNew) {
    char Real[PATH_MAX];
    const char *File = *Module->l_name ? Module->l_name : "/proc/self/exe";
    It->second = intern(realpath(File, Real) ? Real : File);
  }
  return It->second;
}

SiteRecord &Books::addSite(Stack &Where, const Subject &What) {
  SiteRecord Made{
      .Hash = mixText(mixText(static_cast<uint64_t>(What.Is), What.Callee),
                      What.Noun),
      .Callee = intern(What.Callee),
      .Noun = intern(What.Noun),
      .Acquired = refOf(What.Acquired),
      .Released = refOf(What.Released)};
  std::vector<Frame> Frames;
  for (void *Address : Where.frames()) {
    // Code outside a file cannot be named, and moves from run to run.
    if (const link_map *Module = moduleOf(Address)) {
      Frame F{reinterpret_cast<uint64_t>(Address) - Module->l_addr,
              internModule(Module)};
      Made.Hash = mix(mixText(Made.Hash, text(F.Module)), F.Address);
      Frames.push_back(F);
    }
  }
  auto *Record = static_cast<SiteRecord *>(
      allocate(What.Is, sizeof(SiteRecord) + Frames.size() * sizeof(Frame)));
  Made.Head = Record->Head;
  *Record = Made;
  std::ranges::copy(Frames, reinterpret_cast<Frame *>(Record + 1));
  commit();
  return *Record;
}

SiteRecord &Books::site(Stack &Where, const Subject &What) {
  uint64_t Key = mix(Where.hash(), static_cast<uint64_t>(What.Is));
  for (const void *Part : std::initializer_list<const void *>{
           What.Callee, What.Noun, What.Acquired, What.Released})
    Key = mix(Key, Part);
  std::scoped_lock Guard(Lock);
  SiteRecord *&Found = Sites[Key];
  if (!Found)
    Found = &addSite(Where, What);
  return *Found;
}

void Books::problem(const std::string &Text) {
  std::scoped_lock Guard(Lock);
  intern(Text, Kind::Problem);
}

} // namespace cudaleak::runtime
