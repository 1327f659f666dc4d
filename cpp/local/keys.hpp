// Values as integers of their own width and in the same order, which vectors compare quickest.
//
// Unlike a `Key`, -0.0 comes just before 0.0 here, so that a key can be turned back into its value.
#pragma once

#include "base/series.hpp"
#include "simd/vec.hpp"

namespace ordstat::local {

// Calls work(key) with the type of the keys of values of this size.
template <class Work>
void with_key_type(int item_size, Work work) {
  switch (item_size) {
    case 1: return work(uint8_t());
    case 2: return work(uint16_t());
    case 4: return work(int32_t());
    default: return work(int64_t());
  }
}

// Turns bits into keys, and keys back into bits.
template <class K>
class Recoder {
 public:
  explicit Recoder(const Series& values)
      : sign_(values.is_unsigned() == std::is_signed_v<K> ? K(K(1) << (8 * sizeof(K) - 1)) : 0),
        magnitude_(values.is_real() ? top<K> : 0) {}

  bool changes_nothing() const { return !sign_ && !magnitude_; }

  ORDSTAT_LOOP void recode(const K* from, int64_t size, K* to) const {
    const K sign = sign_, magnitude = magnitude_;
    for (int64_t i = 0; i < size; ++i) {
      if constexpr (std::is_signed_v<K>) to[i] = from[i] ^ sign ^ (from[i] < 0 ? magnitude : 0);
      else to[i] = from[i] ^ sign;
    }
  }

 private:
  K sign_, magnitude_;
};

struct Contents {
  bool has_missing = false;  // NaN or NaT
  bool has_both_zeros = false;
  bool are_keys = false;  // whether floats need no recoding, since none is negative
};

template <class Real>
ORDSTAT_LOOP Contents contents_of_reals(const LaneIndex<Real>* bits, int64_t size) {
  using Bits = LaneIndex<Real>;
  constexpr Bits infinity = std::bit_cast<Bits>(top<Real>);
  Bits signs = 0;
  for (int64_t first = 0; first < size && signs >= 0; first += 1024)
    for (int64_t i = first, stop = lesser(size, first + 1024); i < stop; ++i)
      signs |= bits[i] | (infinity - (bits[i] & top<Bits>));
  if (signs >= 0) return {.are_keys = true};

  Bits missing = 0, negative_zero = 0, zero = 0;
  for (int64_t i = 0; i < size; ++i) {
    missing |= infinity - (bits[i] & top<Bits>);
    negative_zero |= -Bits(bits[i] == bottom<Bits>);
    zero |= -Bits(bits[i] == 0);
  }
  return {missing < 0, negative_zero && zero};
}

inline Contents contents_of(const Series& values) {
  const auto* narrow = static_cast<const int32_t*>(values.data);
  const auto* wide = static_cast<const int64_t*>(values.data);
  if (values.type == Type::f32) return contents_of_reals<float>(narrow, values.size);
  if (values.type == Type::f64) return contents_of_reals<double>(wide, values.size);
  return {values.type == Type::ticks && std::count(wide, wide + values.size, lowest_key)};
}

}  // namespace ordstat::local
