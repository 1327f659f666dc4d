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
#include "simd/vec.hpp"

namespace ordstat {

// Distances between floats, rounded as NumPy's would be.
struct RealDistances {
  using Distance = double;
  double median;

  static RealDistances around(double middle) { return {middle}; }
  static RealDistances around(double low, double high) { return {between(low, high, 0.5)}; }
  static double value_of(Key key) { return real_of(key); }
  double to(double value) const { return value == median ? 0 : std::abs(value - median); }
  double middle(double only) const { return only; }
  double middle(double near, double far) const { return between(near, far, 0.5); }
};

// Exact distances between integers, measured from the nearer of the two middle values. The median
// lies half their gap further away, so the answer is given doubled. It never exceeds the range.
struct WholeDistances {
  using Distance = uint64_t;
  Key low, high;

  static WholeDistances around(Key middle) { return {middle, middle}; }
  static WholeDistances around(Key low, Key high) { return {low, high}; }
  static Key value_of(Key key) { return key; }
  uint64_t to(Key key) const {
    return distance(lesser(key, low), low) + distance(high, greater(key, high));
  }
  uint64_t middle(uint64_t only) const { return 2 * only; }
  uint64_t middle(uint64_t near, uint64_t far) const { return distance(low, high) + near + far; }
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
  const auto distances =
      count % 2 ? Distances::around(high) : Distances::around(value(middle - 1), high);
  const auto lower = [&](int64_t i) { return distances.to(value(middle - 1 - i)); };
  const auto upper = [&](int64_t i) { return distances.to(value(middle + i)); };

  split =
      first_near(split, 0, middle, [&](int64_t i) { return lower(i) >= upper(wanted - 1 - i); });
  const int64_t rest = wanted - split;
  const auto near = !split  ? upper(rest - 1)
                    : !rest ? lower(split - 1)
                            : std::max(lower(split - 1), upper(rest - 1));
  if (count % 2) return distances.middle(near);
  const auto far = !split ? lower(0) : !rest ? upper(0) : std::min(lower(split), upper(rest));
  return distances.middle(near, far);
}

// Writes the deviation of each span: the bits of a double for floats, and else an integer.
template <class Structure>
void deviations_of_each(Structure& structure, const Spans& spans, uint64_t* out) {
  int64_t split = 0;
  const auto answer = [&]<class Distances>() {
    structure.each(spans, [&](int64_t i, const auto& span) {
      const bool repeats =
          i && spans.starts[i] == spans.starts[i - 1] && spans.stops[i] == spans.stops[i - 1];
      out[i] = repeats ? out[i - 1] : std::bit_cast<uint64_t>(deviation<Distances>(span, split));
    });
  };
  if (structure.series().is_real()) answer.template operator()<RealDistances>();
  else answer.template operator()<WholeDistances>();
}

// Deviations without a search, for N columns of a few sorted values each, from the first one on.
// The n values nearest to the median are neighbours. So the n-th distance is the least, over all
// runs of n, of the greater of the two at its ends.
template <class Distances, int N, int Rows, int Columns, class T>
ORDSTAT_INLINE void deviations_of_few(const T (&sorted)[Rows][Columns], int first, int count,
                                      uint64_t* out) {
  using Distance = typename Distances::Distance;
  if (!count) return std::fill(out, out + N, 0);
  Distances distances[N];
  Distance away[Rows][N], least[2][N];
  const T *low = sorted[(count - 1) / 2] + first, *high = sorted[count / 2] + first;
  if (count % 2)
    for (int i = 0; i < N; ++i) distances[i] = Distances::around(low[i]);
  else
    for (int i = 0; i < N; ++i) distances[i] = Distances::around(low[i], high[i]);
  for (int rank = 0; rank < count; ++rank)
    for (int i = 0; i < N; ++i) away[rank][i] = distances[i].to(sorted[rank][first + i]);

  for (int which = 0, n = (count + 1) / 2; n <= count / 2 + 1; ++which, ++n) {
    Distance* best = least[which];
    for (int i = 0; i < N; ++i) best[i] = greater(away[0][i], away[n - 1][i]);
    for (int rank = 1; rank + n <= count; ++rank)
      for (int i = 0; i < N; ++i)
        best[i] = lesser(best[i], greater(away[rank][i], away[rank + n - 1][i]));
  }
  if (count % 2)
    for (int i = 0; i < N; ++i) out[i] = std::bit_cast<uint64_t>(distances[i].middle(least[0][i]));
  else
    for (int i = 0; i < N; ++i)
      out[i] = std::bit_cast<uint64_t>(distances[i].middle(least[0][i], least[1][i]));
}

}  // namespace ordstat
