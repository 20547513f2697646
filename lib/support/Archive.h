// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Bytes and hashes of plain data, for the cache and for worker processes.
///
/// Covers numbers, strings, vectors and aggregates of those, so a new field
/// needs no code. The bytes are private to one build.

#ifndef CUDALEAK_SUPPORT_ARCHIVE_H
#define CUDALEAK_SUPPORT_ARCHIVE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/xxhash.h"
#include <algorithm>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace cudaleak {

using Hash = uint64_t;

namespace detail {

struct AnyField {
  template <class T> operator T() const;
};

template <class T, class... Fields> consteval size_t countFields() {
  if constexpr (requires { T{Fields()..., AnyField()}; })
    return countFields<T, Fields..., AnyField>();
  else
    return sizeof...(Fields);
}

template <class T> auto fieldsOf(T &Value) {
#define CUDALEAK_WITH_FIELDS(...)                                              \
  if constexpr (Count == std::size({__VA_ARGS__})) {                           \
    auto &[__VA_ARGS__] = Value;                                               \
    return std::tie(__VA_ARGS__);                                              \
  }
  constexpr size_t Count = countFields<std::remove_const_t<T>>();
  enum { A, B, C, D, E, F, G, H, I, J, K, L };
  CUDALEAK_WITH_FIELDS(A, B)
  CUDALEAK_WITH_FIELDS(A, B, C)
  CUDALEAK_WITH_FIELDS(A, B, C, D)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L)
#undef CUDALEAK_WITH_FIELDS
}

template <class T>
concept Sequence = requires(T Value) { Value.data() + Value.size(); };

template <class T> void write(std::string &Out, const T &Value) {
  if constexpr (std::is_scalar_v<T>) {
    Out.append(reinterpret_cast<const char *>(&Value), sizeof(T));
  } else if constexpr (Sequence<T>) {
    write(Out, static_cast<uint32_t>(Value.size()));
    if constexpr (std::is_scalar_v<typename T::value_type>)
      Out.append(reinterpret_cast<const char *>(Value.data()),
                 Value.size() * sizeof(typename T::value_type));
    else
      for (const auto &Element : Value)
        write(Out, Element);
  } else {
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
  if constexpr (std::is_scalar_v<T>) {
    return readBytes(In, &Value, sizeof(T));
  } else if constexpr (Sequence<T>) {
    uint32_t Size;
    if (!read(In, Size) || Size > In.size())
      return false;
    Value.resize(Size);
    if constexpr (std::is_scalar_v<typename T::value_type>)
      return readBytes(In, Value.data(), Size * sizeof(typename T::value_type));
    else
      return std::all_of(Value.begin(), Value.end(),
                         [&](auto &Element) { return read(In, Element); });
  } else {
    return std::apply(
        [&](auto &...Fields) { return (read(In, Fields) && ...); },
        fieldsOf(Value));
  }
}

} // namespace detail

template <class... Ts> std::string encode(const Ts &...Values) {
  std::string Bytes;
  (detail::write(Bytes, Values), ...);
  return Bytes;
}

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
