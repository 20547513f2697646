// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the units whose findings are complete, and the lines that they hold.

#include "driver/Coverage.h"
#include "ir/Symbols.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudaleak::driver {

/// The units with errors, those that call what a file with errors or outside
/// the build seems to define, and all that depend on any of these.
static BitVector findIncomplete(Session &Run, const Inputs &Given,
                                const UnitSet &Units, const LinkTable &Table) {
  const size_t Count = Table.members().size();
  std::vector<size_t> Work;
  std::vector<CompileCommand> Unseen;
  for (const size_t Index : seq(Count))
    if (const Lowered *Unit = Units.lowered(Index);
        Unit && !Unit->Failure.empty()) {
      Work.push_back(Index);
      Unseen.push_back(Units.command(Index));
    }
  const size_t Broken = Unseen.size();
  for (const std::string &File : Given.Unlisted)
    Unseen.emplace_back("/", File, std::vector<std::string>(), "");
  TextIndex Text(Run, Unseen);
  DenseSet<Hash> Defined, Used;
  for (const size_t Index : seq(Unseen.size())) {
    Defined.insert_range(Text.outlineOf(Index).Defines);
    if (Index < Broken)
      Used.insert_range(Text.outlineOf(Index).Uses);
  }

  std::vector<std::vector<size_t>> Users(Count);
  for (const size_t Index : seq(Count)) {
    const Lowered *Unit = Units.lowered(Index);
    for (const Need &Each : Unit ? ArrayRef(Unit->Needed) : ArrayRef<Need>()) {
      if (const std::optional<size_t> Definer =
              Table.definer(Index, Each.Symbol))
        Users[*Definer].push_back(Index);
      else if ((Each.IsShared ? Used : Defined).contains(hashBytes(Each.Name)))
        Work.push_back(Index);
    }
    for (const size_t Other : Table.program(Index))
      Users[Other].push_back(Index);
  }
  BitVector Result(Count);
  while (!Work.empty()) {
    const size_t Index = Work.back();
    Work.pop_back();
    if (!Result[Index])
      append_range(Work, Users[Index]);
    Result.set(Index);
  }
  return Result;
}

void CoverageFinder::add(const Inputs &Given, const UnitSet &Units,
                         const LinkTable &Table,
                         const std::map<size_t, std::set<StringRef>> &Checks) {
  const BitVector Incomplete = findIncomplete(Run, Given, Units, Table);
  for (const auto &[Index, Names] : Checks) {
    const Lowered &Result = *Units.lowered(Units.holder(Index));
    const auto Unit = Result.load(Run.Store);
    if (!Unit || Incomplete[Units.holder(Index)])
      continue;
    Complete.insert(Index);
    for (const std::string &File : Result.Read) {
      auto [It, IsNew] = Found.Files.try_emplace(File);
      std::set<std::string> &Common = It->second.Checks;
      if (IsNew)
        Common = {Names.begin(), Names.end()};
      std::erase_if(Common,
                    [&](StringRef Name) { return !Names.contains(Name); });
    }
    ir::forEachLine(*Unit, [&](const std::string &File, unsigned Line) {
      if (auto Known = Found.Files.find(File); Known != Found.Files.end())
        Known->second.Lines.insert(Line);
    });
  }
}

report::Coverage CoverageFinder::finish(const Inputs &Given,
                                        ArrayRef<report::Skipped> Gaps) {
  // Any file that includes a header may be the one to bring out a finding
  // there.
  std::vector<CompileCommand> Others;
  for (auto [Index, Command] : enumerate(Given.Commands))
    if (!Complete.contains(Index))
      Others.push_back(Command);
  for (const std::string &File : Given.Unlisted)
    Others.push_back(Given.borrow(File, Given.Listed));
  for (const StringSet<> Headers =
           TextIndex(Run, Others).includedBy(BitVector(Others.size(), true));
       StringRef Header : Headers.keys())
    Found.Files.erase(Header.str());
  for (const report::Skipped &Gap : Gaps)
    Found.Files.erase(Gap.Where.File);
  return std::move(Found);
}

} // namespace cudaleak::driver
