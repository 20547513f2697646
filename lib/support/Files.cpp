// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Replaces a file by renaming a complete new one over it.

#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace cudaleak {

/// A stream that is destroyed with an error pending ends the process.
static std::error_code write(raw_fd_ostream &OS, StringRef Contents) {
  (OS << Contents).flush();
  std::error_code Code = OS.error();
  OS.clear_error();
  return Code;
}

static Error replace(StringRef Path, StringRef Contents) {
  sys::fs::file_status Old;
  bool Exists = !sys::fs::status(Path, Old);
  // A device or a pipe, such as /dev/stdout, must not be renamed over.
  if (Exists && !sys::fs::is_regular_file(Old)) {
    std::error_code Code;
    raw_fd_ostream OS(Path, Code);
    return errorCodeToError(Code ? Code : write(OS, Contents));
  }

  SmallString<256> Target(Path);
  if (Exists)
    if (std::error_code Code = sys::fs::real_path(Path, Target))
      return errorCodeToError(Code);
  Expected<sys::fs::TempFile> New =
      sys::fs::TempFile::create(Target + ".cudaleak-%%%%%%");
  if (!New)
    return New.takeError();
  raw_fd_ostream OS(New->FD, /*shouldClose=*/false);
  std::error_code Code = write(OS, Contents);
  // Only root can give a file away, but any member can keep its group.
  if (Exists &&
      sys::fs::changeFileOwnership(New->FD, Old.getUser(), Old.getGroup()))
    std::ignore = sys::fs::changeFileOwnership(New->FD, -1, Old.getGroup());
  if (!Code && Exists)
    Code = sys::fs::setPermissions(New->FD, Old.permissions());
  if (Code)
    return joinErrors(errorCodeToError(Code), New->discard());
  return New->keep(Target);
}

Error replaceFile(StringRef Path, StringRef Contents) {
  if (Error Failure = replace(Path, Contents))
    return createFileError(Path, std::move(Failure));
  return Error::success();
}

} // namespace cudaleak
