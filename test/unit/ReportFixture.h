// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Findings for the tests of lib/report.

#ifndef CUDALEAK_TEST_UNIT_REPORTFIXTURE_H
#define CUDALEAK_TEST_UNIT_REPORTFIXTURE_H

#include "report/JSON.h"
#include "gmock/gmock.h"

namespace cudaleak::report {

inline Finding leak(std::string File, unsigned Line, unsigned Column,
                    const std::string &Subject) {
  return {.Where = {std::move(File), Line, Column},
          .Check = "cudaleak-unreleased-resource",
          .Message = "'" + Subject + "' leaks",
          .Scope = "solve",
          .Subject = Subject};
}

/// Results in which no field has its default value.
inline Results everyField() {
  Finding F = leak("/src/a \"b\".cu", 3, 5, "Gr\u00F6\u00DFe");
  F.Notes = {{{"/src/c.h", 4, 1}, "returns\nhere"}};
  F.Fix = {{{"/src/c.h", 6, 2}, 7, "release();\n"}};
  F.Acquisition = {{{"/src/c.h", 8, 9}, 10, "cudaMalloc"}};
  F.Failure = {{{"/src/c.h", 11, 12}, 13, "cublasCreate"}};
  return {{F},           {{{"/src/d.cu", 14, 15}, "broken", "it has errors"}},
          {"/src/d.cu"}, {F.Check},
          true,          {"/src/e.cu"},
          {"/src/f.cu"}};
}

inline std::string findingsFile(const Results &R = everyField()) {
  std::string Text;
  llvm::raw_string_ostream OS(Text);
  writeJSON(OS, R);
  return Text;
}

} // namespace cudaleak::report

#endif // CUDALEAK_TEST_UNIT_REPORTFIXTURE_H
