// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads one YAML table into a model, and locates the first mistake in it.
///
/// This walks the YAML parser's nodes. YAML I/O would visit keys in hash order,
/// and the numbering of resources has to follow the file.

#include "model/Model.h"
#include "model/RowParser.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StableHashing.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;

namespace cudaleak::model {

static constexpr StringLiteral FormatVersion = "1";

template <typename T> using Choice = std::pair<StringRef, T>;

static constexpr Choice<Resource::Kind> Kinds[] = {
    {"owned", Resource::Kind::Owned},
    {"counted", Resource::Kind::Counted},
    {"scope", Resource::Kind::Scope},
    {"switch", Resource::Kind::Switch},
};

static constexpr Choice<bool Resource::*> Traits[] = {
    {"memory", &Resource::IsMemory},
    {"freed-by-reset", &Resource::FreedByReset},
    {"library-handle", &Resource::IsLibraryHandle},
    {"optional", &Resource::Optional},
    {"gives-context", &Resource::GivesContext},
    {"selects-device", &Resource::IsDevice},
    {"on-host-memory", &Resource::IsOnHostMemory},
    {"stream-ordered", &Resource::IsStreamOrdered},
    {"records-work", &Resource::RecordsWork},
};

static constexpr Choice<ContextUse> ContextUses[] = {
    {"none", ContextUse::None},
    {"needed", ContextUse::Needed},
    {"made", ContextUse::Made},
};

/// Every method returns false once there is an error, and reading stops there.
class TableReader {
public:
  TableReader(Model &M, MemoryBufferRef Text) : M(M), Text(Text) {
    Sources.setDiagHandler(
        [](const SMDiagnostic &D, void *Self) {
          std::string &First = static_cast<TableReader *>(Self)->FirstError;
          if (First.empty())
            First = (D.getFilename() + ":" + Twine(D.getLineNo()) + ":" +
                     Twine(D.getColumnNo() + 1) + ": " + D.getMessage())
                        .str();
        },
        this);
  }

  Error read() {
    yaml::Stream Stream(Text, Sources);
    yaml::document_iterator Document = Stream.begin();
    bool IsRead = readTable(Document->getRoot());
    if (IsRead && ++Document != Stream.end())
      fail(Document->getRoot(), "a model holds one YAML document");
    return FirstError.empty() ? Error::success()
                              : createStringError(FirstError);
  }

private:
  using Node = yaml::Node;

  struct Entry {
    StringRef Key;
    Node *KeyNode, *Value;
  };

  /// A row, kept until every resource and library of the file is known.
  struct Row {
    StringRef Name, Header, Clauses;
    Node *Where;
  };

  bool fail(const Node *At, const Twine &Message) {
    SMLoc Where = At ? At->getSourceRange().Start : SMLoc();
    if (!Where.isValid())
      Where = SMLoc::getFromPointer(Text.getBufferStart());
    Sources.PrintMessage(Where, SourceMgr::DK_Error, Message);
    return false;
  }

  bool unknownKey(const Entry &E, ArrayRef<StringRef> Known) {
    return fail(E.KeyNode, describeUnknown("key", E.Key, Known));
  }

  bool readText(Node *N, StringRef &Into) {
    auto *Scalar = dyn_cast_if_present<yaml::ScalarNode>(N);
    if (!Scalar)
      return fail(N, "expected a word or a line of text");
    SmallString<64> Storage;
    Into = Scalar->getValue(Storage);
    if (!Storage.empty())
      Into = Into.copy(Unescaped);
    return !Into.empty() || fail(N, "expected a word or a line of text");
  }

  bool readText(Node *N, std::string &Into) {
    StringRef Value;
    if (!readText(N, Value))
      return false;
    Into = Value;
    return true;
  }

  template <typename T, size_t Size>
  bool readChoice(Node *N, StringRef What, const Choice<T> (&Choices)[Size],
                  T &Into) {
    StringRef Word;
    if (!readText(N, Word))
      return false;
    for (const auto &[Name, Value] : Choices) {
      if (Name == Word) {
        Into = Value;
        return true;
      }
    }
    return fail(
        N, describeUnknown(What, Word, to_vector(make_first_range(Choices))));
  }

  /// A key with nothing under it counts as an empty mapping.
  bool forEachEntry(Node *N, function_ref<bool(const Entry &)> Read) {
    if (isa_and_present<yaml::NullNode>(N))
      return FirstError.empty();
    auto *Mapping = dyn_cast_if_present<yaml::MappingNode>(N);
    if (!Mapping)
      return fail(N, "expected entries of the form 'name: value'");
    StringSet<> Seen;
    for (yaml::KeyValueNode &Pair : *Mapping) {
      Entry E{{}, Pair.getKey(), nullptr};
      if (!readText(E.KeyNode, E.Key))
        return false;
      if (!Seen.insert(E.Key).second)
        return fail(E.KeyNode, "'" + E.Key + "' is given twice");
      E.Value = Pair.getValue();
      if (!FirstError.empty() || !Read(E))
        return false;
    }
    return FirstError.empty();
  }

  /// A single word counts as a list of one.
  bool forEachItem(Node *N, function_ref<bool(Node *)> Read) {
    auto *List = dyn_cast_if_present<yaml::SequenceNode>(N);
    if (!List)
      return Read(N);
    for (Node &Item : *List)
      if (!Read(&Item))
        return false;
    return FirstError.empty();
  }

  bool readNames(Node *N, std::vector<std::string> &Into) {
    return forEachItem(
        N, [&](Node *Item) { return readText(Item, Into.emplace_back()); });
  }

