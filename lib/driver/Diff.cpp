// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Turns what Git says of a change into the files and the build that came
/// before.

#include "driver/Diff.h"
#include "project/commands/Languages.h"
#include "report/Git.h"
#include "clang/Basic/CharInfo.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cudaleak::driver {

/// Whether a file may decide what is compiled, and with which flags.
static bool isBuildFile(StringRef File) {
  static const Regex Name(
      "^(CMakeLists\\.txt|CMake.*Presets\\.json|(GNU)?[Mm]akefile.*|"
      "meson[._].*|(BUILD|WORKSPACE|MODULE)(\\.bazel)?|\\.bazelrc|SCons.*|"
      "configure(\\.ac)?|setup\\.py|xmake\\.lua|compile_commands\\.json)$|"
      "\\.(cmake|mk|mak|bzl|gn|gni|ninja|pro|pri|in)$");
  return Name.match(sys::path::filename(File));
}

static std::string textOf(StringRef File) {
  auto Text = MemoryBuffer::getFile(File);
  return Text ? (*Text)->getBuffer().str() : "";
}

/// The names of macros and files in a build file.
static std::set<std::string> wordsOf(StringRef Text) {
  auto IsPart = [](char C) {
    return clang::isAsciiIdentifierContinue(C) || C == '.' || C == '-';
  };
  std::set<std::string> Words;
  while (!(Text = Text.drop_until(IsPart)).empty()) {
    StringRef Word = Text.take_while(IsPart);
    Text = Text.drop_front(Word.size());
    Word.consume_front("-D");
    Words.emplace(Word);
  }
  return Words;
}

static StringRef stemOf(StringRef File) {
  return sys::path::filename(File).split('.').first;
}

namespace {

/// Makes a request one for the earlier state.
class Rewinder {
public:
  Rewinder(const Outcome &Now, const report::Change &Diff,
           const std::set<std::string> &Indexed, Request &Asked)
      : Now(Now), Diff(Diff), Indexed(Indexed), Files(Asked.Altered),
        Build(Asked.Earlier.emplace()) {
    Asked.ShowsDependents = true;
    Asked.Dependents = Now.Dependents;
  }

  /// Gives the changed files that it cannot answer for.
  std::set<std::string> rewind() {
    for (const auto &[File, Text] : Diff.Before)
      if (!isBuildFile(File) || Now.Read.contains(File))
        Files.Contents[File] = Text;
    rewindBuild();
    removeNewFiles();
    rewindCopies();
    Doubts.insert(Diff.Unknown.begin(), Diff.Unknown.end());
    return std::move(Doubts);
  }

private:
  void rewindBuild() {
    std::set<std::string> OldWords;
    for (const std::string &File :
         concat<const std::string>(Diff.Edited, Diff.Tracked)) {
      if (Now.Models.contains(File))
        Doubts.insert(File);
      if (!isBuildFile(File) || Now.Read.contains(File))
        continue;
      Doubts.insert(File);
      // A project that gets a new build system has the sources that it had.
      if (auto Old = Diff.Before.find(File); Old != Diff.Before.end()) {
        Build.NewWords.merge(wordsOf(textOf(File)));
        OldWords.merge(wordsOf(Old->second));
      }
    }
    std::erase_if(Build.NewWords, [&](const std::string &Word) {
      return OldWords.contains(Word);
    });
    // Their commands are gone with them.
    for (const std::string &File : Diff.Deleted)
      if (isSource(File)) {
        Build.DeletedSources.push_back(File);
        Doubts.insert(File);
      }
  }

  void removeNewFiles() {
    StringSet<> Names;
    for (const std::string &File : Indexed)
      Names.insert(sys::path::filename(File));
    for (const std::string &File : Now.Read) {
      const StringRef Name = sys::path::filename(File);
      if (isSource(File)) {
        // A renamed file is new to the build files, and is no new source.
        if (Diff.adds(File) || (Build.NewWords.contains(Name.str()) &&
                                !Diff.Renamed.contains(File)))
          Files.Contents[File] = "";
      } else if (Diff.Tracked.contains(File) ||
                 (Diff.adds(File) && Names.contains(Name) && !isCopy(File))) {
        // It may be found before another of its name. Any other untracked
        // header stays, as the build may have made it.
        Files.Removed.insert(File);
      }
    }
  }

  bool isCopy(StringRef File) const {
    return any_of(Indexed, [&](StringRef Other) {
      return sys::path::filename(Other) == sys::path::filename(File) &&
             textOf(Other) == textOf(File);
    });
  }

  /// A build may copy a file to another folder, or make another from it.
  void rewindCopies() {
    std::multimap<StringRef, StringRef> Made;
    for (const std::string &File : Now.Read)
      if (!Indexed.contains(File) && !Files.Removed.contains(File))
        Made.emplace(stemOf(File), File);
    for (const std::string &File : Diff.Edited) {
      const auto Old = Diff.Before.find(File);
      for (const auto [Begin, End] = Made.equal_range(stemOf(File));
           StringRef Other : make_second_range(make_range(Begin, End))) {
        if (Old != Diff.Before.end() && textOf(Other) == textOf(File))
          Files.Contents[Other.str()] = Old->second;
        else if (Other != File)
          Doubts.insert(File);
      }
    }
  }

  const Outcome &Now;
  const report::Change &Diff;
  const std::set<std::string> &Indexed;
  Alteration &Files;
  EarlierBuild &Build;
  std::set<std::string> Doubts;
};

} // namespace

Expected<EarlierFindings> findingsAt(StringRef Revision, const Request &Asked,
                                     const Outcome &Now, StringRef Root) {
  Expected<report::Change> Diff =
      report::changeSince(Revision, Root, [&](StringRef File) {
        return !Now.Results.Findings.empty() &&
               (isCode(File) || isBuildFile(File) || File.ends_with(".def") ||
                Now.Read.contains(File.str()));
      });
  if (!Diff)
    return Diff.takeError();
  if (Now.Results.Findings.empty())
    return EarlierFindings();
  Expected<std::set<std::string>> Indexed = report::trackedFiles(Root);
  if (!Indexed)
    return Indexed.takeError();

  Request Before = Asked;
  const std::set<std::string> Doubts =
      Rewinder(Now, *Diff, *Indexed, Before).rewind();
  std::vector<Finding> Findings = Now.Results.Findings;
  if (!Before.Altered.empty() || !Before.Earlier->NewWords.empty()) {
    Expected<Outcome> Then = check(Before);
    if (!Then)
      return Then.takeError();
    Findings = std::move(Then->Results.Findings);
  }
  erase_if(Findings,
           [&](const Finding &Each) { return Diff->adds(Each.Where.File); });
  report::Sources Texts(Before.Altered.Contents);
  return EarlierFindings{report::fingerprints(Findings, Texts, Root),
                         {Doubts.begin(), Doubts.end()}};
}

} // namespace cudaleak::driver
