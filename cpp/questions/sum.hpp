// The exact sum, or mean, of the values with the ranks [first, stop) in a span.
#pragma once

#include <limits>
#include <optional>

#include "base/inlining.hpp"
#include "questions/exact_sum.hpp"

namespace ordstat {

// A span may keep the sum of a run itself, in one unit for all its values.
template <class Span>
concept KeepsRun = requires(Span span) { span.exponent(); };

template <class Span>
Int128 total_of_terms(Span& span, int64_t first, int64_t stop) {
  if constexpr (KeepsRun<Span>) return span.sum(first, stop);
  else return span.sum_of_lowest(stop) - span.sum_of_lowest(first);
}

template <class Span>
double mean_of_integers(Span& span, int64_t first, int64_t stop) {
  return rounded_quotient(total_of_terms(span, first, stop), 0, std::max<int64_t>(1, stop - first));
}

template <class Span>
ExactSum sum_of_integers(Span& span, int64_t first, int64_t stop, bool mean) {
  ExactSum sum;
  sum.add(total_of_terms(span, first, stop), 0);
  sum.finish(mean ? stop - first : 1);
  return sum;
}

template <KeepsRun Span>
double sum_of_reals(Span& span, int64_t first, int64_t stop, bool mean) {
  return rounded_quotient(span.sum(first, stop), span.exponent(),
                          mean ? std::max<int64_t>(1, stop - first) : 1);
}

// Adds the run one tier at a time (see int128.hpp). Most runs lie in one or two.
template <class Span>
double sum_of_reals(Span& span, int64_t first, int64_t stop, bool mean) {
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

// The bits of an integer or a time, if it fits.
template <class Span>
std::optional<uint64_t> whole_sum_or_mean(Span& span, const Series& series, int64_t first,
                                          int64_t stop, bool mean) {
  uint64_t bits = 0;
  const bool fits =
      sum_of_integers(span, first, stop, mean).truncated(!series.is_unsigned(), bits) &&
      !(series.type == Type::ticks && is_missing(Ticks(bits)));
  return fits ? std::optional(bits) : std::nullopt;
}

// The bits of a double for floats and for the means of integers, and else of an integer if it fits.
template <class Span>
ORDSTAT_INLINE std::optional<uint64_t> sum_or_mean(Span& span, const Series& series, int64_t first,
                                                   int64_t stop, bool mean) {
  if (series.is_real()) return std::bit_cast<uint64_t>(sum_of_reals(span, first, stop, mean));
  if (mean && series.type != Type::ticks)
    return std::bit_cast<uint64_t>(mean_of_integers(span, first, stop));
  return whole_sum_or_mean(span, series, first, stop, mean);
}

}  // namespace ordstat
