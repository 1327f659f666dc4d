// The value a fraction of the way from one value to the next.
//
// The arithmetic is NumPy's, from the nearer end, so that results agree to the last bit. Unlike
// NumPy's it cannot overflow, and it treats infinities as values.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/inlining.hpp"
#include "base/series.hpp"

namespace ordstat {

inline double across(double low, double high, double gap, double fraction) {
  const bool upper = fraction >= 0.5;
  const double value = (upper ? high : low) + gap * (upper ? fraction - 1 : fraction);
  return fraction == 0 ? low : value;
}

inline double between(double low, double high, double fraction) {
  if (std::isfinite(high - low) || fraction == 0) return across(low, high, high - low, fraction);
  if (std::isinf(low) || std::isinf(high)) return low + high;
  return 2 * across(low / 2, high / 2, high / 2 - low / 2, fraction);
}

inline Ticks between(Ticks low, Ticks high, double fraction) {
  fraction = fraction > 0 ? std::min(fraction, 1.0) : 0;  // or the casts below are undefined
  const double gap = double(distance(Key(low), Key(high)));
  return Ticks(fraction >= 0.5 ? uint64_t(high) - uint64_t(gap * (1 - fraction))
                               : uint64_t(low) + uint64_t(gap * fraction));
}

template <class T>
  requires std::is_integral_v<T>
double between(T low, T high, double fraction) {
  const double gap =
      sizeof(T) < 8 ? double(high) - double(low) : double(uint64_t(high) - uint64_t(low));
  return across(double(low), double(high), gap, fraction);
}

// Integers interpolate to doubles, and the other types to themselves.
template <class T>
using Interpolated = std::conditional_t<std::is_integral_v<T>, double, T>;

// `fractions` is one double for all, or points at one for each. They lie in [0, 1).
template <class T, class Fractions>
ORDSTAT_LOOP void interpolate(const T* low, const T* high, Fractions fractions,
                              Interpolated<T>* out, int64_t size) {
  const auto fraction = [=]([[maybe_unused]] int64_t i) {
    if constexpr (std::is_pointer_v<Fractions>) return fractions[i];
    else return fractions;
  };
  if constexpr (std::is_floating_point_v<T>) {
    // Try the plain formula, which vectorises, before the careful one.
    int64_t unusual = 0;
    for (int64_t i = 0; i < size; ++i) {
      const double gap = double(high[i]) - double(low[i]);
      out[i] = T(across(low[i], high[i], gap, fraction(i)));
      unusual += !(gap <= std::numeric_limits<double>::max());
    }
    if (!unusual) return;
  }
  for (int64_t i = 0; i < size; ++i)
    out[i] = Interpolated<T>(between(low[i], high[i], fraction(i)));
}

// The mean of two values, rounded once; for times, towards zero. It too cannot overflow.
template <class T>
Interpolated<T> mean_of(T low, T high) {
  if constexpr (std::is_same_v<T, Ticks>) {
    const Key a = Key(low), b = Key(high), floor = (a & b) + ((a ^ b) >> 1);
    return Ticks(floor + ((a ^ b) & (floor < 0)));
  } else if constexpr (std::is_same_v<T, double>) {
    const double sum = low + high, halves = low / 2 + high / 2;
    return std::abs(sum) <= std::numeric_limits<double>::max() ? sum / 2 : halves;
  } else if constexpr (sizeof(T) == 8) {  // the sums of the upper and lower words are exact
    const int64_t upper = (low >> 32) + (high >> 32),
                  lower = int64_t(uint32_t(low)) + uint32_t(high);
    return double(upper) * 0x1p31 + double(lower) / 2;
  } else {
    return Interpolated<T>((double(low) + double(high)) / 2);
  }
}

template <class T>
ORDSTAT_LOOP void average(const T* low, const T* high, Interpolated<T>* out, int64_t size) {
  for (int64_t i = 0; i < size; ++i) out[i] = mean_of(low[i], high[i]);
}

}  // namespace ordstat
