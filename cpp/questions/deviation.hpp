// The median absolute deviation of a span, from O(log n) selections.
//
// Distances from the median rise in both directions from the middle rank, so they are two sorted
// lists, and their median is found by searching for how many come from the lower one. Neighbouring
// windows split at nearly the same place, so the search starts from the last answer.
#pragma once

#include <cmath>

#include "base/search.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "loops/interpolate.hpp"

namespace ordstat {

// Distances between floats, rounded as NumPy's would be.
struct RealDistances {
  using Distance = double;
  double median;

  RealDistances(double low, double high) : median(between(low, high, 0.5)) {}

  static double value_of(Key key) { return real_of(key); }
  double to(double value) const { return value == median ? 0 : std::abs(value - median); }
  double combine(double near, double far) const { return between(near, far, 0.5); }
};

// Exact distances between integers, measured from the nearer of the two middle values. The median
// lies half their gap further away, so the answer is given doubled. It never exceeds the range.
struct WholeDistances {
  using Distance = uint64_t;
  Key low, high;

  static Key value_of(Key key) { return key; }
  uint64_t to(Key key) const {
    return distance(std::min(key, low), low) + distance(high, std::max(key, high));
  }
  uint64_t combine(uint64_t near, uint64_t far) const { return distance(low, high) + near + far; }
};

template <class T>
using DistancesOf = std::conditional_t<std::is_floating_point_v<T>, RealDistances, WholeDistances>;

// `split` carries the number of distances taken from below from one span to the next.
template <class Distances, class Span>
typename Distances::Distance deviation(const Span& span, int64_t& split) {
  const int64_t count = span.count(), middle = count / 2, wanted = (count + 1) / 2;
  if (!count) return 0;
  const auto value = [&](int64_t rank) { return Distances::value_of(span.key(rank)); };
  const auto high = value(middle);
  const Distances distances{count % 2 ? high : value(middle - 1), high};
  const auto lower = [&](int64_t i) { return distances.to(value(middle - 1 - i)); };
  const auto upper = [&](int64_t i) { return distances.to(value(middle + i)); };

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

// Writes the deviation of each span: the bits of a double for floats, and else an integer.
template <class Structure>
void deviations_of_each(Structure& structure, const Spans& spans, uint64_t* out) {
  int64_t split = 0;
  const auto answer = [&]<class Distances>() {
    structure.each(spans, [&](int64_t i, const auto& span) {
      out[i] = std::bit_cast<uint64_t>(deviation<Distances>(span, split));
    });
  };
  if (structure.series().is_real()) answer.template operator()<RealDistances>();
  else answer.template operator()<WholeDistances>();
}

// A span's deviation without a search, for a few sorted values. The n nearest to the median are neighbours,
// so the n-th distance is the least, over all n neighbours, of the greater of their ends' distances.
template <class Distances, class Sorted>
ORDSTAT_INLINE typename Distances::Distance deviation_of_few(int64_t count, Sorted value) {
  if (!count) return 0;
  const Distances distances{value((count - 1) / 2), value(count / 2)};
  const auto nth = [&](int64_t n) {
    const auto reach = [&](int64_t i) {
      return std::max(distances.to(value(i)), distances.to(value(i + n - 1)));
    };
    auto least = reach(0);
    for (int64_t i = 1; i + n <= count; ++i) least = std::min(least, reach(i));
    return least;
  };
  const auto near = nth((count + 1) / 2);
  return distances.combine(near, count % 2 ? near : nth(count / 2 + 1));
}

}  // namespace ordstat
