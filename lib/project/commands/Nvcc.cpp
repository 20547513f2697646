// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Reads nvcc's command line.

#include "project/commands/Nvcc.h"
#include "support/Paths.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cudaleak::project {
namespace {

enum class Kind {
  Flag,
  Value,
  List,
  HostOptions,
  OptionsFile,
  Relocatable,
  DefaultStream,
  HostCompiler,
  Architecture,
};

struct Option {
  StringLiteral Long, Short;
  Kind Takes;
  StringLiteral HostFlag = "";
};

constexpr Option Options[] = {
#include "project/commands/NvccOptions.inc"
};

/// More than this means that option files include one another.
constexpr unsigned MaxOptionFiles = 64;

/// An option, and its value if that is in the same argument.
struct Spelled {
  const Option *Which = nullptr;
  std::optional<StringRef> Value;
};

const Option *lookUp(StringRef Name) {
  bool IsLong = Name.consume_front("--");
  if (!IsLong && !Name.consume_front("-"))
    return nullptr;
  const Option *Found = find_if(Options, [&](const Option &Candidate) {
    return Name == (IsLong ? Candidate.Long : Candidate.Short);
  });
  return Found == std::end(Options) ? nullptr : Found;
}

Spelled recognise(StringRef Arg) {
  auto [Name, Value] = Arg.split('=');
  if (const Option *Found = lookUp(Name))
    return {Found, Name == Arg ? std::nullopt : std::optional(Value)};
  // A one-letter option may run into its value, but -march is not -m.
  if (Arg.size() > 2 && (StringRef("DUILlO").contains(Arg[1]) ||
                         (StringRef("mt").contains(Arg[1]) && isDigit(Arg[2]))))
    return {lookUp(Arg.take_front(2)), Arg.drop_front(2)};
  return {};
}

/// Splits at commas, other than those escaped, quoted or in parentheses.
std::vector<std::string> splitList(StringRef List) {
  std::vector<std::string> Items(1);
  bool Quoted = false;
  int Depth = 0;
  for (size_t I = 0; I < List.size(); ++I) {
    char C = List[I];
    if (C == '\\' && I + 1 < List.size() &&
        StringRef(",\"\\").contains(List[I + 1])) {
      Items.back() += List[++I];
    } else if (C == ',' && !Quoted && Depth <= 0) {
      Items.emplace_back();
    } else {
      Quoted ^= C == '"';
      Depth += Quoted ? 0 : (C == '(') - (C == ')');
      Items.back() += C;
    }
  }
  erase(Items, "");
  return Items;
}

class Reader : public NvccCommand {
public:
  explicit Reader(StringRef Directory) : Directory(Directory) {}

  Error read(ArrayRef<std::string> Args) {
    while (!Args.empty()) {
      StringRef Arg = Args.consume_front();
      auto [Which, Value] = recognise(Arg);
      if (!Which) {
        Host.emplace_back(Arg);
        continue;
      }
      if (Which->Takes != Kind::Flag && !Value) {
        // GCC has these too, without a value.
        if ((Arg == "-Werror" || Arg == "-O") &&
            (Args.empty() || Args.front().starts_with("-")))
          continue;
        if (Args.empty())
          return createStringError("option '" + Arg + "' needs a value");
        Value = Args.consume_front();
      }
      if (Error Failure = apply(*Which, Value.value_or("")))
        return Failure;
    }
    return Error::success();
  }

private:
  Error apply(const Option &Which, StringRef Value) {
    switch (Which.Takes) {
    case Kind::Flag:
    case Kind::Value:
      if (!Which.HostFlag.empty())
        Host.push_back((Which.HostFlag + Value).str());
      break;
    case Kind::List:
      for (const std::string &Item : splitList(Value))
        append_values(Host, Which.HostFlag.str(), Item);
      break;
    case Kind::HostOptions:
      // nvcc hands these to a shell, which splits them again.
      for (const std::string &Item : splitList(Value))
        append_range(Host, splitWords(Item));
      break;
    case Kind::OptionsFile:
      for (const std::string &File : splitList(Value))
        if (Error Failure = readFile(File))
          return Failure;
      break;
    case Kind::Relocatable:
      if (Value == "true")
        Host.emplace_back("-D__CUDACC_RDC__");
      break;
    case Kind::HostCompiler:
      HostCompiler = Value;
      break;
    case Kind::Architecture:
      addArchitecture(Value);
      break;
    case Kind::DefaultStream:
      if (Value == "per-thread")
        Host.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
      break;
    }
    return Error::success();
  }

  /// Takes `sm_90a`, `compute_80` or `arch=compute_80,code=sm_86`.
  void addArchitecture(StringRef Value) {
    if (const size_t Start = Value.find("arch="); Start != StringRef::npos)
      Value = Value.drop_front(Start);
    unsigned Number;
    if (Value = Value.split('_').second; !Value.consumeInteger(10, Number))
      Architectures.insert(Number * 10);
  }

  Error readFile(const std::string &File) {
    if (++FilesRead > MaxOptionFiles)
      return createStringError("option file '" + File + "' includes itself");
    auto Args = expandResponseFiles({"@" + File}, Directory);
    return Args ? read(*Args) : Args.takeError();
  }

  StringRef Directory;
  unsigned FilesRead = 0;
};

} // namespace

Expected<NvccCommand> readNvcc(ArrayRef<std::string> Args,
                               StringRef Directory) {
  Reader Command(Directory);
  if (Error Failure = Command.read(Args))
    return Failure;
  return NvccCommand(std::move(Command));
}

/// LLVM's tokeniser follows GCC's option files, where a backslash escapes in
/// quotes of either kind.
std::vector<std::string> splitWords(StringRef Line) {
  std::vector<std::string> Words;
  bool InWord = false;
  char Quote = 0;
  for (size_t I = 0; I < Line.size(); ++I) {
    if (!Quote && isSpace(Line[I])) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Words.emplace_back();
    const bool Escapes =
        Line[I] == '\\' && I + 1 < Line.size() &&
        (!Quote || (Quote == '"' && StringRef("\"\\$`").contains(Line[I + 1])));
    if (Escapes)
      Words.back() += Line[++I];
    else if (Quote ? Line[I] == Quote : Line[I] == '"' || Line[I] == '\'')
      Quote = Quote ? 0 : Line[I];
    else
      Words.back() += Line[I];
  }
  return Words;
}

Expected<std::vector<std::string>>
expandResponseFiles(ArrayRef<std::string> Args, StringRef Directory) {
  SmallVector<const char *> Expanded;
  for (const std::string &Arg : Args) {
    // LLVM would leave the argument in place, to be taken for an input.
    if (Arg.starts_with("@")) {
      std::string File = absolutePath(Arg.substr(1), Directory);
      if (!sys::fs::is_regular_file(File))
        return createStringError("cannot read option file '" + File + "'");
    }
    Expanded.push_back(Arg.c_str());
  }
  BumpPtrAllocator Arena;
  cl::ExpansionContext Context(Arena, cl::TokenizeGNUCommandLine);
  if (Error Failure =
          Context.setCurrentDir(Directory).expandResponseFiles(Expanded))
    return Failure;
  return std::vector<std::string>(Expanded.begin(), Expanded.end());
}

} // namespace cudaleak::project
