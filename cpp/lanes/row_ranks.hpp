// Where one row's value stands in every window of a small fixed width, by comparing it with each.
//
// A vector holds neighbouring windows, so their j-th values are one unaligned load.
#pragma once

#include "lanes/values.hpp"

namespace ordstat {

// So few windows would leave lanes idle. Each is compared a vector of its values at a time.
template <class L>
bool are_few_to_compare(int64_t count) {
  return 2 * count <= Vec<L>::lanes;
}

// Counts the values below the one that is `own` rows into each window, and those not above it.
// Unless the windows are few, the values and both outputs need room for one more vector.
template <class L>
ORDSTAT_LOOP void compare_with_own(const L* values, int64_t count, int64_t width, int64_t own,
                                   int32_t* below, int32_t* through) {
  using V = Vec<L>;
  using Index = LaneIndex<L>;
  const auto compare = [&]<int Held>(int64_t first) {
    V owns[Held];
    Vec<Index> lower[Held], higher[Held];
    unrolled<Held>([&](int h) {
      owns[h] = V::load(values + first + h * V::lanes + own);
      lower[h] = higher[h] = broadcast<Index>(0);
    });
    for (int64_t j = 0; j < width; ++j)
      unrolled<Held>([&](int h) {
        const V other = V::load(values + first + h * V::lanes + j);
        lower[h] = count_less(lower[h], other, owns[h]);
        higher[h] = count_less(higher[h], owns[h], other);
      });
    Index lowers[Held * V::lanes], highers[Held * V::lanes];
    unrolled<Held>([&](int h) {
      lower[h].store(lowers + h * V::lanes);
      higher[h].store(highers + h * V::lanes);
    });
    for (int i = 0; i < Held * V::lanes; ++i) below[first + i] = int32_t(lowers[i]);
    for (int i = 0; i < Held * V::lanes; ++i) through[first + i] = int32_t(width - highers[i]);
  };
  const bool are_few = are_few_to_compare<L>(count);
  for (int64_t i = 0; are_few && i < count; ++i) {
    Index lower = 0, higher = 0;
    for (int64_t j = 0; j < width; ++j)
      lower += values[i + j] < values[i + own], higher += values[i + own] < values[i + j];
    below[i] = int32_t(lower), through[i] = int32_t(width - higher);
  }
  int64_t first = are_few ? count : 0;
  for (; first + 2 * V::lanes < count; first += 3 * V::lanes) compare.template operator()<3>(first);
  for (; first < count; first += V::lanes) compare.template operator()<1>(first);
}

// The ranks from 1, in which equal values get a share of the way from the first's to the last's.
// A `through` of 0 stands for a missing value. Without `counts`, windows are full.
ORDSTAT_LOOP inline void to_ranks(const int32_t* __restrict below,
                                  const int32_t* __restrict through, const Spans spans,
                                  const int32_t* __restrict counts, int32_t width, double tie_share,
                                  bool as_percent, double* __restrict out) {
  with_step(spans.starts.step, [&](auto step) {
    for (int64_t i = 0; i < spans.size; ++i) {
      // Missing values are at the top, where they tie with an infinity.
      const int32_t count = counts ? counts[i] : width, first = below[i * step] + 1;
      const int32_t last = lesser(count, through[i * step]);
      out[i] = last ? first + (last - first) * tie_share : gap_mark<double>();
    }
  });
  for (int64_t i = 0; as_percent && i < spans.size; ++i) out[i] /= counts ? counts[i] : width;
}

// Signed ranks of windows at every row, from -1 for the lowest value to 1 for the highest. Equal
// values get their average, and a value that is alone gets 0.
template <class Real>
ORDSTAT_LOOP void to_signed_ranks(const int32_t* __restrict below,
                                  const int32_t* __restrict through, int64_t size,
                                  const int32_t* __restrict counts, int32_t width,
                                  Real* __restrict out) {
  const auto put = [&](auto count_of) {
    for (int64_t i = 0; i < size; ++i) {
      const int32_t count = count_of(i), last = lesser(count, through[i]);
      const Real twice = Real(int32_t(uint32_t(below[i]) + last - 1)) / Real(count - 1);
      out[i] = !last ? gap_mark<Real>() : count == 1 ? 0 : twice - 1;
    }
  };
  if (counts) put([=](int64_t i) { return counts[i]; });
  else put([=](int64_t) { return width; });
}

}  // namespace ordstat
