// Floats as whole numbers of one unit, in two halves that vectors can add without rounding.
//
// Adding a large constant rounds a float to a multiple of that constant's last bit, and leaves the
// multiple in the low bits of the sum. What was rounded away is split again in the same way. A
// value that has bits below the unit is *inexact*, and its halves are then less than a unit off.
#pragma once

#include <bit>
#include <cmath>

#include "base/inlining.hpp"
#include "base/int128.hpp"
#include "simd/vec.hpp"

namespace ordstat {

inline double power_of_two(int exponent) {
  return std::bit_cast<double>(uint64_t(1023 + exponent) << 52);
}

class FixedPoint {
 public:
  static constexpr int most_bits = 48;  // 2 ** 31 values of twice as many bits add up in 128

  // A value is (upper - offset()) * 2 ** bits + lower units. It fits if upper < 2 ** bits.
  struct Halves {
    uint64_t upper, lower, is_inexact;
  };

  int bits, exponent;  // of each half, and of the unit

  // The finest in which values up to `largest` fit, among those that are not extremely far from 1.
  explicit FixedPoint(double largest, int half_bits = most_bits)
      : bits(half_bits),
        exponent(std::clamp(int(std::bit_cast<uint64_t>(largest) >> 52 & 2047) - 1020 - 2 * bits,
                            -max_quick_exponent, max_quick_exponent)),
        lowest_(-power_of_two(exponent + 2 * bits - 1)),
        floor_(power_of_two(exponent + bits + 52)),
        upper_bias_(floor_ - lowest_),
        lower_bias_(1.5 * power_of_two(exponent + 52)) {}

  uint64_t offset() const { return uint64_t(1) << (bits - 1); }

  // Both halves of a missing value are 0.
  ORDSTAT_INLINE Halves split(double given) const {
    const double value = given == given ? given : lowest_;
    const double upper = value + upper_bias_, rest = value - (upper - upper_bias_);
    const double lower = rest + lower_bias_;
    return {std::bit_cast<uint64_t>(upper) - std::bit_cast<uint64_t>(floor_),
            std::bit_cast<uint64_t>(lower) - std::bit_cast<uint64_t>(lower_bias_),
            0 - uint64_t(lower - lower_bias_ != rest)};
  }

 private:
  double lowest_, floor_, upper_bias_, lower_bias_;
};

// The greatest size among the finite values.
template <class T>
ORDSTAT_LOOP double largest_finite(const T* values, int64_t size) {
  int32_t largest = 0;
  for (int64_t i = 0; i < size; ++i) {
    const int32_t power = int32_t(std::bit_cast<uint64_t>(double(values[i])) >> 52 & 2047);
    largest = greater(largest, power == 2047 ? 0 : power);
  }
  return power_of_two(largest - 1023);
}

// An integer of under 2 ** 51 in size, in steps that AVX2 has.
ORDSTAT_INLINE double exactly(int64_t number) {
  constexpr double bias = 0x1.8p52;
  return std::bit_cast<double>(std::bit_cast<uint64_t>(bias) + uint64_t(number)) - bias;
}

constexpr int max_quick_total_bits = 102, max_quick_count_bits = 26;

// The double nearest to (upper * 2 ** 51 + lower) / count, within those limits, with no branch.
//
// A first quotient is corrected by its remainder, which is exact: its two parts of 26 and 27 bits
// are multiplied on their own. A correction lands on a tie only if the exact quotient is one.
ORDSTAT_INLINE double quick_quotient(int64_t upper, int64_t lower, double count) {
  const double high = exactly(upper) * 0x1p51, low = exactly(lower);
  const double total = high + low, lost = low - (total - high), first = total / count;
  const double head = std::bit_cast<double>(std::bit_cast<uint64_t>(first) >> 27 << 27);
  return first + (total - head * count - (first - head) * count + lost) / count;
}

// As `rounded_quotient`, which is several times slower.
ORDSTAT_INLINE double quotient(Int128 total, int exponent, int64_t count) {
  constexpr uint64_t reach = uint64_t(1) << (max_quick_total_bits - 64);
  if (total.high + reach >= 2 * reach || count >> max_quick_count_bits)
    return rounded_quotient(total, exponent, count);
  return quick_quotient(int64_t(total.high << 13 | total.low >> 51), int64_t(total.low << 13 >> 13),
                        double(count)) *
         power_of_two(exponent);
}

}  // namespace ordstat
