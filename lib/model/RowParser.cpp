// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Parses a row's clauses and checks that each makes sense.

#include "model/RowParser.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace cudaleak::model {
namespace {

using Form = Operand::Form;
using Kind = Resource::Kind;

template <typename... Enums> constexpr unsigned setOf(Enums... Members) {
  return (0U | ... | (1U << static_cast<unsigned>(Members)));
}

/// What may follow the first word of a clause.
struct Verb {
  StringLiteral Word;
  Action Does;
  unsigned Kinds, Forms;
  StringLiteral Example;
};

constexpr unsigned Handles = setOf(Kind::Owned, Kind::Counted);
constexpr unsigned Inputs = setOf(Form::Value, Form::Address, Form::Array);
constexpr unsigned Outputs = setOf(Form::Result, Form::Address);
constexpr unsigned Nothing = setOf(Form::None);

constexpr Verb Verbs[] = {
    {"acquire", Action::Acquire, Handles, Inputs | Outputs,
     "acquire HANDLE-RESOURCE *arg0"},
    {"release", Action::Release, Handles, Inputs,
     "release HANDLE-RESOURCE arg0"},
    {"activate", Action::Activate, setOf(Kind::Scope), Inputs | Nothing,
     "activate SCOPE-RESOURCE"},
    {"undo", Action::Undo, setOf(Kind::Scope), Inputs | Nothing,
     "undo SCOPE-RESOURCE"},
    {"save", Action::Save, setOf(Kind::Switch), Outputs,
     "save SWITCH-RESOURCE *arg0"},
    {"switch", Action::Switch, setOf(Kind::Switch),
     setOf(Form::Value, Form::Address), "switch SWITCH-RESOURCE arg0"},
    {"reset", Action::Reset, 0, Nothing, "reset"},
    {"take", Action::Take, 0, Inputs, "take arg0"},
    {"borrow", Action::Borrow, 0, Nothing, "borrow"},
    {"measure", Action::Measure, 0, Outputs, "measure *arg0"},
    {"wait", Action::Wait, 0, setOf(Form::None, Form::Value), "wait arg0"},
    {"view", Action::View, 0, setOf(Form::Address), "view *arg0 of arg1"},
    {"returns", Action::Returns, 0, setOf(Form::Value), "returns arg0"},
    {"keeps", Action::Keeps, 0, setOf(Form::Value, Form::Address),
     "keeps arg0"},
};

constexpr std::pair<StringLiteral, ContextUse> ContextWords[] = {
    {"no-context", ContextUse::None},
    {"needs-context", ContextUse::Needed},
    {"makes-context", ContextUse::Made},
};

constexpr StringLiteral SetupWord = "setup";
constexpr StringLiteral IfNullWord = "needs-context-if-null";

/// The least that the C++ standard asks a compiler to allow.
constexpr unsigned MaxArguments = 256;

} // namespace

std::string describeUnknown(StringRef What, StringRef Word,
                            ArrayRef<StringRef> Known) {
  constexpr unsigned MaxDistance = 2;
  constexpr size_t MaxListed = 16;
  std::string Text = ("unknown " + What + " '" + Word + "'").str();
  auto Distance = [&](StringRef Other) {
    return Word.edit_distance(Other, true, MaxDistance);
  };
  const auto *Nearest = min_element(Known, [&](StringRef A, StringRef B) {
    return Distance(A) < Distance(B);
  });
  if (Nearest != Known.end() && Distance(*Nearest) <= MaxDistance)
    return Text + "; did you mean '" + Nearest->str() + "'?";
  if (Known.size() <= MaxListed)
    return Text + "; expected one of " + join(Known, ", ");
  return Text;
}

static bool consumeArgument(StringRef &Text, unsigned &Position) {
  return Text.consume_front("arg") && !Text.consumeInteger(10, Position) &&
         Position < MaxArguments;
}

static bool parseFields(StringRef Text, std::vector<std::string> &Fields) {
  for (StringRef Field : split(Text, '.')) {
    if (Field.empty() ||
        !all_of(Field, [](char C) { return isAlnum(C) || C == '_'; }))
      return false;
    Fields.push_back(Field.str());
  }
  return true;
}

static bool parseOperand(StringRef Text, Operand &Into) {
  if (Text == "result") {
    Into.Where = Form::Result;
    return true;
  }
  if (Text == "this") {
    Into = {Form::Value, Operand::This};
    return true;
  }
  Into.Where = Text.consume_front("*") ? Form::Address : Form::Value;
  if (!consumeArgument(Text, Into.Arg))
    return false;
  if (Text.empty() || Into.Where == Form::Address)
    return Text.empty();
  if (Text.consume_front("[")) {
    Into.Where = Form::Array;
    return consumeArgument(Text, Into.CountArg) && Text == "]";
  }
  if (Text.consume_front("->")) {
    Into.Where = Form::Address;
    return parseFields(Text, Into.Fields);
  }
  return Text.consume_front(".") && parseFields(Text, Into.Fields);
}

static Error badOperand(StringRef Text) {
  return createStringError("'" + Text +
                           "' is no operand; write result, this, arg0, *arg0, "
                           "arg0->field or arg1[arg0]");
}

static Error misuse(const Verb &V, const Twine &Cause) {
  return createStringError("'" + V.Word + "' " + Cause + "; write it like '" +
                           V.Example + "'");
}

