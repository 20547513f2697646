// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Ranks names by edit distance.

#include "support/Nearest.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace cudaleak {

/// The prefix is easily left out, and says nothing about which name is meant.
static StringRef stem(StringRef Name) {
  Name.consume_front("cudaleak-");
  return Name;
}

std::string didYouMean(StringRef Typed, ArrayRef<StringRef> Names) {
  Typed = stem(Typed);
  StringRef Best;
  size_t BestDistance = SIZE_MAX;
  for (StringRef Name : Names) {
    size_t Distance = stem(Name).edit_distance_insensitive(Typed);
    bool Close = 2 * Distance <= Typed.size() ||
                 (!Typed.empty() && stem(Name).contains_insensitive(Typed));
    if (Close && Distance < BestDistance) {
      Best = Name;
      BestDistance = Distance;
    }
  }
  return Best.empty() ? "" : ("; did you mean '" + Best + "'?").str();
}

} // namespace cudaleak
