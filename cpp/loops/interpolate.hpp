// The value a fraction of the way from one value to the next.
//
// The arithmetic is NumPy's, from the nearer end, so that results agree to the last bit. Unlike
// NumPy's it cannot overflow, and it treats infinities as values.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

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

// These write one `Interpolated` value for each pair. `high` has the type and size of `low`, and
// the fractions lie in [0, 1).
void interpolate(const Series& low, const void* high, double fraction, void* out);
void interpolate(const Series& low, const void* high, const double* fractions, void* out);
void average(const Series& low, const void* high, void* out);

}  // namespace ordstat
