// Counting and finding bits in one 64-bit word.
#pragma once

#include <bit>
#include <cstdint>

#include "simd/vec.hpp"

namespace ordstat {

// The lowest `count` bits, for a count below 64.
inline uint64_t low_bits(int count) { return (uint64_t(1) << count) - 1; }

// The index of the set bit that has k set bits below it. There must be one.
inline int select_bit(uint64_t word, int k) {
#if defined(ORDSTAT_AVX2) || defined(ORDSTAT_AVX512)
  return std::countr_zero(_pdep_u64(uint64_t(1) << k, word));
#else
  // Count the bits of all eight bytes at once, find the byte, then strip its lowest bits.
  constexpr uint64_t ones = 0x0101010101010101, tops = ones << 7;
  uint64_t counts = word - (word >> 1 & ones * 0x55);
  counts = (counts & ones * 0x33) + (counts >> 2 & ones * 0x33);
  const uint64_t running = ((counts + (counts >> 4)) & ones * 0x0F) * ones;
  const int skipped = int(((((k * ones | tops) - running) & tops) >> 7) * ones >> 56) * 8;
  uint64_t byte = word >> skipped;
  for (k -= int(running << 8 >> skipped & 0xFF); k > 0; --k) byte &= byte - 1;
  return skipped + std::countr_zero(byte);
#endif
}

// A word with the bit `index - base`, or 0 if it has no such bit.
inline uint64_t bit_at(int32_t index, int64_t base) {
  const uint64_t offset = uint32_t(index) - uint32_t(base);
  return uint64_t(offset < 64) << (offset & 63);
}

// The same for four indices.
ORDSTAT_INLINE void bits_at(const int32_t* indices, int32_t base, uint64_t* words) {
#if defined(ORDSTAT_AVX2) || defined(ORDSTAT_AVX512)
  const __m128i given = _mm_loadu_si128(reinterpret_cast<const __m128i*>(indices));
  const __m256i offsets = _mm256_cvtepu32_epi64(_mm_sub_epi32(given, _mm_set1_epi32(base)));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(words),
                      _mm256_sllv_epi64(_mm256_set1_epi64x(1), offsets));
#else
  for (int i = 0; i < 4; ++i) words[i] = bit_at(indices[i], base);
#endif
}

// Calls visit(index) for each set bit, lowest first.
template <class Visit>
void each_bit(uint64_t word, Visit visit) {
  for (; word; word &= word - 1) visit(std::countr_zero(word));
}

}  // namespace ordstat
