// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Walks a folder.

#include "project/commands/Folders.h"
#include "project/commands/Languages.h"
#include "support/Paths.h"
#include "support/Territory.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

static bool isWorthListing(StringRef File) {
  // Other headers, such as .inl, are fragments that cannot stand alone.
  const StringRef Extension = sys::path::extension(File);
  return isSource(File) || Extension == ".cuh" ||
         (Extension.starts_with(".h") && isHeader(File)) ||
         !unreadLanguage(File).empty();
}

static bool isPassedOver(const std::string &Folder) {
  return sys::path::filename(Folder).starts_with(".") ||
         sys::path::filename(Folder) == "CMakeFiles" ||
         sys::fs::exists(Folder + "/CMakeCache.txt") ||
         sys::fs::exists(Folder + "/meson-private") || holdsPackages(Folder);
}

Listing listFolder(const std::string &Folder, bool FollowsLinks) {
  using sys::fs::file_type;
  Listing Result;
  std::set<std::string> Seen{Folder};
  for (std::vector<std::string> Work{Folder}; !Work.empty();) {
    const std::string Next = std::move(Work.back());
    Work.pop_back();
    std::error_code Code;
    for (sys::fs::directory_iterator It(Next, Code, /*follow_symlinks=*/false),
         End;
         It != End && !Code; It.increment(Code)) {
      const std::string &Path = It->path();
      const bool IsLink = It->type() == file_type::symlink_file;
      if (It->type() != file_type::directory_file &&
          (It->type() == file_type::regular_file ||
           !sys::fs::is_directory(Path))) {
        if (isWorthListing(Path))
          Result.Files.insert(Path);
      } else if ((FollowsLinks || !IsLink) && !isPassedOver(Path)) {
        const std::string Real = IsLink ? realPath(Path) : Path;
        if (!isWithin(Folder, Real) && Seen.insert(Real).second)
          Work.push_back(Real);
      }
    }
    if (Code)
      Result.Gaps.push_back({{Next}, "", Code.message()});
  }
  return Result;
}

} // namespace cudaleak::project
