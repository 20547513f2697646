// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Parses ledgers. A faulty program may have written over its own, so nothing
/// in one is trusted.

#include "runtime/launcher/Ledgers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace ledger = cudaleak::runtime::ledger;

namespace cudaleak::launcher {
namespace {

/// Room for the longest path, and for more frames than are ever captured.
constexpr size_t MaxRecordSize = 8192;

class Parser {
public:
  explicit Parser(Ledger &Into) : Into(Into) {}
  bool add(ledger::Ref At, Kind Is, StringRef Bytes);

private:
  bool resolve(ledger::Ref At, std::string &Text) const;
  bool resolve(ledger::Ref At, std::shared_ptr<const Tally> &Earlier) const;

  Ledger &Into;
  std::map<ledger::Ref, std::string> Texts;
};

} // namespace

template <typename T> static bool consume(StringRef &Bytes, T &Value) {
  if (Bytes.size() < sizeof Value)
    return false;
  std::memcpy(&Value, Bytes.bytes_begin(), sizeof Value);
  Bytes = Bytes.drop_front(sizeof Value);
  return true;
}

bool Parser::resolve(ledger::Ref At, std::string &Text) const {
  auto It = Texts.find(At);
  if (It == Texts.end())
    return false;
  Text = It->second;
  return true;
}

bool Parser::resolve(ledger::Ref At,
                     std::shared_ptr<const Tally> &Earlier) const {
  auto It = Into.Sites.find(At);
  if (It == Into.Sites.end())
    return At == 0;
  Earlier = It->second;
  return !Earlier->Acquired && !Earlier->Released;
}

bool Parser::add(ledger::Ref At, Kind Is, StringRef Bytes) {
  if (Is == Kind::Text || Is == Kind::Problem) {
    Texts[At] = Bytes.drop_front(sizeof(ledger::Record)).split('\0').first;
    if (Is == Kind::Problem)
      Into.Problems.push_back(Texts[At]);
    return true;
  }
  ledger::SiteRecord Raw;
  if (Is > Kind::Exit || !consume(Bytes, Raw))
    return false;
  Tally Read{
      Is,        Raw.Hash,       Raw.Total,        Raw.Live,      Raw.Bytes,
      Raw.Swept, Raw.SweptBytes, Raw.ReleaseDepth, Raw.SweepDepth};
  if (!resolve(Raw.Callee, Read.Callee) || !resolve(Raw.Noun, Read.Noun) ||
      !resolve(Raw.Acquired, Read.Acquired) ||
      !resolve(Raw.Released, Read.Released))
    return false;
  for (ledger::Frame Each; consume(Bytes, Each);)
    if (!resolve(Each.Module,
                 Read.Frames.emplace_back("", Each.Address).Module))
      return false;
  Into.Sites[At] = std::make_shared<Tally>(std::move(Read));
  return true;
}

const Tally *Ledger::failed() const {
  auto It = Sites.find(Head.Failed);
  return It == Sites.end() ? nullptr : It->second.get();
}

const Tally *Ledger::exit() const {
  for (const auto &Each : make_second_range(Sites))
    if (Each->Is == Kind::Exit)
      return Each.get();
  return nullptr;
}

Expected<Ledger> parseLedger(StringRef Bytes) {
  Ledger Read;
  StringRef Rest = Bytes;
  if (!consume(Rest, Read.Head) || Read.Head.Magic != ledger::Magic)
    return createStringError("not a ledger");
  if (Read.Head.Version != ledger::Version)
    return createStringError("this cudaleak reads ledgers of version " +
                             Twine(ledger::Version) + ", not " +
                             Twine(Read.Head.Version));
  if (Read.Head.Size > Bytes.size())
    return createStringError("the ledger is cut short");
  Parser Records(Read);
  Bytes = Bytes.take_front(Read.Head.Size);
  for (size_t At = sizeof Read.Head; At < Bytes.size();) {
    ledger::Record Next;
    Rest = Bytes.drop_front(At);
    if (!consume(Rest, Next) || Next.Size < sizeof Next ||
        Next.Size > std::min(MaxRecordSize, Bytes.size() - At) ||
        !Records.add(At, Next.Is, Bytes.substr(At, Next.Size)))
      return createStringError("the ledger is damaged at byte " + Twine(At));
    At += Next.Size;
  }
  if (Read.Head.IsTruncated)
    Read.Problems.emplace_back("its ledger could not grow; is the disk full?");
  return Read;
}

Expected<std::vector<Ledger>> readLedgers(StringRef Path) {
  std::vector<std::string> Files;
  if (sys::fs::is_directory(Path)) {
    std::error_code Code;
    for (sys::fs::directory_iterator It(Path, Code), End; It != End && !Code;
         It.increment(Code))
      if (sys::path::extension(It->path()) == ledger::Extension)
        Files.push_back(It->path());
    if (Code)
      return createFileError(Path, Code);
    sort(Files);
  } else {
    Files.push_back(Path.str());
  }

  std::vector<Ledger> All;
  for (const std::string &File : Files) {
    auto Buffer = MemoryBuffer::getFile(File, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false,
                                        /*IsVolatile=*/true);
    if (!Buffer)
      return createFileError(File, Buffer.getError());
    if (Error E =
            parseLedger((*Buffer)->getBuffer()).moveInto(All.emplace_back()))
      return createFileError(File, std::move(E));
  }
  return All;
}

std::vector<Tally> mergeSites(ArrayRef<Ledger> Ledgers) {
  std::vector<Tally> Merged;
  std::map<uint64_t, size_t> Index;
  for (const Ledger &L : Ledgers) {
    for (const auto &Each : make_second_range(L.Sites)) {
      auto [It, IsNew] = Index.try_emplace(Each->Hash, Merged.size());
      if (IsNew) {
        Merged.push_back(*Each);
        continue;
      }
      Tally &Sum = Merged[It->second];
      // Each process counts its own calls towards the one that is to fail.
      Sum.Total = std::max(Sum.Total, Each->Total);
      Sum.Live += Each->Live;
      Sum.Bytes += Each->Bytes;
      Sum.Swept += Each->Swept;
      Sum.SweptBytes += Each->SweptBytes;
      Sum.ReleaseDepth = std::max(Sum.ReleaseDepth, Each->ReleaseDepth);
      Sum.SweepDepth = std::max(Sum.SweepDepth, Each->SweepDepth);
    }
  }
  return Merged;
}

} // namespace cudaleak::launcher
