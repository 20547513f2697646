// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The extensions of each language.

#include "project/commands/Languages.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

bool isSource(StringRef File) {
  return is_contained({".c", ".C", ".c++", ".c++m", ".cc", ".ccm", ".cp",
                       ".cpp", ".CPP", ".cppm", ".cu", ".cxx", ".cxxm", ".ixx"},
                      sys::path::extension(File));
}

bool isHeader(StringRef File) {
  return is_contained({".cuh", ".h", ".H", ".h++", ".hh", ".hpp", ".hxx",
                       ".icc", ".inc", ".inl", ".ipp", ".tcc", ".tpp"},
                      sys::path::extension(File));
}

StringRef unreadLanguage(StringRef File) {
  return StringSwitch<StringRef>(sys::path::extension(File))
      .CaseLower(".hip", "HIP")
      .CasesLower({".m", ".mm"}, "Objective-C")
      .CasesLower({".f", ".for", ".f90", ".f95", ".f03", ".f08", ".cuf"},
                  "Fortran")
      .CaseLower(".ino", "Arduino")
      .CaseLower(".ispc", "ISPC")
      .CaseLower(".swift", "Swift")
      .Default("");
}

bool isInert(StringRef File) {
  return is_contained({".asm", ".nasm", ".ptx", ".rc", ".s", ".sx"},
                      StringRef(sys::path::extension(File).lower()));
}

} // namespace cudaleak::project