  bool readTable(Node *Root) {
    StringRef Version;
    auto ReadSection = [&](const Entry &E) {
      if (E.Key == "version")
        return readText(E.Value, Version) &&
               (Version == FormatVersion ||
                fail(E.Value, "this cudaleak reads models of version " +
                                  FormatVersion + ", not '" + Version + "'"));
      if (E.Key == "libraries")
        return forEachEntry(E.Value,
                            [&](const Entry &L) { return readLibrary(L); });
      if (E.Key == "resources")
        return forEachEntry(E.Value,
                            [&](const Entry &R) { return readResource(R); });
      if (E.Key == "functions")
        return readRows(E.Value, "");
      return unknownKey(E, {"version", "libraries", "resources", "functions"});
    };
    if (!forEachEntry(Root, ReadSection))
      return false;
    if (Version.empty())
      return fail(nullptr,
                  "a model needs the line 'version: " + FormatVersion + "'");
    return all_of(Rows, [&](const Row &R) { return addFunction(R); });
  }

  bool readLibrary(const Entry &Named) {
    Library L{Named.Key.str()};
    auto ReadField = [&](const Entry &E) {
      if (E.Key == "headers")
        return readNames(E.Value, L.Headers);
      if (E.Key == "status")
        return readNames(E.Value, L.StatusTypes);
      if (E.Key == "context")
        return readChoice(E.Value, "context", ContextUses, L.Context);
      return unknownKey(E, {"headers", "status", "context"});
    };
    if (!forEachEntry(Named.Value, ReadField))
      return false;
    for (StringRef Header : L.Headers) {
      if (Header.contains('/'))
        return fail(Named.KeyNode,
                    "give header '" + Header + "' without its folders");
      M.HeaderIndex[Header] = M.Libraries.size();
    }
    for (StringRef Status : L.StatusTypes)
      M.StatusIndex[Status] = M.Libraries.size();
    M.Libraries.push_back(std::move(L));
    return true;
  }

  bool readResource(const Entry &Named) {
    if (Named.Key.find_first_of(" \t,|") != StringRef::npos)
      return fail(Named.KeyNode, "the name of a resource is one word");
    Resource R{Named.Key.str(), Named.Key.str()};
    replace(R.Noun, '-', ' ');
    auto ReadTrait = [&](Node *N) {
      bool Resource::*Trait = nullptr;
      if (!readChoice(N, "trait", Traits, Trait))
        return false;
      R.*Trait = true;
      return true;
    };
    auto ReadField = [&](const Entry &E) {
      if (E.Key == "noun")
        return readText(E.Value, R.Noun);
      if (E.Key == "kind")
        return readChoice(E.Value, "kind", Kinds, R.Lifetime);
      if (E.Key == "release")
        return readText(E.Value, R.Release);
      if (E.Key == "traits")
        return forEachItem(E.Value, ReadTrait);
      if (StringRef Number; E.Key == "empty")
        return readText(E.Value, Number) &&
               (to_integer(Number, R.Null) ||
                fail(E.Value, "expected an integer"));
      return unknownKey(E, {"noun", "kind", "release", "traits", "empty"});
    };
    if (!forEachEntry(Named.Value, ReadField))
      return false;
    if (!M.ResourceIndex.try_emplace(R.Name, M.Resources.size()).second)
      return fail(Named.KeyNode,
                  "resource '" + R.Name + "' is already defined");
    M.Resources.push_back(std::move(R));
    return true;
  }

  bool readRows(Node *N, StringRef Header) {
    return forEachEntry(N, [&](const Entry &E) {
      if (Header.empty() && E.Key.contains('.'))
        return readRows(E.Value, E.Key);
      if (!all_of(E.Key,
                  [](char C) { return isAlnum(C) || C == '_' || C == ':'; }))
        return fail(E.KeyNode, "'" + E.Key +
                                   "' is neither the name of a function, such "
                                   "as 'pool::get', nor of a header");
      if (!isa_and_present<yaml::ScalarNode>(E.Value))
        return fail(E.KeyNode, "expected the actions of '" + E.Key +
                                   "' on one line, such as 'take arg0'");
      Rows.push_back({E.Key.ltrim(':'), Header, {}, E.Value});
      return readText(E.Value, Rows.back().Clauses);
    });
  }

  bool addFunction(const Row &R) {
    Function F{R.Name.str(), R.Header.str()};
    if (const Library *L = M.libraryOfHeader(R.Header))
      F.Context = L->Context;
    if (Error E = parseRow(R.Clauses, M, F))
      return fail(R.Where, toString(std::move(E)));
    // By default a fix-it calls the first function that releases a resource.
    for (const Clause &E : F.Clauses)
      if (is_contained({Action::Release, Action::Undo, Action::Switch}, E.Does))
        if (std::string &Usual = M.Resources[E.Resources.front()].Release;
            Usual.empty())
          Usual = F.Name;

    auto [It, IsNew] = M.FunctionIndex.try_emplace(F.Name, M.Functions.size());
    if (IsNew)
      M.Functions.push_back(std::move(F));
    else
      M.Functions[It->second] = std::move(F);
    return true;
  }

  Model &M;
  MemoryBufferRef Text;
  SourceMgr Sources;
  BumpPtrAllocator Unescaped;
  std::vector<Row> Rows;
  std::string FirstError;
};

Error Model::add(MemoryBufferRef Text) {
  Fingerprint = stable_hash_combine(Fingerprint, xxh3_64bits(Text.getBuffer()));
  // LLVM's scanner rejects a comment that is not UTF-8. Names are ASCII, so
  // replacing the offending bytes loses nothing but accents in a noun.
  std::string Repaired;
  if (!json::isUTF8(Text.getBuffer())) {
    Repaired = json::fixUTF8(Text.getBuffer());
    Text = {Repaired, Text.getBufferIdentifier()};
  }
  return TableReader(*this, Text).read();
}

} // namespace cudaleak::model
