// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds and lowers the files that the wanted ones depend on.

#include "project/Program.h"
#include "project/Inputs.h"
#include "project/Outline.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace cudaleak::project {

Program::Program(Session &Run, const model::Model &Model,
                 ArrayRef<CompileCommand> All)
    : Run(Run), Model(Model) {
  for (const CompileCommand &Command : All)
    add(Command);
}

size_t Program::add(const CompileCommand &Command) {
  Files.push_back({&Command, targetOf(Command)});
  return Files.size() - 1;
}

Error Program::lower(ArrayRef<size_t> Indices) {
  std::vector<CompileCommand> Batch;
  for (size_t Index : Indices)
    Batch.push_back(*Files[Index].Command);
  Expected<std::vector<Lowered>> Results = lowerAll(Run, Model, Batch);
  if (!Results)
    return Results.takeError();
  for (auto [Index, Result] : zip_equal(Indices, *Results))
    Files[Index].Result = std::move(Result);
  return Error::success();
}

LinkTable Program::link() const {
  std::vector<Member> Members;
  for (const auto &[Command, Target, Result, LooksLikeMain] : Files) {
    Member &Added = Members.emplace_back(Command->Filename, Target);
    if (Result && Result->Unit)
      Added = {Added.File,   Target,          Result->Source,
               Result->Unit, Result->Defined, Result->Shared};
    else if (LooksLikeMain)
      Added.Defined = {hashBytes("main")};
  }
  return LinkTable(std::move(Members));
}

void Program::readOutlines() {
  for (auto [Index, Each] : enumerate(Files)) {
    if (Each.Result)
      continue;
    const auto &Status = Run.Files.status(Each.Command->Filename);
    if (!Status || !Status->isRegularFile())
      continue;
    auto Text = Run.Files.disk().getBufferForFile(Each.Command->Filename);
    if (!Text)
      continue;
    const Hash Key = hashBytes((*Text)->getBuffer());
    std::optional<Outline> Stored = Run.Store.load<Outline>(Key);
    if (!Stored)
      Run.Store.store(Key, Stored.emplace(outline((*Text)->getBuffer())));
    const Outline &Names = *Stored;
    Each.LooksLikeMain = binary_search(Names.Defines, hashBytes("main"));
    for (Hash Name : Names.Defines)
      Definers[Name].push_back(Index);
    for (Hash Name : Names.Mentions)
      Mentioners[Name].push_back(Index);
  }
}

void Program::findProviders(size_t From, const LinkTable &Table, bool IsWanted,
                            DenseSet<size_t> &Found) const {
  // Its callers decide whether a failure ends the process.
  if (IsWanted)
    for (size_t Other : Table.program(From))
      if (!Files[Other].Result)
        Found.insert(Other);
  for (const Need &Each : Files[From].Result->Needed) {
    // Who else uses a field matters only where that field is judged.
    if (Each.IsShared && !IsWanted)
      continue;
    const auto &ByName = Each.IsShared ? Mentioners : Definers;
    auto Named = ByName.find(Each.Name);
    if (Named == ByName.end())
      continue;
    for (size_t Other : Named->second)
      if (!Files[Other].Result && (Each.IsShared ? Table.mayLink(From, Other)
                                                 : Table.mayCall(From, Other)))
        Found.insert(Other);
  }
}

Error Program::lowerCallees() {
  std::vector<size_t> Newest;
  copy_if(seq(Files.size()), std::back_inserter(Newest),
          [&](size_t Index) { return Files[Index].Result.has_value(); });
  if (Newest.size() == Files.size() || all_of(Newest, [&](size_t Index) {
        return Files[Index].Result->Needed.empty() &&
               Files[Index].Target.empty();
      }))
    return Error::success();

  readOutlines();
  for (bool AreWanted = true; !Newest.empty(); AreWanted = false) {
    LinkTable Table = link();
    DenseSet<size_t> Found;
    for (size_t Index : Newest)
      findProviders(Index, Table, AreWanted, Found);
    Newest.assign(Found.begin(), Found.end());
    sort(Newest);
    if (Error Failure = lower(Newest))
      return Failure;
  }
  return Error::success();
}

} // namespace cudaleak::project
