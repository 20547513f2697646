// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak init`: adds cudaleak to a project's configuration files.

#include "project/commands/Database.h"
#include "report/Fingerprint.h"
#include "report/Git.h"
#include "support/Files.h"
#include "support/Paths.h"
#include "tool/cudaleak/Command.h"
#include "tool/cudaleak/YAMLText.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/YAMLParser.h"

using namespace llvm;
using namespace cudaleak;
using namespace cudaleak::tool;

static Command::MainFunction init;

static Command Init("init",
                    "Set up .clang-tidy, .clangd and the pre-commit hook",
                    R"(  cudaleak init
  cudaleak init -p out/release
)",
                    init);

static cl::opt<std::string>
    BuildFolder("p", cl::value_desc("build"),
                cl::desc("The folder that holds compile_commands.json "
                         "(default: search for it)"),
                cl::sub(Init));

namespace {
/// One configuration file, and what cudaleak needs in it.
struct Setting {
  StringRef File;
  StringRef Purpose;
  /// The key that is added to.
  StringRef Key;
  std::function<bool(const YAMLText &)> IsPresent;
  std::function<std::string(const YAMLText &)> Add;
  /// If set, gives a build folder that the file names.
  std::function<StringRef(const YAMLText &)> NamedBuild;
};

struct Update {
  std::string Path;
  bool Existed = false;
  /// Absent if the file is right as it is.
  std::optional<std::string> Text;
};
} // namespace

static std::string yamlString(StringRef Text) {
  return "\"" + yaml::escape(Text, /*EscapePrintable=*/false) + "\"";
}

static Setting tidySetting() {
  return {".clang-tidy", "selects the checks", "Checks",
          [](const YAMLText &Config) {
            return StringRef(join(Config.scalars("Checks"), ","))
                .contains("cudaleak-");
          },
          [](const YAMLText &Config) {
            return Config.append("Checks", {{"cudaleak-*"}, "'cudaleak-*'"});
          }};
}

/// It does not list the checks: they are on by default, and a list here would
/// switch on again what .clang-tidy switches off.
static Setting clangdSetting(const std::optional<std::string> &Build) {
  return {".clangd",
          "locates the compilation database",
          "",
          [](const YAMLText &Config) {
            return !Config.scalars("CompileFlags.CompilationDatabase").empty();
          },
          [=](const YAMLText &Config) {
            return Config.appendDocument(
                {"# Run cudaleak-clangd in place of clangd to see cudaleak-* "
                 "findings.",
                 "CompileFlags:",
                 "  CompilationDatabase: " +
                     (Build ? yamlString(*Build) : "Ancestors")});
          },
          [](const YAMLText &Config) {
            return Config.scalars("CompileFlags.CompilationDatabase").back();
          }};
}

static Setting hookSetting(const std::optional<std::string> &Build) {
  std::vector<std::string> Fields = {
      "id: cudaleak",     "name: cudaleak",           "entry: cudaleak check",
      "language: system", "types_or: [c, c++, cuda]", "require_serial: true"};
  // Otherwise the hook searches, which also suits other people's checkouts.
  if (!BuildFolder.empty())
    Fields.push_back("args: [-p, " + yamlString(*Build) + "]");
  YAMLText::Item Repository{{"repo: local", "hooks:"},
                            "{repo: local, hooks: [{" + join(Fields, ", ") +
                                "}]}"};
  for (auto [Index, Field] : enumerate(Fields))
    Repository.Block.push_back((Index == 0 ? "  - " : "    ") + Field);
  return {".pre-commit-config.yaml", "runs the cudaleak hook", "repos",
          [](const YAMLText &Config) {
            return is_contained(Config.scalars("repos.hooks.id"), "cudaleak");
          },
          [=](const YAMLText &Config) {
            return Config.append("repos", Repository);
          }};
}

static Expected<Update> plan(const Setting &Wanted, StringRef Root,
                             const std::optional<std::string> &Build) {
  Update Result{report::displayPath((Root + "/" + Wanted.File).str())};
  auto Buffer = MemoryBuffer::getFile(Result.Path);
  if (!Buffer && Buffer.getError() != std::errc::no_such_file_or_directory)
    return createFileError(Result.Path, Buffer.getError());
  Result.Existed = static_cast<bool>(Buffer);

  Expected<YAMLText> Old =
      YAMLText::parse(Buffer ? (*Buffer)->getBuffer() : "");
  if (!Old)
    return createFileError(Result.Path, Old.takeError());
  if (Wanted.IsPresent(*Old)) {
    if (const StringRef Named =
            Wanted.NamedBuild ? Wanted.NamedBuild(*Old) : "";
        !Named.empty() && !BuildFolder.empty() &&
        realPath(Named, Root) != realPath(*Build, Root))
      return createFileError(
          Result.Path, createStringError("it names the build folder '" + Named +
                                         "'; change that to '" + *Build +
                                         "' there, and in the hook's 'args'"));
    return Result;
  }

  Result.Text = Wanted.Add(*Old);
  std::optional<YAMLText> New =
      expectedToOptional(YAMLText::parse(*Result.Text));
  if (New && Wanted.IsPresent(*New) && New->keeps(*Old, Wanted.Key))
    return Result;
  std::string Fresh = Wanted.Add(cantFail(YAMLText::parse("")));
  return createFileError(
      Result.Path,
      createStringError("cannot add to this layout; add the following by "
                        "hand, and run 'cudaleak init' again\n" +
                        StringRef(Fresh).rtrim()));
}

/// The folder of the compilation database, relative to \p Root.
static std::optional<std::string> buildFolder(StringRef Root) {
  std::optional<std::string> Database = project::findDatabase(Root);
  if (!BuildFolder.empty())
    Database = absolutePath(BuildFolder);
  if (!Database)
    return std::nullopt;
  StringRef Folder = *Database;
  if (Folder.ends_with(".json"))
    Folder = sys::path::parent_path(Folder);
  return report::relativePath(Root, Folder);
}

static void printNextSteps(const std::optional<std::string> &Build) {
  auto Step = [](const Twine &Command, StringRef Purpose) {
    outs() << "  # " << Purpose << "\n  " << Command << '\n';
  };
  outs() << "\nNext:\n";
  if (!Build)
    Step("cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
         "write a compilation database");
  std::string Check = "cudaleak check -p ";
  raw_string_ostream OS(Check);
  sys::printArg(OS, Build.value_or("build"), /*Quote=*/false);
  Step(Check, "see what is there");
  Step(Check + " --update-baseline", "from now on, see only new findings");
  Step("pre-commit install", "check every commit");
}

static Expected<int> init(ArrayRef<std::string>) {
  std::string Root = report::projectRoot({});
  std::optional<std::string> Build = buildFolder(Root);
  const Setting Settings[] = {tidySetting(), clangdSetting(Build),
                              hookSetting(Build)};
  // Nothing is written until every file has been understood.
  std::vector<Update> Updates;
  for (const Setting &Wanted : Settings)
    if (Error Failure =
            plan(Wanted, Root, Build).moveInto(Updates.emplace_back()))
      return Failure;

  for (auto [Wanted, File] : zip_equal(Settings, Updates)) {
    StringRef Verb = "kept";
    if (File.Text) {
      if (Error Failure = replaceFile(File.Path, *File.Text))
        return Failure;
      Verb = File.Existed ? "updated" : "created";
    }
    outs() << Verb << ' ' << File.Path << ", which " << Wanted.Purpose << '\n';
  }
  printNextSteps(Build);
  return ExitClean;
}