static Error parseResources(StringRef Names, const Verb &V, const Model &M,
                            Clause &Into) {
  for (StringRef Name : split(Names, '|')) {
    std::optional<ResourceId> Id = M.resourceNamed(Name);
    if (!Id) {
      SmallVector<StringRef> Known;
      for (const Resource &R : M.resources())
        Known.push_back(R.Name);
      return createStringError(describeUnknown("resource", Name, Known));
    }
    if (!(V.Kinds & setOf(M.resources()[*Id].Lifetime)))
      return misuse(V, "does not apply to the kind of '" + Name + "'");
    Into.Resources.push_back(*Id);
  }
  if (Into.Resources.size() > 1 && V.Does != Action::Release &&
      V.Does != Action::Undo)
    return misuse(V, "takes one resource");
  return Error::success();
}

/// Takes `if arg0 == 1` or `unless arg1->flags & 4` off the end of a clause.
static Error parseCondition(const Verb &V, ArrayRef<StringRef> &Words,
                            Clause &Into) {
  const auto *Start =
      find_if(drop_begin(Words, V.Kinds && !Words.empty() ? 1 : 0),
              [](StringRef Word) { return Word == "if" || Word == "unless"; });
  const ArrayRef<StringRef> Test(Start, Words.end());
  if (Test.empty())
    return Error::success();
  Words = Words.drop_back(Test.size());
  if (V.Does == Action::Switch || V.Does == Action::Save)
    return misuse(V, "takes no condition");
  Condition &When = Into.When.emplace();
  When.IsNegated = Test[0] == "unless";
  When.IsMask = Test.size() > 2 && Test[2] == "&";
  if (Test.size() != 4 || !parseOperand(Test[1], When.On) ||
      (When.On.Where != Form::Address &&
       (When.On.Where != Form::Value || !When.On.Fields.empty())) ||
      (!When.IsMask && Test[2] != "==") || Test[3].getAsInteger(0, When.Number))
    return createStringError("write a condition like 'if arg0 == 1' or "
                             "'unless arg1->flags & 4'");
  return Error::success();
}

static Error parseEffect(const Verb &V, ArrayRef<StringRef> Words,
                         const Model &M, Clause &Into) {
  Into.Does = V.Does;
  if (Error E = parseCondition(V, Words, Into))
    return E;
  if (V.Kinds) {
    if (Words.empty())
      return misuse(V, "needs a resource");
    if (Error E = parseResources(Words.consume_front(), V, M, Into))
      return E;
  }
  if (Words.empty())
    return V.Forms & Nothing ? Error::success() : misuse(V, "needs an operand");

  StringRef Text = Words.consume_front();
  if (!parseOperand(Text, Into.On))
    return badOperand(Text);
  if (!(V.Forms & setOf(Into.On.Where)) ||
      (Into.On.Where == Form::Value && !Into.On.Fields.empty()))
    return misuse(V, "cannot act on '" + Text + "'");

  if (V.Does == Action::View) {
    StringRef Viewed = Words.size() == 2 && Words[0] == "of" ? Words[1] : "";
    return consumeArgument(Viewed, Into.Viewed) && Viewed.empty()
               ? Error::success()
               : misuse(V, "needs the argument that is viewed");
  }
  if (Words.empty())
    return Error::success();
  if (V.Kinds != Handles || Words.front() != "bytes")
    return createStringError("expected ',' before '" + Words.front() + "'");
  if (Words.size() == 1)
    return createStringError("'bytes' needs an operand");
  for (StringRef Factor : Words.drop_front())
    if (!parseOperand(Factor, Into.Bytes.emplace_back()))
      return badOperand(Factor);
  return Error::success();
}

/// Applies a clause of one word that describes the function as a whole.
static bool parseTrait(StringRef Word, Function &Into) {
  for (auto [Name, Use] : ContextWords) {
    if (Word == Name) {
      Into.Context = Use;
      return true;
    }
  }
  Into.IsSetup |= Word == SetupWord;
  return Word == SetupWord;
}

static Error parseClause(StringRef Clause, const Model &M, Function &Into) {
  SmallVector<StringRef, 8> Words;
  SplitString(Clause, Words);
  if (Words.empty())
    return createStringError("expected an action, such as 'borrow'");
  for (const Verb &V : Verbs)
    if (V.Word == Words.front())
      return parseEffect(V, ArrayRef(Words).drop_front(), M,
                         Into.Clauses.emplace_back());
  if (Words.front() == IfNullWord) {
    if (Words.size() != 2 ||
        !consumeArgument(Words[1], Into.NeedsContextIfNull.emplace()) ||
        !Words[1].empty())
      return createStringError("write it like '" + IfNullWord + " arg0'");
    return Error::success();
  }
  if (parseTrait(Words.front(), Into))
    return Words.size() == 1
               ? Error::success()
               : createStringError("expected ',' before '" + Words[1] + "'");

  SmallVector<StringRef> Known;
  for (const Verb &V : Verbs)
    Known.push_back(V.Word);
  append_range(Known, make_first_range(ContextWords));
  Known.append({IfNullWord, SetupWord});
  return createStringError(describeUnknown("action", Words.front(), Known));
}

Error parseRow(StringRef Row, const Model &M, Function &Into) {
  for (StringRef Clause : split(Row, ','))
    if (Error E = parseClause(Clause, M, Into))
      return E;
  return Error::success();
}

} // namespace cudaleak::model
