// The vector primitives on AVX2. See vec.hpp for what each one means.
#pragma once

#include <immintrin.h>

#include <bit>
#include <cstdint>

#include "simd/lane_orders.hpp"

namespace ordstat {

using SortLane = double;  // AVX2 has a one-step minimum for doubles, and none for 64-bit integers.

template <class T>
struct Vec {
  static constexpr int lanes = 32 / sizeof(T);
  __m256i bits;

  static Vec load(const void* from) {
    return {_mm256_loadu_si256(static_cast<const __m256i*>(from))};
  }
  void store(void* to) const { _mm256_storeu_si256(static_cast<__m256i*>(to), bits); }

  __m256d doubles() const { return _mm256_castsi256_pd(bits); }
  __m256 floats() const { return _mm256_castsi256_ps(bits); }
};

template <class T>
Vec<T> broadcast(T value) {
  if constexpr (sizeof(T) == 1) return {_mm256_set1_epi8(std::bit_cast<char>(value))};
  else if constexpr (sizeof(T) == 2) return {_mm256_set1_epi16(std::bit_cast<int16_t>(value))};
  else if constexpr (sizeof(T) == 4) return {_mm256_set1_epi32(std::bit_cast<int32_t>(value))};
  else return {_mm256_set1_epi64x(std::bit_cast<int64_t>(value))};
}

// clang-format off
inline Vec<double> min(Vec<double> a, Vec<double> b) { return {_mm256_castpd_si256(_mm256_min_pd(a.doubles(), b.doubles()))}; }
inline Vec<double> max(Vec<double> a, Vec<double> b) { return {_mm256_castpd_si256(_mm256_max_pd(a.doubles(), b.doubles()))}; }
inline Vec<float> min(Vec<float> a, Vec<float> b) { return {_mm256_castps_si256(_mm256_min_ps(a.floats(), b.floats()))}; }
inline Vec<float> max(Vec<float> a, Vec<float> b) { return {_mm256_castps_si256(_mm256_max_ps(a.floats(), b.floats()))}; }
inline Vec<int64_t> min(Vec<int64_t> a, Vec<int64_t> b) { return {_mm256_blendv_epi8(a.bits, b.bits, _mm256_cmpgt_epi64(a.bits, b.bits))}; }
inline Vec<int64_t> max(Vec<int64_t> a, Vec<int64_t> b) { return {_mm256_blendv_epi8(b.bits, a.bits, _mm256_cmpgt_epi64(a.bits, b.bits))}; }
inline Vec<int32_t> min(Vec<int32_t> a, Vec<int32_t> b) { return {_mm256_min_epi32(a.bits, b.bits)}; }
inline Vec<int32_t> max(Vec<int32_t> a, Vec<int32_t> b) { return {_mm256_max_epi32(a.bits, b.bits)}; }
inline Vec<int32_t> operator+(Vec<int32_t> a, Vec<int32_t> b) { return {_mm256_add_epi32(a.bits, b.bits)}; }
inline Vec<int64_t> operator+(Vec<int64_t> a, Vec<int64_t> b) { return {_mm256_add_epi64(a.bits, b.bits)}; }
inline Vec<uint16_t> min(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm256_min_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> max(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm256_max_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> excess(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm256_subs_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> operator-(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm256_sub_epi16(a.bits, b.bits)}; }
inline Vec<uint8_t> min(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm256_min_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> max(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm256_max_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> excess(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm256_subs_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> operator-(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm256_sub_epi8(a.bits, b.bits)}; }
inline Vec<uint16_t> operator+(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm256_add_epi16(a.bits, b.bits)}; }
inline Vec<uint32_t> operator+(Vec<uint32_t> a, Vec<uint32_t> b) { return {_mm256_add_epi32(a.bits, b.bits)}; }
inline Vec<int16_t> min(Vec<int16_t> a, Vec<int16_t> b) { return {_mm256_min_epi16(a.bits, b.bits)}; }
inline Vec<int16_t> max(Vec<int16_t> a, Vec<int16_t> b) { return {_mm256_max_epi16(a.bits, b.bits)}; }
inline Vec<int16_t> operator-(Vec<int16_t> a, Vec<int16_t> b) { return {_mm256_sub_epi16(a.bits, b.bits)}; }
inline Vec<int32_t> operator-(Vec<int32_t> a, Vec<int32_t> b) { return {_mm256_sub_epi32(a.bits, b.bits)}; }
inline Vec<uint8_t> operator&(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm256_and_si256(a.bits, b.bits)}; }
inline uint64_t zero_bytes(Vec<uint8_t> v) { return uint32_t(_mm256_movemask_epi8(_mm256_cmpeq_epi8(v.bits, _mm256_setzero_si256()))); }
inline uint32_t less(Vec<int32_t> a, Vec<int32_t> b) { return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b.bits, a.bits))); }
inline uint32_t less(Vec<int64_t> a, Vec<int64_t> b) { return _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpgt_epi64(b.bits, a.bits))); }
inline uint32_t less(Vec<float> a, Vec<float> b) { return _mm256_movemask_ps(_mm256_cmp_ps(a.floats(), b.floats(), _CMP_LT_OQ)); }
inline uint32_t less(Vec<double> a, Vec<double> b) { return _mm256_movemask_pd(_mm256_cmp_pd(a.doubles(), b.doubles(), _CMP_LT_OQ)); }
inline __m256i where_less(Vec<double> a, Vec<double> b) { return _mm256_castpd_si256(_mm256_cmp_pd(a.doubles(), b.doubles(), _CMP_LT_OQ)); }
inline __m256i where_less(Vec<float> a, Vec<float> b) { return _mm256_castps_si256(_mm256_cmp_ps(a.floats(), b.floats(), _CMP_LT_OQ)); }
inline __m256i where_less(Vec<int64_t> a, Vec<int64_t> b) { return _mm256_cmpgt_epi64(b.bits, a.bits); }
inline __m256i where_less(Vec<int32_t> a, Vec<int32_t> b) { return _mm256_cmpgt_epi32(b.bits, a.bits); }
inline __m256i where_less(Vec<int16_t> a, Vec<int16_t> b) { return _mm256_cmpgt_epi16(b.bits, a.bits); }
// clang-format on

