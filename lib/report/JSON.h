// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The findings file: results as versioned JSON.

#ifndef CUDALEAK_REPORT_JSON_H
#define CUDALEAK_REPORT_JSON_H

#include "report/Results.h"
#include "llvm/Support/JSON.h"

namespace cudaleak {

llvm::json::Value toJSON(const Finding &);
bool fromJSON(const llvm::json::Value &, Finding &, llvm::json::Path);

} // namespace cudaleak

namespace cudaleak::report {

llvm::json::Value toJSON(const Skipped &);
bool fromJSON(const llvm::json::Value &, Skipped &, llvm::json::Path);

void writeJSON(llvm::raw_ostream &, const Results &);

/// The inverse of writeJSON, for text that is valid UTF-8. Keys that it does
/// not know are ignored, so adding one needs no new version.
llvm::Expected<Results> parseJSON(llvm::StringRef Text);

/// Parses a file, or standard input for `-`. An error names the file.
llvm::Expected<Results> readJSON(llvm::StringRef Path);

/// Parses JSON, and refuses nesting that would overflow LLVM's parser's stack.
llvm::Expected<llvm::json::Value> parseShallow(llvm::StringRef Text);

/// Refuses a stored file, described as \p What, in any other format version.
llvm::Error checkVersion(llvm::StringRef What, int64_t Found, int Supported);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_JSON_H
