// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file
/// Gives access to the fields of any aggregate, in order.

#ifndef CUDALEAK_SUPPORT_FIELDS_H
#define CUDALEAK_SUPPORT_FIELDS_H

#include <cstddef>
#include <iterator>
#include <tuple>

namespace cudaleak {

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

} // namespace detail

/// A tuple of references to the fields of \p Value, which has at most 18.
template <class T> auto fieldsOf(T &Value) {
#define CUDALEAK_WITH_FIELDS(...)                                              \
  if constexpr (Count == std::size({__VA_ARGS__})) {                           \
    auto &[__VA_ARGS__] = Value;                                               \
    return std::tie(__VA_ARGS__);                                              \
  }
  constexpr size_t Count = detail::countFields<std::remove_const_t<T>>();
  enum { A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R };
  if constexpr (Count == 0)
    return std::tuple();
  CUDALEAK_WITH_FIELDS(A)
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
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M, N)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q)
  CUDALEAK_WITH_FIELDS(A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R)
#undef CUDALEAK_WITH_FIELDS
}

} // namespace cudaleak

#endif // CUDALEAK_SUPPORT_FIELDS_H
