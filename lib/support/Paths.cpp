// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Path operations that LLVM spells in several steps.

#include "support/Paths.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak {

static SmallString<256> join(StringRef Path, StringRef Directory) {
  SmallString<256> Result(sys::path::is_absolute(Path) ? "" : Directory);
  sys::path::append(Result, Path);
  std::ignore = sys::fs::make_absolute(Result);
  return Result;
}

std::string absolutePath(StringRef Path, StringRef Directory) {
  SmallString<256> Result = join(Path, Directory);
  sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return std::string(Result);
}

std::string realPath(StringRef Path, StringRef Directory) {
  SmallString<256> Result;
  if (sys::fs::real_path(join(Path, Directory), Result))
    return absolutePath(Path, Directory);
  return std::string(Result);
}

bool isWithin(StringRef Path, StringRef Directory) {
  return Path.consume_front(Directory.rtrim('/')) &&
         (Path.empty() || Path.front() == '/');
}

unsigned commonDepth(StringRef A, StringRef B) {
  auto Begin = sys::path::begin(A);
  auto End = std::mismatch(Begin, sys::path::end(A), sys::path::begin(B),
                           sys::path::end(B));
  return std::distance(Begin, End.first);
}

std::vector<StringRef> ancestors(StringRef Path) {
  std::vector<StringRef> Result;
  while (!(Path = sys::path::parent_path(Path)).empty())
    Result.push_back(Path);
  return Result;
}

} // namespace cudaleak
