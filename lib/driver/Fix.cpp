// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Applies the fixes of findings to their files.

#include "driver/Fix.h"
#include "support/Files.h"
#include "support/Paths.h"
#include "support/Workers.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace cudaleak::driver {
namespace {

struct Splice {
  size_t Offset, Length;
  std::string Text;

  auto operator<=>(const Splice &) const = default;

  /// Insertions at one place do not clash: each adds its own statement.
  bool clashesWith(const Splice &Other) const {
    return *this != Other && Offset < Other.Offset + Other.Length &&
           Other.Offset < Offset + Length;
  }
};

class Patch {
public:
  explicit Patch(report::Sources &Files) : Files(Files) {}

  /// False if it clashes with what was added before.
  Expected<bool> add(ArrayRef<Edit> Fix) {
    std::vector<std::pair<std::string, Splice>> Parts;
    for (const Edit &Edit : Fix) {
      std::string File = realPath(Edit.Where.File);
      std::optional<Splice> Part = locate(File, Edit);
      if (!Part)
        return changed(File);
      if (auto Known = Splices.find(File);
          Known != Splices.end() && any_of(Known->second, [&](const Splice &S) {
            return S.clashesWith(*Part);
          }))
        return false;
      Parts.emplace_back(File, *Part);
    }
    for (const auto &[File, Part] : Parts)
      Splices[File].insert(Part);
    return true;
  }

  report::Overlay result() {
    report::Overlay Texts;
    for (const auto &[File, Parts] : Splices) {
      StringRef Old = textOf(File);
      std::string &New = Texts[File];
      size_t Copied = 0;
      for (const auto &[Offset, Length, Text] : Parts) {
        New += Old.slice(Copied, Offset);
        New += Text;
        Copied = Offset + Length;
      }
      New += Old.substr(Copied);
    }
    return Texts;
  }

  Error write(sys::TimePoint<> Analysed) {
    for (const auto &[File, Parts] : Splices)
      if (sys::fs::file_status Status;
          sys::fs::status(File, Status) || isNewer(Status, Analysed))
        return changed(File);
    DeferredInterrupts Deferred;
    for (const auto &[File, Text] : result())
      if (Error Failure = replaceFile(File, Text))
        return Failure;
    return Error::success();
  }

  size_t files() const { return Splices.size(); }

private:
  /// A time in the future comes from a skewed clock, not from an edit.
  static bool isNewer(const sys::fs::file_status &Status,
                      sys::TimePoint<> Than) {
    sys::TimePoint<> Written = Status.getLastModificationTime();
    return Written > Than && Written <= std::chrono::system_clock::now();
  }

  static Error changed(StringRef File) {
    return createStringError(File +
                             ": changed during the run; nothing was fixed");
  }

  StringRef textOf(const std::string &File) {
    // Unlike textFrom, this keeps a byte order mark.
    ArrayRef<StringRef> Lines = Files.lines(File);
    return StringRef(Lines.front().begin(),
                     Lines.back().end() - Lines.front().begin());
  }

  std::optional<Splice> locate(const std::string &File, const Edit &Edit) {
    ArrayRef<StringRef> Lines = Files.lines(File);
    unsigned Line = Edit.Where.Line;
    StringRef Rest = Files.textFrom({File, Line, Edit.Where.Column});
    if (!Line || Line > Lines.size() || Rest.size() < Edit.Length)
      return std::nullopt;
    // The last line may have no end of its own.
    StringRef Model = Lines[Line - 1 - (Line == Lines.size() && Line > 1)];
    return Splice{
        textOf(File).size() - Rest.size(), Edit.Length,
        join(split(Edit.Text, '\n'), Model.ends_with("\r\n") ? "\r\n" : "\n")};
  }

  report::Sources &Files;
  std::map<std::string, std::set<Splice>> Splices;
};

} // namespace

Expected<Fixed> applyFixes(ArrayRef<Finding> Findings,
                           sys::TimePoint<> Analysed, FixCheck Check) {
  Fixed Result;
  report::Sources Files;
  std::vector<const Finding *> Offered, Passed;
  for (Patch All(Files); const Finding &Each : Findings) {
    if (Each.Fix.empty())
      continue;
    Expected<bool> Added = All.add(Each.Fix);
    if (!Added)
      return Added.takeError();
    if (*Added)
      Offered.push_back(&Each);
    else
      ++Result.Deferred;
  }

  auto PatchFor = [&](ArrayRef<const Finding *> Chosen) {
    Patch Together(Files);
    for (const Finding *Each : Chosen)
      cantFail(Together.add(Each->Fix));
    return Together;
  };
  // Most fixes pass, so all are tried at once, and a batch that fails is
  // halved.
  std::vector<ArrayRef<const Finding *>> Batches;
  if (!Offered.empty())
    Batches.emplace_back(Offered);
  while (!Batches.empty()) {
    const ArrayRef<const Finding *> Batch = Batches.back();
    Batches.pop_back();
    std::vector<const Finding *> Trial = Passed;
    append_range(Trial, Batch);
    Expected<std::string> Fault = Check(Trial, PatchFor(Trial).result());
    if (!Fault)
      return Fault.takeError();
    if (Fault->empty())
      Passed = std::move(Trial);
    else if (Batch.size() == 1)
      Result.Refused.emplace_back(Batch.front()->Where, std::move(*Fault));
    else
      append_values(Batches, Batch.drop_front(Batch.size() / 2),
                    Batch.take_front(Batch.size() / 2));
  }

  Patch All = PatchFor(Passed);
  if (Error Failure = All.write(Analysed))
    return Failure;
  Result.Applied = Passed.size();
  Result.Files = All.files();
  return Result;
}

} // namespace cudaleak::driver
