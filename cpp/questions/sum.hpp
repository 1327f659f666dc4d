// The exact sum, or mean, of the values with the ranks [first, stop) in a span.
#pragma once

#include <limits>

#include "questions/exact_sum.hpp"

namespace ordstat {

template <class Span>
ExactSum sum_of_integers(const Span& span, int64_t first, int64_t stop, bool mean) {
  ExactSum sum;
  sum.add(span.sum_of_lowest(stop) - span.sum_of_lowest(first), 0);
  sum.finish(mean ? stop - first : 1);
  return sum;
}

// Adds the run one tier at a time (see int128.hpp). Most runs lie in one or two.
template <class Span>
double sum_of_reals(const Span& span, int64_t first, int64_t stop, bool mean) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (first == stop) return 0;
  Key key = span.key(first);
  const Key last = span.key(stop - 1);
  const bool falls = real_of(key) == -infinity, rises = real_of(last) == infinity;
  if (falls && rises) return std::numeric_limits<double>::quiet_NaN();
  if (falls || rises) return falls ? -infinity : infinity;

  ExactSum sum;
  Int128 before = span.sum_of_lowest(first);
  for (int64_t rank = first; rank < stop;) {
    const Key end = tier_end(key);
    rank = last <= end ? stop : std::clamp(span.count_at_most(end), rank + 1, stop);
    const Int128 through = span.sum_of_lowest(rank);
    sum.add(through - before, tier_of(key));
    before = through;
    if (rank < stop) key = span.key(rank);
  }
  sum.finish(mean ? stop - first : 1);
  return sum.rounded(tier_zero_exponent);
}

}  // namespace ordstat
