// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// `cudaleak-clangd`: clangd with the checks built in and nvcc's commands
/// understood. clangd installs no headers, so what is used of it is declared
/// here. test/adopt/clangd.test fails if a wrapper stops taking effect.

#include "clang-tidy/ClangTidyOptions.h"
#include "project/commands/TranslatedDatabase.h"
#include "project/config/Settings.h"
#include "tool/Wrap.h"
#include "tool/tidy-module/Host.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using namespace cudaleak;
using clang::tidy::ClangTidyOptions;
using clang::tooling::CompilationDatabase;
using clang::tooling::CompileCommand;

namespace clang::clangd {
int clangdMain(int Argc, char **Argv);
struct CommandMangler;
struct PublishDiagnosticsParams;
} // namespace clang::clangd

constexpr StringLiteral Prefix = "cudaleak-";

/// Editors show a server's standard error as its log.
static void logError(Error Failure) {
  errs() << "cudaleak-clangd: " + toString(std::move(Failure)) + "\n";
}

// Commands are translated before clangd infers others from them.

decltype(clang::tooling::inferMissingCompileCommands)
    inferOriginal CUDALEAK_ORIGINAL(INFER_COMMANDS),
    inferTranslated CUDALEAK_WRAPPER(INFER_COMMANDS);

std::unique_ptr<CompilationDatabase>
inferTranslated(std::unique_ptr<CompilationDatabase> Base) {
  // The next wrapper meets the same error, once for each file that is opened.
  return inferOriginal(std::make_unique<project::TranslatedDatabase>(
      std::move(Base), consumeError));
}

// So are commands from elsewhere: the editor, compile_flags.txt, the fallback.

using Mangle = void(const clang::clangd::CommandMangler *, CompileCommand &,
                    StringRef File);
Mangle mangleOriginal CUDALEAK_ORIGINAL(MANGLE_COMMAND), mangleTranslated
    CUDALEAK_WRAPPER(MANGLE_COMMAND);

void mangleTranslated(const clang::clangd::CommandMangler *Self,
                      CompileCommand &Command, StringRef File) {
  static project::Translator Commands;
  // The fallback takes a header for Objective-C++.
  erase(Command.CommandLine, "-xobjective-c++-header");
  if (Error Failure = project::translateInPlace(Commands, Command))
    logError(std::move(Failure));
  mangleOriginal(Self, Command, File);
}

// clangd drops the checks that it does not know to be fast.

using IsFast = std::optional<bool>(StringRef Check);
IsFast isFastOriginal CUDALEAK_ORIGINAL(IS_FAST_CHECK), isFastOrOurs
    CUDALEAK_WRAPPER(IS_FAST_CHECK);

std::optional<bool> isFastOrOurs(StringRef Check) {
  return Check.starts_with(Prefix) ? true : isFastOriginal(Check);
}

// The checks are on unless the configuration names them, as in 'check'.

using Provider = function_ref<void(ClangTidyOptions &, StringRef File)>;
using GetOptions = ClangTidyOptions(Provider, StringRef File);
GetOptions optionsOriginal CUDALEAK_ORIGINAL(TIDY_OPTIONS), optionsWithOurs
    CUDALEAK_WRAPPER(TIDY_OPTIONS);

ClangTidyOptions optionsWithOurs(Provider Configuration, StringRef File) {
  ClangTidyOptions Options = optionsOriginal(Configuration, File);
  // There is no provider under --clang-tidy=false.
  if (!Configuration)
    return Options;
  std::string Configured = Options.Checks.value_or("");
  Options.Checks = Configured + ",cudaleak-*" + project::ourGlobs(Configured);
  Options.CheckOptions.try_emplace("cudaleak-*.Summaries", "auto");
  return Options;
}

// clangd links every clang-tidy check to a page on LLVM's site.

using ToJSON = json::Value(const clang::clangd::PublishDiagnosticsParams &);
ToJSON toJSONOriginal CUDALEAK_ORIGINAL(DIAGNOSTICS_TO_JSON),
    toJSONWithoutDeadLinks CUDALEAK_WRAPPER(DIAGNOSTICS_TO_JSON);

json::Value
toJSONWithoutDeadLinks(const clang::clangd::PublishDiagnosticsParams &Params) {
  json::Value Message = toJSONOriginal(Params);
  for (json::Value &Element : *Message.getAsObject()->getArray("diagnostics")) {
    json::Object &Diagnostic = *Element.getAsObject();
    if (Diagnostic.getString("code").value_or("").starts_with(Prefix))
      Diagnostic.erase("codeDescription");
  }
  return Message;
}

// The client for remote indexes would need gRPC and a dozen more libraries. As
// in a clangd built without it, the result is a null pointer to an index.

std::unique_ptr<char> noRemoteIndex(StringRef Address, StringRef)
    CUDALEAK_WRAPPER(REMOTE_INDEX);

std::unique_ptr<char> noRemoteIndex(StringRef Address, StringRef) {
  logError(createStringError("remote indexes are not supported: " + Address));
  return nullptr;
}

int main(int Argc, char **Argv) {
  tidy::HostDropsRemarks = true;
  return clang::clangd::clangdMain(Argc, Argv);
}
