// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// The process's open file descriptors, apart from the toolkit's own.

#ifndef CUDALEAK_RUNTIME_PRELOAD_DESCRIPTORS_H
#define CUDALEAK_RUNTIME_PRELOAD_DESCRIPTORS_H

#include "runtime/preload/Api.h"
#include <optional>
#include <set>
#include <string>

namespace cudaleak::runtime {

/// Numbers are reused, so a descriptor is also known by what it refers to.
struct Descriptor {
  int Number;
  std::string Target;

  auto operator<=>(const Descriptor &) const = default;
};

using Descriptors = std::set<Descriptor>;

/// The first call starts to tell the toolkit's descriptors apart.
Descriptors programDescriptors();

/// Brackets a call, and sets aside the descriptors that it opens. CUDA starts
/// lazily, so these would else be blamed on the first test that uses it.
class ToolkitDescriptors {
public:
  explicit ToolkitDescriptors(const Function &Callee);
  ~ToolkitDescriptors();
  ToolkitDescriptors(const ToolkitDescriptors &) = delete;
  ToolkitDescriptors &operator=(const ToolkitDescriptors &) = delete;

private:
  std::optional<Descriptors> Before;
};

} // namespace cudaleak::runtime

#endif // CUDALEAK_RUNTIME_PRELOAD_DESCRIPTORS_H
