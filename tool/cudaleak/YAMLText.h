// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Adds to a user's YAML file by inserting text, so that its comments, order
/// and layout stay as they are.

#ifndef CUDALEAK_TOOL_YAMLTEXT_H
#define CUDALEAK_TOOL_YAMLTEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace cudaleak::tool {

/// A view of YAML text whose documents are mappings. The text must outlive it.
class YAMLText {
public:
  /// An error gives the line and the cause.
  static llvm::Expected<YAMLText> parse(llvm::StringRef Text);

  /// The scalars under a path of keys such as `repos.hooks.id`, through any
  /// lists and in all documents.
  std::vector<llvm::StringRef> scalars(llvm::StringRef Path) const;

  /// An item of a list, spelled for each style that the list may have.
  struct Item {
    /// The lines that follow `- `.
    std::vector<std::string> Block;
    std::string Flow;
  };

  /// The text with one more item in the first document's top-level list
  /// \p Key, which is created if need be. A string is taken for a list with
  /// commas, and gets the item's first line. A layout that has no place for it
  /// stays as it is.
  std::string append(llvm::StringRef Key, const Item &) const;

  /// The text with one more document.
  std::string appendDocument(llvm::ArrayRef<std::string> Lines) const;

  /// Whether each scalar of \p Old is still here, in order. One under the path
  /// \p Extended may have grown.
  bool keeps(const YAMLText &Old, llvm::StringRef Extended) const;

private:
  enum class Style { Empty, Plain, Quoted, BlockScalar, FlowList, BlockList };

  /// A top-level key of the first document.
  struct Entry {
    std::string Key;
    Style Value = Style::Empty;
    /// Offsets of the key, and of the end of a plain or quoted value.
    size_t Begin = 0, ValueEnd = 0;
    /// The end of the last scalar in it. A `#` before that starts no comment.
    size_t ScalarsEnd = 0;
  };

  class Reader;

  size_t documentEnd() const;
  std::string insertLines(size_t After, llvm::ArrayRef<std::string>) const;
  std::string insert(size_t At, const llvm::Twine &) const;

  llvm::StringRef Text;
  /// Whether the first document is in braces, or indented.
  bool IsNested = false;
  std::vector<Entry> Entries;
  std::vector<std::pair<std::string, std::string>> Scalars;
};

} // namespace cudaleak::tool

#endif // CUDALEAK_TOOL_YAMLTEXT_H
