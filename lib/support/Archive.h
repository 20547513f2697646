// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Bytes and hashes of plain data: units, cache records and workers' replies.
///
/// Covers numbers, strings, vectors and aggregates of those, so a new field
/// needs no code. A field that is a pointer is left out, and comes back null.
/// The bytes are private to one build, and equal for equal values.

#ifndef CUDALEAK_SUPPORT_ARCHIVE_H
#define CUDALEAK_SUPPORT_ARCHIVE_H

#include "support/Fields.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <algorithm>
#include <optional>
#include <string>
#include <vector>

namespace cudaleak {

using Hash = uint64_t;

namespace detail {

template <class T>
concept Sequence = requires(T Value) { Value.data() + Value.size(); };

/// Copied byte for byte. A struct with no padding counts, so one that holds a
/// pointer needs a string or a vector too.
template <class T>
concept Flat = !Sequence<T> && !std::is_pointer_v<T> &&
               std::has_unique_object_representations_v<T>;

template <class T> void write(std::string &Out, const T &Value) {
  if constexpr (Flat<T>) {
    Out.append(reinterpret_cast<const char *>(&Value), sizeof(T));
  } else if constexpr (Sequence<T>) {
    write(Out, static_cast<uint32_t>(Value.size()));
    if constexpr (Flat<typename T::value_type>)
      Out.append(reinterpret_cast<const char *>(Value.data()),
                 Value.size() * sizeof(typename T::value_type));
    else
      for (const auto &Element : Value)
        write(Out, Element);
  } else if constexpr (!std::is_pointer_v<T>) {
    std::apply([&](const auto &...Fields) { (write(Out, Fields), ...); },
               fieldsOf(Value));
  }
}

inline bool readBytes(llvm::StringRef &In, void *To, size_t Size) {
  if (In.size() < Size)
    return false;
  std::copy_n(In.begin(), Size, static_cast<char *>(To));
  In = In.drop_front(Size);
  return true;
}

template <class T> bool read(llvm::StringRef &In, T &Value) {
  if constexpr (Flat<T>) {
    return readBytes(In, &Value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    uint32_t Size;
    if (!read(In, Size) || Size > In.size())
      return false;
    Value.resize(Size);
    if constexpr (Flat<typename T::value_type>)
      return readBytes(In, Value.data(), Size * sizeof(typename T::value_type));
    else
      return std::all_of(Value.begin(), Value.end(),
                         [&](auto &Element) { return read(In, Element); });
  } else if constexpr (std::is_pointer_v<T>) {
    return true;
  } else {
    return std::apply(
        [&](auto &...Fields) { return (read(In, Fields) && ...); },
        fieldsOf(Value));
  }
}

} // namespace detail

template <class... Ts> std::string encode(const Ts &...Values) {
  static_assert(!(std::is_pointer_v<Ts> || ...), "pass a StringRef");
  std::string Bytes;
  (detail::write(Bytes, Values), ...);
  return Bytes;
}

/// Nothing if the bytes are too few or too many.
template <class T> std::optional<T> decode(llvm::StringRef Bytes) {
  T Value;
  if (!detail::read(Bytes, Value) || !Bytes.empty())
    return std::nullopt;
  return Value;
}

inline Hash hashBytes(llvm::StringRef Bytes) {
  return llvm::xxh3_64bits(Bytes);
}

/// The same in every run, unlike llvm::hash_combine.
template <class... Ts> Hash hashOf(const Ts &...Values) {
  return hashBytes(encode(Values...));
}

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_ARCHIVE_H
