// Values as 128-bit integers, or terms, that add and subtract without rounding.
//
// An integer is its own term. Floats fall into tiers of 32 powers of two, and a float's term is its
// value in the unit of its tier. Structures add the terms of all tiers together, wrapping around.
// A difference of two such totals is still exact whenever the values between them share one tier,
// and since tiers follow the order of the values, any run of ranks can be cut into such pieces.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "base/series.hpp"

namespace ordstat {

struct Int128 {
  uint64_t low = 0, high = 0;

  Int128 operator+(Int128 other) const {
    return {low + other.low, high + other.high + (low + other.low < low)};
  }
  Int128 operator-(Int128 other) const {
    return {low - other.low, high - other.high - (low < other.low)};
  }
  Int128 negated_if(bool negates) const {
    const uint64_t flip = 0 - uint64_t(negates);
    return Int128{low ^ flip, high ^ flip} + Int128{negates, 0};
  }
  Int128 times(int64_t count) const {  // which is below 2 ** 32
    const uint64_t upper = (low >> 32) * count;
    return Int128{upper << 32, high * count + (upper >> 32)} +
           Int128{uint64_t(uint32_t(low)) * count, 0};
  }
  Int128& operator+=(Int128 other) { return *this = *this + other; }
  bool operator==(const Int128&) const = default;
};

// Tier b counts in units of 2 ** (32 * b + tier_zero_exponent). The offset puts all of
// 2 ** -16 to 2 ** 16, where most data lives, into one tier.
constexpr int tier_offset = 18;
constexpr int tier_zero_exponent = -1074 - tier_offset;

inline uint64_t magnitude(Key key) { return key < 0 ? 0 - uint64_t(key) : uint64_t(key); }

// The power of two, counted from tier zero's unit, of a float's last bit.
inline int scale_of(Key key) { return std::max(int(magnitude(key) >> 52), 1) - 1 + tier_offset; }

constexpr int highest_scale = 2046 + tier_offset;  // that of infinity

inline int tier_of(Key key) { return scale_of(key) / 32; }

// The highest key up to which all keys from this one on lie in its tier.
inline Key tier_end(Key key) {
  const auto start = [](int tier) {
    return Key(std::min(32 * tier - tier_offset + 1, 2047)) << 52;
  };
  const int tier = tier_of(key);
  return key < 0 && tier > 0 ? -start(tier) : start(tier + 1) - 1;
}

// A float's value in the unit of a scale, which is at most its own and less than 75 below that.
inline Int128 term_in_unit(Key key, int scale) {
  constexpr uint64_t leading_one = uint64_t(1) << 52;
  const uint64_t bits = magnitude(key);
  const uint64_t mantissa = bits < leading_one ? bits : bits % leading_one + leading_one;
  const int shift = (scale_of(key) - scale) & 127;
  const Int128 term = shift < 64 ? Int128{mantissa << shift, mantissa >> 1 >> (63 - shift)}
                                 : Int128{0, mantissa << (shift - 64)};
  return term.negated_if(key < 0);
}

inline Int128 term_of(Key key, const Series& series) {
  if (series.type == Type::u64) return {uint64_t(key ^ lowest_key), 0};
  if (!series.is_real()) return {uint64_t(key), uint64_t(key >> 63)};
  return term_in_unit(key, 32 * tier_of(key));
}

inline Int128 term_at(const Series& series, int64_t i) { return term_of(series.key(i), series); }

// Adds up to a few thousand terms in loops that can be vectorised: it keeps their sum modulo
// 2 ** 64, and the sum of what each has above its lowest 32 bits.
class TermSum {
 public:
  // Takes the keys of floats, and integers as they are.
  template <int N>
  void add(const Key* keys, const Series& series) {
    uint64_t wrapped = 0, upper = 0;
    if (series.is_real()) {
      for (int i = 0; i < N; ++i) {
        const uint64_t flip = 0 - uint64_t(keys[i] < 0), bits = (keys[i] ^ flip) - flip;
        const uint64_t above = (bits >> 52) - (bits >> 52 != 0);  // the scale, less its offset
        const uint64_t mantissa = bits - (above << 52), shift = (above + tier_offset) % 32;
        wrapped += (mantissa << shift ^ flip) - flip;
        upper += (mantissa >> (32 - shift) ^ flip) - flip;
      }
    } else {
      const uint64_t sign = series.type == Type::u64 ? 0 : uint64_t(1) << 31;
      for (int i = 0; i < N; ++i)
        wrapped += keys[i], upper += (uint64_t(keys[i]) >> 32 ^ sign) - sign;
    }
    wrapped_ += wrapped, upper_ += upper;
  }

  Int128 total() const {
    const uint64_t lower = wrapped_ - (upper_ << 32);
    return Int128{upper_ << 32, uint64_t(int64_t(upper_) >> 32)} +
           Int128{lower, uint64_t(int64_t(lower) >> 63)};
  }

 private:
  uint64_t wrapped_ = 0, upper_ = 0;
};

// With a unit within this many powers of two from 1, no quotient is subnormal or infinite.
constexpr int max_quick_exponent = 800;

// The double nearest to total * 2 ** exponent / divisor, ties to even, for a divisor below 2 ** 31.
inline double rounded_quotient(Int128 total, int exponent, uint64_t divisor) {
  const bool is_negative = int64_t(total.high) < 0;
  auto [low, high] = total.negated_if(is_negative);
  if (!high && !low) return 0;
  if (!high) high = std::exchange(low, 0), exponent -= 64;
  const int lead = std::countl_zero(high);
  high = high << lead | low >> 1 >> (63 - lead);
  low <<= lead;
  // Two steps of long division give over 64 bits. The lowest that is kept says if more would
  // follow.
  const uint64_t upper = high / divisor, rest = high % divisor << 32 | low >> 32;
  const uint64_t lower = rest / divisor << 32;
  const int room = std::countl_zero(upper);
  const bool is_inexact = rest % divisor | uint32_t(low) | lower << room;
  const uint64_t bits = upper << room | lower >> 1 >> (63 - room) | is_inexact;
  const uint64_t unit = uint64_t(1023 + exponent + 65 - lead - room) << 52;
  return double(int64_t(bits >> 1 | bits % 2)) *
         std::bit_cast<double>(unit | uint64_t(is_negative) << 63);
}

}  // namespace ordstat