template <class T, class N>
Vec<N> count_less(Vec<N> count, Vec<T> a, Vec<T> b) {
  if constexpr (sizeof(T) == 8) return {_mm256_sub_epi64(count.bits, where_less(a, b))};
  else if constexpr (sizeof(T) == 4) return {_mm256_sub_epi32(count.bits, where_less(a, b))};
  else return {_mm256_sub_epi16(count.bits, where_less(a, b))};
}

inline Vec<uint8_t> to_bytes(Vec<uint16_t> a, Vec<uint16_t> b) {
  return {_mm256_permute4x64_epi64(_mm256_packs_epi16(a.bits, b.bits), 0xD8)};
}

template <class T, class N>
Vec<N> if_less(Vec<T> a, Vec<T> b, Vec<N> then, Vec<N> otherwise) {
  return {_mm256_blendv_epi8(otherwise.bits, then.bits, where_less(a, b))};
}

template <class T>
void zip(Vec<T>& a, Vec<T>& b) {
  constexpr bool wide = sizeof(T) == 8;
  const __m256i low =
      wide ? _mm256_unpacklo_epi64(a.bits, b.bits) : _mm256_unpacklo_epi32(a.bits, b.bits);
  const __m256i high =
      wide ? _mm256_unpackhi_epi64(a.bits, b.bits) : _mm256_unpackhi_epi32(a.bits, b.bits);
  a.bits = _mm256_permute2x128_si256(low, high, 0x20);
  b.bits = _mm256_permute2x128_si256(low, high, 0x31);
}

template <class T>
Vec<T> marked_first(Vec<T> v, uint32_t mask) {
  const __m128i order =
      _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&lane_orders<Vec<T>::lanes>[mask]));
  return {_mm256_permutevar8x32_epi32(v.bits, _mm256_cvtepu8_epi32(order))};
}

template <int Flip>
Vec<SortLane> swap_lanes(Vec<SortLane> v) {
  constexpr int from = Flip | (1 ^ Flip) << 2 | (2 ^ Flip) << 4 | (3 ^ Flip) << 6;
  return {_mm256_permute4x64_epi64(v.bits, from)};
}

template <int Bit>
Vec<SortLane> blend_lanes(Vec<SortLane> clear, Vec<SortLane> set) {
  constexpr int halves = Bit == 1 ? 0xCC : 0xF0;
  return {_mm256_blend_epi32(clear.bits, set.bits, halves)};
}

}  // namespace ordstat
