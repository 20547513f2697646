// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Looks up the embedded pages.

#include "report/Pages.h"
#include <vector>

using namespace llvm;

namespace cudaleak::report {

std::string Page::summary() const {
  std::string Paragraph =
      Markdown.split('\n').second.ltrim().split("\n\n").first.trim().str();
  replace(Paragraph, '\n', ' ');
  return Paragraph;
}

std::string Page::headline() const {
  std::string Summary = summary();
  size_t Stop = Summary.find(". ");
  return Stop == std::string::npos ? Summary : Summary.substr(0, Stop + 1);
}

ArrayRef<Page> pages() {
  static const std::vector<Page> All = {
#include "Pages.inc"
  };
  return All;
}

const Page *findPage(StringRef Check) {
  const Page *Found =
      find_if(pages(), [&](const Page &P) { return P.Check == Check; });
  return Found == pages().end() ? nullptr : Found;
}

} // namespace cudaleak::report
