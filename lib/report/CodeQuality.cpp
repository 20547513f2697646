// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Writes GitLab's Code Quality report.

#include "report/CodeQuality.h"
#include "report/Fingerprint.h"
#include "llvm/Support/JSON.h"

using namespace llvm;
using json::Object;

namespace cudaleak::report {

void writeCodeQuality(raw_ostream &OS, const Results &R, Sources &Files,
                      StringRef Root) {
  std::vector<Finding> Issues = R.Findings;
  for (const Skipped &Gap : R.NotAnalysed)
    Issues.push_back(asFinding(Gap));
  std::vector<Fingerprint> Prints = fingerprints(Issues, Files, Root);
  std::vector<std::string> Identifiers = identifiers(Prints);

  json::OStream J(OS, /*IndentSize=*/2);
  J.array([&] {
    for (auto [F, Print, Identifier] : zip_equal(Issues, Prints, Identifiers)) {
      Object Lines{{"begin", std::max(F.Where.Line, 1U)}};
      J.value(Object{{"check_name", F.Check},
                     {"description", validUTF8(F.Message)},
                     {"fingerprint", Identifier},
                     {"severity", "major"},
                     {"location", Object{{"path", Print.File},
                                         {"lines", std::move(Lines)}}}});
    }
  });
  OS << '\n';
}

} // namespace cudaleak::report
