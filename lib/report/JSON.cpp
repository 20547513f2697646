// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes and reads the findings file.

#include "report/JSON.h"
#include "report/Sources.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace cudaleak::report;

namespace cudaleak {

constexpr int FormatVersion = 1;
/// No format of ours nests more than five deep.
constexpr int MaxNesting = 64;

static json::Object located(const Location &Where,
                            std::initializer_list<json::Object::KV> Rest) {
  json::Object O(Rest);
  O["file"] = validUTF8(Where.File);
  O["line"] = Where.Line;
  O["column"] = Where.Column;
  return O;
}

static bool mapLocation(json::ObjectMapper &O, Location &Where) {
  return O && O.map("file", Where.File) && O.map("line", Where.Line) &&
         O.map("column", Where.Column);
}

static json::Value toJSON(const Note &N) {
  return located(N.Where, {{"message", validUTF8(N.Message)}});
}

static bool fromJSON(const json::Value &V, Note &N, json::Path P) {
  json::ObjectMapper O(V, P);
  return mapLocation(O, N.Where) && O.map("message", N.Message);
}

static json::Value toJSON(const Edit &E) {
  return located(E.Where, {{"length", E.Length}, {"text", validUTF8(E.Text)}});
}

static bool fromJSON(const json::Value &V, Edit &E, json::Path P) {
  json::ObjectMapper O(V, P);
  return mapLocation(O, E.Where) && O.map("length", E.Length) &&
         O.map("text", E.Text);
}

static json::Value toJSON(const SourceCall &C) {
  return located(C.Where,
                 {{"last_line", C.LastLine}, {"callee", validUTF8(C.Callee)}});
}

static bool fromJSON(const json::Value &V, SourceCall &C, json::Path P) {
  json::ObjectMapper O(V, P);
  return mapLocation(O, C.Where) && O.map("last_line", C.LastLine) &&
         O.map("callee", C.Callee);
}

json::Value toJSON(const Finding &F) {
  return located(F.Where, {{"check", F.Check},
                           {"message", validUTF8(F.Message)},
                           {"scope", validUTF8(F.Scope)},
                           {"subject", validUTF8(F.Subject)},
                           {"notes", F.Notes},
                           {"fix", F.Fix},
                           {"acquisition", F.Acquisition},
                           {"failure", F.Failure}});
}

bool fromJSON(const json::Value &V, Finding &F, json::Path P) {
  json::ObjectMapper O(V, P);
  return mapLocation(O, F.Where) && O.map("check", F.Check) &&
         O.map("message", F.Message) && O.mapOptional("scope", F.Scope) &&
         O.mapOptional("subject", F.Subject) &&
         O.mapOptional("notes", F.Notes) && O.mapOptional("fix", F.Fix) &&
         O.mapOptional("acquisition", F.Acquisition) &&
         O.mapOptional("failure", F.Failure);
}

} // namespace cudaleak

namespace cudaleak::report {

json::Value toJSON(const Skipped &S) {
  return located(S.Where, {{"function", validUTF8(S.Function)},
                           {"reason", validUTF8(S.Reason)}});
}

bool fromJSON(const json::Value &V, Skipped &S, json::Path P) {
  json::ObjectMapper O(V, P);
  return mapLocation(O, S.Where) && O.map("function", S.Function) &&
         O.map("reason", S.Reason);
}

void writeJSON(raw_ostream &OS, const Results &R) {
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", FormatVersion);
    J.attribute("findings", R.Findings);
    J.attribute("not_analysed", R.NotAnalysed);
    J.attribute("files", json::Array(map_range(R.Files, validUTF8)));
    J.attribute("checks", R.Checks);
    J.attribute("whole_project", R.WholeProject);
    J.attribute("not_in_database",
                json::Array(map_range(R.NotInDatabase, validUTF8)));
    J.attribute("excluded", json::Array(map_range(R.Excluded, validUTF8)));
  });
  OS << '\n';
}

static bool nestsTooDeeply(StringRef Text) {
  int Depth = 0;
  bool InString = false;
  for (size_t I = 0; I < Text.size() && Depth <= MaxNesting; ++I) {
    if (Text[I] == '"')
      InString = !InString;
    else if (InString)
      I += Text[I] == '\\' ? 1 : 0;
    else if (Text[I] == '[' || Text[I] == '{')
      ++Depth;
    else if (Text[I] == ']' || Text[I] == '}')
      --Depth;
  }
  return Depth > MaxNesting;
}

Expected<json::Value> parseShallow(StringRef Text) {
  if (nestsTooDeeply(Text))
    return createStringError("it nests too deeply");
  return json::parse(Text);
}

Error checkVersion(StringRef What, int64_t Found, int Supported) {
  if (Found == Supported)
    return Error::success();
  return createStringError(What + " has version " + Twine(Found) +
                           ", but this cudaleak reads version " +
                           Twine(Supported));
}

static Error notAFindingsFile(const Twine &Cause) {
  return createStringError(
      "not the output of 'cudaleak check --format=json': " + Cause);
}

Expected<Results> parseJSON(StringRef Text) {
  Expected<json::Value> Document = parseShallow(dropByteOrderMark(Text));
  if (!Document)
    return notAFindingsFile(toString(Document.takeError()));

  json::Path::Root Root;
  json::ObjectMapper O(*Document, Root);
  int64_t Version = 0;
  if (!O || !O.map("version", Version))
    return notAFindingsFile(toString(Root.getError()));
  if (Error Failure = checkVersion("findings file", Version, FormatVersion))
    return Failure;
  Results R;
  if (!O.map("findings", R.Findings) ||
      !O.mapOptional("not_analysed", R.NotAnalysed) ||
      !O.mapOptional("files", R.Files) || !O.mapOptional("checks", R.Checks) ||
      !O.mapOptional("whole_project", R.WholeProject) ||
      !O.mapOptional("not_in_database", R.NotInDatabase) ||
      !O.mapOptional("excluded", R.Excluded))
    return notAFindingsFile(toString(Root.getError()));
  return R;
}

Expected<Results> readJSON(StringRef Path) {
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Path);
  if (!Buffer)
    return createFileError(Path, Buffer.getError());
  Expected<Results> R = parseJSON((*Buffer)->getBuffer());
  if (!R)
    return createFileError(Path, R.takeError());
  return R;
}

} // namespace cudaleak::report
