// A ruler laid along the values, which gives each a 30-bit mark. A higher value never gets a lower
// mark, and values beyond either end get the end's.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

#include "sort/sample.hpp"

namespace ordstat {

struct Scale {
  static constexpr int bits = 30;
  static constexpr int32_t marks = 1 << bits;

  double origin, marks_per_unit;

  ORDSTAT_INLINE int32_t mark(double value) const {
    return int32_t(std::min(marks - 1.0, std::max(0.0, (value - origin) * marks_per_unit)));
  }
};

// A scale over nearly all values, if the sample says that they spread along it fairly evenly.
inline std::optional<Scale> even_scale(const Series& values, const Sample& sample) {
  const int64_t size = sample.present();
  if (size < 2) return std::nullopt;
  const auto value = [&](int64_t rank) { return values.number_of(sample.sorted(rank)); };

  // A little room beyond the sample's ends, unless those are outliers.
  const double inner_low = value(size / 32), inner_high = value(size - 1 - size / 32);
  const double inner = inner_high - inner_low;
  const double low = std::max(value(0) - inner / 8, inner_low - inner / 2);
  const double high = std::min(value(size - 1) + inner / 8, inner_high + inner / 2);
  const Scale scale{low, Scale::marks / (high - low)};
  if (!std::isnormal(scale.marks_per_unit)) return std::nullopt;

  // An eighth of the values is dense if it has under a quarter of its share of the scale.
  const int64_t eighth = size / 8;
  int64_t dense = 0;
  for (int64_t r = 0; r + eighth < size; ++r)
    dense += sample.sorted(r + eighth) != sample.sorted(r) &&
             value(r + eighth) - value(r) < (high - low) / 32;
  return dense <= size / 3 ? std::optional(scale) : std::nullopt;
}

}  // namespace ordstat
