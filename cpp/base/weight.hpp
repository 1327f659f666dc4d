// Values as 128-bit integers that add and subtract without rounding.
//
// An integer weighs itself. Floats fall into bands of 32 powers of two, and a float weighs its
// value in the unit of its band. Structures add weights of all bands together, wrapping around.
// A difference of two such totals is still exact whenever the values between them share one band,
// and since bands follow the order of the values, any run of ranks can be cut into such pieces.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/series.hpp"

namespace ordstat {

struct Weight {
  uint64_t low = 0, high = 0;

  Weight operator+(Weight other) const {
    return {low + other.low, high + other.high + (low + other.low < low)};
  }
  Weight operator-(Weight other) const {
    return {low - other.low, high - other.high - (low < other.low)};
  }
  Weight& operator+=(Weight other) { return *this = *this + other; }
  bool operator==(const Weight&) const = default;
};

// Band b counts in units of 2 ** (32 * b + band_zero_exponent). The offset puts all of
// 2 ** -16 to 2 ** 16, where most data lives, into one band.
constexpr int band_offset = 18;
constexpr int band_zero_exponent = -1074 - band_offset;

inline uint64_t magnitude(Key key) { return key < 0 ? 0 - uint64_t(key) : uint64_t(key); }

// The power of two, counted from band zero's unit, of a float's last bit.
inline int scale_of(Key key) { return std::max(int(magnitude(key) >> 52), 1) - 1 + band_offset; }

inline int band_of(Key key) { return scale_of(key) / 32; }

// The highest key up to which all keys from this one on lie in its band.
inline Key band_end(Key key) {
  const auto start = [](int band) {
    return Key(std::min(32 * band - band_offset + 1, 2047)) << 52;
  };
  const int band = band_of(key);
  return key < 0 && band > 0 ? -start(band) : start(band + 1) - 1;
}

inline Weight weight_of(Key key, const Series& series) {
  if (series.type == Type::u64) return {uint64_t(key ^ lowest_key), 0};
  if (!series.is_real()) return {uint64_t(key), uint64_t(key >> 63)};
  constexpr uint64_t leading_one = uint64_t(1) << 52;
  const uint64_t bits = magnitude(key);
  const uint64_t mantissa = bits < leading_one ? bits : bits % leading_one + leading_one;
  const int shift = scale_of(key) % 32;
  const Weight weight{mantissa << shift, mantissa >> 1 >> (63 - shift)};
  return key < 0 ? Weight{} - weight : weight;
}

inline Weight weight_at(const Series& series, int64_t i) {
  return weight_of(series.key(i), series);
}

}  // namespace ordstat
