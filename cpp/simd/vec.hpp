// The few vector operations that the kernels need, for the instruction set being built.
//
// Each instruction set supplies `Vec<T>`, a register of `lanes` values, and:
//   broadcast(x)            x in every lane
//   min, max, +, -, &       lane by lane; min and max give their second argument for a tie or NaN
//   less(a, b)              a mask with bit i set where a[i] < b[i]
//   count_less(n, a, b)     n, with one added in each lane where a[i] < b[i]
//   if_less(a, b, x, y)     x in each lane where a[i] < b[i], and else y
//   zip(a, b)               interleave: a becomes a0 b0 a1 b1 ..., and b the second half of that
//   marked_first(v, mask)   the lanes whose bit is set, and then the others
//   swap_lanes<F>(v)        lane i takes the value of lane i ^ F
//   blend_lanes<B>(x, y)    lane i comes from y where i & B, else from x
//   excess(a, b)            for unsigned lanes of 8 or 16 bits: a - b, or 0 where b is greater
//   zero_bytes(v)           a mask with bit i set where v[i] is 0, for lanes of 8 bits
//   to_bytes(a, b)          a byte for each 16-bit lane of a and then of b, 0 only where that is
//   SortLane                the 64-bit type with the fastest min and max
// Everything else is written once, in terms of these.
#pragma once

#if defined(ORDSTAT_AVX512)
#include "simd/avx512.hpp"
#elif defined(ORDSTAT_AVX2)
#include "simd/avx2.hpp"
#else
#include "simd/portable.hpp"
#endif

#include <algorithm>
#include <bit>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/inlining.hpp"

namespace ordstat {

// The integer that is as wide as a lane of T, for counts and positions beside its values.
template <class T>
using LaneIndex = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

// No value is above `top`, or below `bottom`.
template <class T, class Limits = std::numeric_limits<T>>
constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
template <class T, class Limits = std::numeric_limits<T>>
constexpr T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::min();

// `std::min` and `std::max` return references, which can keep a loop from being vectorised.
template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

// The bytes further on need not exist.
inline void prefetch(const void* near, int bytes_further = 0) {
  [[maybe_unused]] const char* address =
      reinterpret_cast<const char*>(uintptr_t(near) + bytes_further);
#if defined(__GNUC__)
  __builtin_prefetch(address);
#elif defined(ORDSTAT_AVX2) || defined(ORDSTAT_AVX512)
  _mm_prefetch(address, _MM_HINT_T0);
#endif
}

// first, first + 1, ...
template <class T>
Vec<T> counting_from(T first) {
  T lanes[Vec<T>::lanes];
  for (int i = 0; i < Vec<T>::lanes; ++i) lanes[i] = T(i);
  return Vec<T>::load(lanes) + broadcast(first);
}

// For an unaligned vector that goes into a comparator. GCC would load it again for each use.
template <class T>
ORDSTAT_INLINE Vec<T> load_once(const T* from) {
  Vec<T> loaded = Vec<T>::load(from);
#if defined(__GNUC__) && (defined(ORDSTAT_AVX2) || defined(ORDSTAT_AVX512))
  asm("" : "+v"(loaded.bits));
#endif
  return loaded;
}

// A comparator of a sorting network.
template <class T>
ORDSTAT_INLINE void order(Vec<T>& low, Vec<T>& high) {
  const Vec<T> smaller = min(low, high);
  high = max(low, high);
  low = smaller;
}

// A comparator for integers. Intel has one port for their minimum and maximum, and two for this
// logic.
template <class T>
ORDSTAT_INLINE void order_integers(Vec<T>& low, Vec<T>& high) {
#if defined(ORDSTAT_AVX512)
  const Vec<T> smaller = min(low, high);
  high.bits = _mm512_ternarylogic_epi64(low.bits, high.bits, smaller.bits, 0x96);  // exclusive or
  low = smaller;
#else
  order(low, high);
#endif
}

// Calls step(0) ... step(N - 1) with no loop, so that arrays of vectors stay in registers.
template <class Step, int... I>
ORDSTAT_INLINE void unrolled(Step step, std::integer_sequence<int, I...>) {
  // Clang nests a fold only 256 deep, and a list is evaluated in order too.
  [[maybe_unused]] const bool steps[] = {true, (step(I), true)...};
}

template <int N, class Step>
ORDSTAT_INLINE void unrolled(Step step) {
  unrolled(step, std::make_integer_sequence<int, N>{});
}

// Transposes a square of lanes x lanes values. Each round of zips rotates their index by one bit.
template <class T, int Done = 1>
ORDSTAT_INLINE void transpose(Vec<T>* rows) {
  constexpr int lanes = Vec<T>::lanes;
  Vec<T> next[lanes];
  unrolled<lanes / 2>([&](int i) {
    next[2 * i] = rows[i];
    next[2 * i + 1] = rows[i + lanes / 2];
    zip(next[2 * i], next[2 * i + 1]);
  });
  unrolled<lanes>([&](int i) { rows[i] = next[i]; });
  if constexpr (Done * 2 < lanes) transpose<T, Done * 2>(rows);
}

// Transposes squares until they cover at least a vector's worth of rows. load(row, i) gives the
// i-th vector of the square at that row, and store(row, i, vector) takes it.
template <class T, class Load, class Store>
ORDSTAT_INLINE void transposing(int64_t rows, Load load, Store store) {
  constexpr int lanes = Vec<T>::lanes;
  for (int64_t next = 0; next < rows; next += lanes) {
    const int64_t row = lesser(next, rows - lanes);
    Vec<T> square[lanes];
    unrolled<lanes>([&](int i) { square[i] = load(row, i); });
    transpose(square);
    unrolled<lanes>([&](int i) { store(row, i, square[i]); });
  }
}

// A mask with bit i set where values[i] < limit, for N values (at most 64).
template <int N, class T>
ORDSTAT_INLINE uint64_t mask_below(const T* values, T limit) {
  constexpr int lanes = Vec<T>::lanes;
  const Vec<T> limits = broadcast(limit);
  uint64_t mask = 0;
  unrolled<N / lanes>([&](int i) {
    mask |= uint64_t(less(Vec<T>::load(values + i * lanes), limits)) << (i * lanes);
  });
  return mask;
}

// A mask of which among N positions lie in [start, stop).
template <int N = 64>
ORDSTAT_INLINE uint64_t mask_within(const int32_t* positions, int64_t start, int64_t stop) {
  return mask_below<N>(positions, int32_t(stop)) & ~mask_below<N>(positions, int32_t(start));
}

}  // namespace ordstat
