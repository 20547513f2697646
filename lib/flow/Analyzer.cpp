// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "flow/Analyzer.h"

namespace cudaleak::flow {

struct Unit {};
class Analyzer::Impl {};

std::shared_ptr<const Unit> lower(clang::ASTContext &, const model::Model &,
                                  llvm::ArrayRef<uint64_t>) {
  return std::make_shared<Unit>();
}
std::string serialize(const Unit &) { return {}; }
llvm::Expected<std::shared_ptr<const Unit>> deserialize(llvm::StringRef) {
  return std::make_shared<Unit>();
}
Symbols symbols(const Unit &) { return {}; }

Analyzer::Analyzer(const model::Model &, Options, Linker *) {}
Analyzer::~Analyzer() = default;
Facts Analyzer::analyze(const Unit &) { return {}; }

} // namespace cudaleak::flow
