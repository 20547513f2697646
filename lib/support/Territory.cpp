// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Finds the top of a project, and the packages that are installed below it.

#include "support/Territory.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
namespace path = llvm::sys::path;

namespace cudaleak {

bool holdsPackages(StringRef Folder) {
  const StringRef Name = path::filename(Folder);
  // As in ~/.conan2 and ~/.local.
  if (SmallString<64> Home; Name.starts_with(".") &&
                            path::home_directory(Home) &&
                            path::parent_path(Folder) == Home)
    return true;
  return is_contained({"site-packages", "dist-packages", "node_modules",
                       "vcpkg_installed", "_deps"},
                      Name) ||
         Folder.ends_with("/share/cudaleak") ||
         sys::fs::exists(Folder + "/conda-meta") ||
         sys::fs::exists(Folder + "/pyvenv.cfg");
}

static bool isCCCL(StringRef Folder) {
  const StringRef Name = path::filename(Folder);
  return (Name == "thrust" && sys::fs::exists(Folder + "/version.h")) ||
         (Name == "cub" && sys::fs::exists(Folder + "/version.cuh")) ||
         (Name == "cuda" && sys::fs::exists(Folder + "/std/version")) ||
         (Name == "nv" && sys::fs::exists(Folder + "/target"));
}

std::string Territory::rootOf(StringRef Source) {
  StringRef Outermost = path::parent_path(Source), Repository;
  for (StringRef Folder = Outermost; !Folder.empty();
       Folder = path::parent_path(Folder)) {
    const bool IsRepository = sys::fs::exists(Folder + "/.git");
    if (is_contained({"/", "/home", "/opt", "/usr", "/usr/local"}, Folder) ||
        (!IsRepository && holdsPackages(Folder)))
      break;
    Outermost = Folder;
    if (IsRepository)
      Repository = Folder;
  }
  return (Repository.empty() ? Outermost : Repository).str();
}

void Territory::add(StringRef Source) {
  if (Added.insert(path::parent_path(Source)).second &&
      Roots.insert(rootOf(Source)).second)
    Folders.clear();
}

Territory::Owner Territory::ownerOfFolder(StringRef Folder) const {
  if (auto Known = Folders.find(Folder); Known != Folders.end())
    return Known->second;
  Owner Result = Owner::Other;
  if (Roots.contains(Folder.str()))
    Result = Owner::Project;
  else if (isCCCL(Folder))
    Result = Owner::CCCL;
  else if (!Folder.empty() && Folder != "/usr")
    Result = ownerOfFolder(path::parent_path(Folder));
  if (Result == Owner::Project && !Roots.contains(Folder.str()) &&
      holdsPackages(Folder))
    Result = Owner::Other;
  return Folders[Folder] = Result;
}

Territory::Owner Territory::ownerOf(StringRef File) const {
  return ownerOfFolder(path::parent_path(File));
}

} // namespace cudaleak
