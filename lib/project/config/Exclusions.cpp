// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Matches paths against globs.

#include "project/config/Exclusions.h"
#include "support/Paths.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cudaleak::project {

Error Exclusions::add(StringRef Glob, StringRef Base) {
  const StringRef Written = Glob.rtrim('/');
  // The folders before the first wildcard may hold `..` and links.
  const size_t Slash =
      Written.take_front(Written.find_first_of("*?[{")).rfind('/');
  const bool IsAnchored = Slash != StringRef::npos;
  auto Text = std::make_shared<const std::string>(
      IsAnchored ? Written.drop_front(Slash + 1) : Written);
  Expected<GlobPattern> Pattern =
      GlobPattern::create(*Text, /*MaxSubPatterns=*/256);
  if (!Pattern)
    return createStringError("cannot exclude '" + Glob +
                             "': " + toString(Pattern.takeError()));
  Rules.push_back(
      {Text, std::move(*Pattern),
       realPath(IsAnchored ? Written.take_front(Slash + 1) : ".", Base),
       !Written.contains('/'), Written.starts_with('*')});
  return Error::success();
}

bool Exclusions::contains(StringRef File) const {
  return any_of(Rules, [&](const Rule &Each) {
    const bool IsBelow = isWithin(File, Each.Base);
    if (!IsBelow && !Each.IsName && !Each.Floats)
      return false;
    // The folders that the project lies in are not taken for its own.
    const unsigned Shared = commonDepth(File, Each.Base);
    const auto Top = std::next(sys::path::begin(File), Shared);
    if (Top == sys::path::end(File))
      return false;
    for (StringRef Path(Top->begin(), File.end() - Top->begin()); !Path.empty();
         Path = sys::path::parent_path(Path))
      if (Each.Pattern.match(Path) || Each.Pattern.match(("/" + Path).str()) ||
          (Each.IsName && Each.Pattern.match(sys::path::filename(Path))))
        return true;
    return false;
  });
}

} // namespace cudaleak::project
