// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The checks' pages from docs/checks, embedded at build time.

#ifndef CUDALEAK_REPORT_PAGES_H
#define CUDALEAK_REPORT_PAGES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace cudaleak::report {

struct Page {
  /// With its prefix: `cudaleak-leak-on-error`.
  llvm::StringRef Check;
  llvm::StringRef Markdown;

  /// The paragraph under the heading, on one line.
  std::string summary() const;
  /// The first sentence of the summary.
  std::string headline() const;
};

/// Sorted by name.
llvm::ArrayRef<Page> pages();

/// Null if there is no such check.
const Page *findPage(llvm::StringRef Check);

} // namespace cudaleak::report

#endif // CUDALEAK_REPORT_PAGES_H
