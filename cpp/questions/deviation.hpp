// The median absolute deviation of a span, from O(log n) selections.
//
// Distances from the median rise in both directions from the middle rank, so they are two sorted
// lists, and their median is found by searching for how many come from the lower one. Neighbouring
// windows split at nearly the same place, so the search starts from the last answer.
#pragma once

#include <cmath>

#include "base/search.hpp"
#include "base/series.hpp"
#include "loops/interpolate.hpp"

namespace ordstat {

// Distances between floats, rounded as NumPy's would be.
struct RealDistances {
  using Distance = double;
  double median;

  RealDistances(Key low, Key high) : median(between(real_of(low), real_of(high), 0.5)) {}

  double to(Key key) const { return real_of(key) == median ? 0 : std::abs(real_of(key) - median); }
  double combine(double near, double far) const { return between(near, far, 0.5); }
};

// Exact distances between integers, measured from the nearer of the two middle values. The median
// lies half their gap further away, so the answer is given doubled. It never exceeds the range.
struct WholeDistances {
  using Distance = uint64_t;
  Key low, high;

  uint64_t to(Key key) const { return key <= low ? distance(key, low) : distance(high, key); }
  uint64_t combine(uint64_t near, uint64_t far) const { return distance(low, high) + near + far; }
};

// `split` carries the number of distances taken from below from one span to the next.
template <class Distances, class Span>
typename Distances::Distance deviation(const Span& span, int64_t& split) {
  const int64_t count = span.count(), middle = count / 2, wanted = (count + 1) / 2;
  if (!count) return 0;
  const Key high = span.key(middle);
  const Distances distances{count % 2 ? high : span.key(middle - 1), high};
  const auto lower = [&](int64_t i) { return distances.to(span.key(middle - 1 - i)); };
  const auto upper = [&](int64_t i) { return distances.to(span.key(middle + i)); };

  split =
      first_near(split, 0, middle, [&](int64_t i) { return lower(i) >= upper(wanted - 1 - i); });
  const int64_t rest = wanted - split;
  const auto near = !split  ? upper(rest - 1)
                    : !rest ? lower(split - 1)
                            : std::max(lower(split - 1), upper(rest - 1));
  if (count % 2) return distances.combine(near, near);
  const auto far = !split ? lower(0) : !rest ? upper(0) : std::min(lower(split), upper(rest));
  return distances.combine(near, far);
}

}  // namespace ordstat
