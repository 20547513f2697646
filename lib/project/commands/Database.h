// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds and reads compilation databases.

#ifndef CUDALEAK_PROJECT_COMMANDS_DATABASE_H
#define CUDALEAK_PROJECT_COMMANDS_DATABASE_H

#include "clang/Tooling/CompilationDatabase.h"
#include "llvm/Support/Error.h"
#include <optional>

namespace cudaleak::project {

/// All the commands, untranslated, with absolute names.
///
/// \param Path A `compile_commands.json`, or the folder that holds it.
llvm::Expected<std::vector<clang::tooling::CompileCommand>>
loadDatabase(llvm::StringRef Path);

/// The real path of the file that loadDatabase would read.
std::string databaseFile(llvm::StringRef Path);

/// The database nearest to a file or folder: in the folder itself or one above
/// it, or in a build folder of one of those. Stops at a repository's root.
std::optional<std::string> findDatabase(llvm::StringRef Start);

} // namespace cudaleak::project

#endif // CUDALEAK_PROJECT_COMMANDS_DATABASE_H
