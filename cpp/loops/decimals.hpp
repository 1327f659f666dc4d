// Short decimals count as they are written: 0.1 is one tenth, and not the float nearest to that.
//
// A float is a short decimal if it is the nearest to one whose digits its type tells apart with
// room to spare. That is any of up to 14 digits in float64, and of up to 5 in float32. Each value
// is judged alone, so no answer depends on the others or on where a series is cut.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "base/inlining.hpp"
#include "base/series.hpp"

namespace ordstat {

// The short decimals of one type of float. Its values come as doubles.
class Decimals {
 public:
  // `precision` is the type's stored bits: 52, 23 or 10.
  constexpr explicit Decimals(int precision, int spare_bits = 1)
      : bits_(precision - spare_bits), splitter_(double(int64_t(1) << (52 - precision)) + 1) {}

  bool is_double() const { return splitter_ == 2; }

  // The power of ten that makes whole numbers of the short decimals of this magnitude.
  double scale_for(double size) const {
    const int exponent = int(std::bit_cast<uint64_t>(size) >> 52 & 2047) - 1022;
    return powers[std::clamp((bits_ - exponent) * 1233 >> 12, 0, 22)];  // times log10(2)
  }

  // The decimal with these digits, as the type holds it. Veltkamp's split rounds it.
  double value_of(double digits, double scale) const {
    const double wide = digits / scale, split = wide * splitter_;
    return is_double() ? wide : split - (split - wide);
  }

  // The double nearest to a short decimal, or NaN for any other value.
  double as_written(double value) const {
    const double scale = scale_for(value), digits = std::rint(value * scale);
    return value_of(digits, scale) == value ? digits / scale : gap_mark<double>();
  }

 private:
  static constexpr std::array<double, 23> powers = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

  int bits_;
  double splitter_;
};

// The fraction of some seconds, to the nanosecond. The double nearest to 1700000000.1 is 95 ns low.
inline int64_t nanoseconds_in(double seconds) {
  constexpr Decimals decimals(52);
  const double whole = double(int64_t(seconds)), scale = decimals.scale_for(seconds);
  if (scale < 1e9 && seconds != whole)
    if (const double digits = std::rint(seconds * scale); digits / scale == seconds)
      return int64_t((digits - whole * scale) * (1e9 / scale));
  return std::llrint((seconds - whole) * 1e9);
}

// The lowest key at each float coordinate plus a shift, or `strict`ly beyond it.
//
// A coordinate is at that sum if it is so as floats add, or as short decimals do. A double next to
// a short decimal counts as one here, since arithmetic leaves 3 * 0.1 there.
ORDSTAT_LOOP inline void shift_keys(const Key* keys, int64_t size, double shift, Decimals decimals,
                                    bool strict, Key* out) {
  const Key slack = decimals.is_double();
  double scale = 0, step = 0;
  bool is_short_shift = false;
  for (int64_t i = 0; i < size; ++i) {
    const Key own = std::clamp(keys[i], lowest_key + 2, highest_key - 2);
    const double value = real_of(own);
    if (const double next = decimals.scale_for(std::max(std::abs(value), std::abs(shift)));
        next != scale) {
      scale = next, step = std::rint(shift * scale);
      is_short_shift = scale > 1 && step / scale == shift;
    }
    Key key = std::min(key_of(value + shift), highest_key - 2);
    if (is_short_shift) {
      const double digits = std::rint(value * scale);
      const Key written = key_of(decimals.value_of(digits + step, scale));
      const Key widest = strict ? std::max(key, written + slack) : std::min(key, written - slack);
      const Key nearest = key_of(decimals.value_of(digits, scale));
      key = distance(own - slack, nearest) <= uint64_t(2 * slack) ? widest : key;
    }
    // Rounding must not swallow a shift that is tiny beside the value.
    out[i] = shift < 0 ? std::min(key + strict, own) : std::max(key + strict, own + 1);
  }
}

// Weights of up to nine decimals as so many billionths. `are_long` marks all other weights, and
// `are_inexact` the short ones that no float is exactly. If there are none of the latter, it
// returns false and writes nothing.
ORDSTAT_LOOP inline bool count_billionths(const double* weights, int64_t size, int precision,
                                          uint64_t* billionths, uint8_t* are_long,
                                          uint8_t* are_inexact) {
  const Decimals decimals(precision, std::min(8, precision / 3));  // so few are short by chance
  const double noise = std::ldexp(1.0, 1 - precision);
  constexpr uint64_t none = ~uint64_t(0), fives = 1'953'125;  // those in a billion
  const auto read = [&](double weight) {
    const double scale = std::min(decimals.scale_for(weight), 1e9), scaled = weight * scale;
    const double digits = std::rint(scaled);
    const bool is_short = std::abs(scaled - digits) <= scaled * noise && weight >= 0 &&
                          weight < 9e9 && decimals.value_of(digits, scale) == weight;
    return is_short ? uint64_t(int64_t(digits) * int64_t(1e9 / scale)) : none;
  };
  const auto is_inexact = [&](uint64_t count) { return count != none && count % fives != 0; };
  if (std::none_of(weights, weights + size, [&](double each) { return is_inexact(read(each)); }))
    return false;
  for (int64_t i = 0; i < size; ++i) {
    const uint64_t count = read(weights[i]);
    are_long[i] = count == none, are_inexact[i] = is_inexact(count);
    billionths[i] = count == none ? 0 : count;
  }
  return true;
}

}  // namespace ordstat
