// The vector primitives on AVX-512. See vec.hpp for what each one means.
#pragma once

#include <immintrin.h>

#include <bit>
#include <cstdint>

#include "simd/lane_orders.hpp"

namespace ordstat {

using SortLane = int64_t;

template <class T>
struct Vec {
  static constexpr int lanes = 64 / sizeof(T);
  __m512i bits;

  static Vec load(const void* from) { return {_mm512_loadu_si512(from)}; }
  void store(void* to) const { _mm512_storeu_si512(to, bits); }

  __m512d doubles() const { return _mm512_castsi512_pd(bits); }
  __m512 floats() const { return _mm512_castsi512_ps(bits); }
};

template <class T>
Vec<T> broadcast(T value) {
  if constexpr (sizeof(T) == 1) return {_mm512_set1_epi8(std::bit_cast<char>(value))};
  else if constexpr (sizeof(T) == 2) return {_mm512_set1_epi16(std::bit_cast<int16_t>(value))};
  else if constexpr (sizeof(T) == 4) return {_mm512_set1_epi32(std::bit_cast<int32_t>(value))};
  else return {_mm512_set1_epi64(std::bit_cast<int64_t>(value))};
}

// clang-format off
inline Vec<double> min(Vec<double> a, Vec<double> b) { return {_mm512_castpd_si512(_mm512_min_pd(a.doubles(), b.doubles()))}; }
inline Vec<double> max(Vec<double> a, Vec<double> b) { return {_mm512_castpd_si512(_mm512_max_pd(a.doubles(), b.doubles()))}; }
inline Vec<float> min(Vec<float> a, Vec<float> b) { return {_mm512_castps_si512(_mm512_min_ps(a.floats(), b.floats()))}; }
inline Vec<float> max(Vec<float> a, Vec<float> b) { return {_mm512_castps_si512(_mm512_max_ps(a.floats(), b.floats()))}; }
inline Vec<int64_t> min(Vec<int64_t> a, Vec<int64_t> b) { return {_mm512_min_epi64(a.bits, b.bits)}; }
inline Vec<int64_t> max(Vec<int64_t> a, Vec<int64_t> b) { return {_mm512_max_epi64(a.bits, b.bits)}; }
inline Vec<int32_t> min(Vec<int32_t> a, Vec<int32_t> b) { return {_mm512_min_epi32(a.bits, b.bits)}; }
inline Vec<int32_t> max(Vec<int32_t> a, Vec<int32_t> b) { return {_mm512_max_epi32(a.bits, b.bits)}; }
inline Vec<int32_t> operator+(Vec<int32_t> a, Vec<int32_t> b) { return {_mm512_add_epi32(a.bits, b.bits)}; }
inline Vec<int64_t> operator+(Vec<int64_t> a, Vec<int64_t> b) { return {_mm512_add_epi64(a.bits, b.bits)}; }
inline Vec<uint16_t> min(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm512_min_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> max(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm512_max_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> excess(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm512_subs_epu16(a.bits, b.bits)}; }
inline Vec<uint16_t> operator-(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm512_sub_epi16(a.bits, b.bits)}; }
inline Vec<uint8_t> min(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm512_min_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> max(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm512_max_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> excess(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm512_subs_epu8(a.bits, b.bits)}; }
inline Vec<uint8_t> operator-(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm512_sub_epi8(a.bits, b.bits)}; }
inline Vec<uint16_t> operator+(Vec<uint16_t> a, Vec<uint16_t> b) { return {_mm512_add_epi16(a.bits, b.bits)}; }
inline Vec<uint32_t> operator+(Vec<uint32_t> a, Vec<uint32_t> b) { return {_mm512_add_epi32(a.bits, b.bits)}; }
inline Vec<int16_t> min(Vec<int16_t> a, Vec<int16_t> b) { return {_mm512_min_epi16(a.bits, b.bits)}; }
inline Vec<int16_t> max(Vec<int16_t> a, Vec<int16_t> b) { return {_mm512_max_epi16(a.bits, b.bits)}; }
inline Vec<int16_t> operator-(Vec<int16_t> a, Vec<int16_t> b) { return {_mm512_sub_epi16(a.bits, b.bits)}; }
inline Vec<int32_t> operator-(Vec<int32_t> a, Vec<int32_t> b) { return {_mm512_sub_epi32(a.bits, b.bits)}; }
inline Vec<uint8_t> operator&(Vec<uint8_t> a, Vec<uint8_t> b) { return {_mm512_and_si512(a.bits, b.bits)}; }
inline uint64_t zero_bytes(Vec<uint8_t> v) { return _mm512_testn_epi8_mask(v.bits, v.bits); }
inline uint32_t less(Vec<int16_t> a, Vec<int16_t> b) { return _mm512_cmplt_epi16_mask(a.bits, b.bits); }
inline uint32_t less(Vec<int32_t> a, Vec<int32_t> b) { return _mm512_cmplt_epi32_mask(a.bits, b.bits); }
inline uint32_t less(Vec<int64_t> a, Vec<int64_t> b) { return _mm512_cmplt_epi64_mask(a.bits, b.bits); }
inline uint32_t less(Vec<float> a, Vec<float> b) { return _mm512_cmp_ps_mask(a.floats(), b.floats(), _CMP_LT_OQ); }
inline uint32_t less(Vec<double> a, Vec<double> b) { return _mm512_cmp_pd_mask(a.doubles(), b.doubles(), _CMP_LT_OQ); }
// clang-format on

template <class T, class N>
Vec<N> count_less(Vec<N> count, Vec<T> a, Vec<T> b) {
  if constexpr (sizeof(T) == 8)
    return {_mm512_mask_add_epi64(count.bits, less(a, b), count.bits, _mm512_set1_epi64(1))};
  else if constexpr (sizeof(T) == 4)
    return {_mm512_mask_add_epi32(count.bits, less(a, b), count.bits, _mm512_set1_epi32(1))};
  else return {_mm512_mask_add_epi16(count.bits, less(a, b), count.bits, _mm512_set1_epi16(1))};
}

inline Vec<uint8_t> to_bytes(Vec<uint16_t> a, Vec<uint16_t> b) {
  const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
  return {_mm512_permutexvar_epi64(order, _mm512_packs_epi16(a.bits, b.bits))};
}

template <class T, class N>
Vec<N> if_less(Vec<T> a, Vec<T> b, Vec<N> then, Vec<N> otherwise) {
  if constexpr (sizeof(T) == 8)
    return {_mm512_mask_blend_epi64(less(a, b), otherwise.bits, then.bits)};
  else return {_mm512_mask_blend_epi32(less(a, b), otherwise.bits, then.bits)};
}

template <class T>
void zip(Vec<T>& a, Vec<T>& b) {
  const __m512i left = a.bits, right = b.bits;
  if constexpr (sizeof(T) == 8) {
    const __m512i low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    a.bits = _mm512_permutex2var_epi64(left, low, right);
    b.bits = _mm512_permutex2var_epi64(left, _mm512_add_epi64(low, _mm512_set1_epi64(4)), right);
  } else {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    a.bits = _mm512_permutex2var_epi32(left, low, right);
    b.bits = _mm512_permutex2var_epi32(left, _mm512_add_epi32(low, _mm512_set1_epi32(8)), right);
  }
}

template <class T>
Vec<T> marked_first(Vec<T> v, uint32_t mask) {
  if constexpr (sizeof(T) == 8) {
    const __m128i order = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(&lane_orders<8>[mask]));
    return {_mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(order), v.bits)};
  } else {
    return {_mm512_mask_expand_epi32(_mm512_maskz_compress_epi32(__mmask16(mask), v.bits),
                                     __mmask16(~0u << std::popcount(mask)),
                                     _mm512_maskz_compress_epi32(__mmask16(~mask), v.bits))};
  }
}

template <int Flip>
Vec<SortLane> swap_lanes(Vec<SortLane> v) {
  const __m512i lane = _mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7);
  return {_mm512_permutexvar_epi64(_mm512_xor_si512(lane, _mm512_set1_epi64(Flip)), v.bits)};
}

template <int Bit>
Vec<SortLane> blend_lanes(Vec<SortLane> clear, Vec<SortLane> set) {
  return {_mm512_mask_blend_epi64(Bit == 1 ? 0xAA : Bit == 2 ? 0xCC : 0xF0, clear.bits, set.bits)};
}

}  // namespace ordstat
