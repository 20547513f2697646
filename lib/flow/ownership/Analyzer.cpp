// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Hides the analysis behind its public interface.

#include "flow/ownership/Analyzer.h"
#include "flow/ownership/UnitJudge.h"

namespace cudaleak::flow {

class Analyzer::Impl : public Program {
  using Program::Program;
};

Analyzer::Analyzer(Options Opts, Linker *Link)
    : Self(std::make_unique<Impl>(Opts, Link)) {}

Analyzer::~Analyzer() = default;

Facts Analyzer::analyze(const Unit &U) { return UnitJudge(*Self, U).judge(); }

} // namespace cudaleak::flow
