// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Loads the built-in and the users' tables, and answers look-ups.

#include "model/Model.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace cudaleak::model {
namespace {

struct Table {
  StringLiteral Name;
  bool IsOptIn;
  StringLiteral Text;
};

constexpr Table Tables[] = {
#include "Tables.inc"
};

} // namespace

Error Model::addBuiltIn(StringRef Name, StringRef Text) {
  const size_t First = Libraries.size();
  Error Failure = add({Text, Name});
  for (Library &Added : drop_begin(Libraries, First))
    Added.IsBuiltIn = true;
  return Failure;
}

Error Model::addExtra(StringRef Name) {
  SmallVector<StringRef> OptIn;
  for (const Table &T : Tables) {
    if (!T.IsOptIn)
      continue;
    if (T.Name == Name)
      return addBuiltIn(T.Name, T.Text);
    OptIn.push_back(T.Name);
  }
  auto File = MemoryBuffer::getFile(Name);
  if (!File)
    return createStringError(
        "cannot read model '" + Name + "': " + File.getError().message() +
        " (the built-in models are " + join(OptIn, ", ") + ")");
  return add(**File);
}

template <typename T>
static const T *lookUp(const StringMap<unsigned> &Index,
                       const std::vector<T> &Items, StringRef Name) {
  auto It = Index.find(Name);
  return It == Index.end() ? nullptr : &Items[It->second];
}

StringRef documentedName(StringRef Symbol) {
  if (!Symbol.consume_back("_ptsz"))
    Symbol.consume_back("_ptds");
  StringRef Stem = Symbol.rtrim("0123456789");
  return Stem.size() < Symbol.size() && Stem.consume_back("_v") ? Stem : Symbol;
}

Expected<Model> Model::load(ArrayRef<std::string> Extra) {
  Model M;
  for (const Table &T : Tables)
    if (!T.IsOptIn)
      if (Error E = M.addBuiltIn(T.Name, T.Text))
        return std::move(E);
  StringSet<> Seen;
  for (const std::string &Name : Extra)
    if (Seen.insert(Name).second)
      if (Error E = M.addExtra(Name))
        return std::move(E);
  return M;
}

const Function *Model::function(StringRef Name) const {
  if (const Function *Exact = lookUp(FunctionIndex, Functions, Name))
    return Exact;
  StringRef Documented = documentedName(Name);
  if (Documented.size() == Name.size())
    return nullptr;
  return lookUp(FunctionIndex, Functions, Documented);
}

std::optional<ResourceId> Model::resourceNamed(StringRef Name) const {
  auto It = ResourceIndex.find(Name);
  if (It == ResourceIndex.end())
    return std::nullopt;
  return It->second;
}

const Library *Model::libraryOfHeader(StringRef FileName) const {
  return lookUp(HeaderIndex, Libraries, FileName);
}

const Library *Model::libraryOfStatus(StringRef TypeName) const {
  return lookUp(StatusIndex, Libraries, TypeName);
}

} // namespace cudaleak::model
