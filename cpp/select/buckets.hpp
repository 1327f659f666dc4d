// MADs, sums of ranks and the ranks of rows, in spans that share no rows.
//
// A MAD is the median of a copy that holds the distances. A sum of the ranks [first, stop) needs
// only the values at its two ends: it is the sum of the values strictly between those, and of as
// many copies of each as the run has. Only the ranks of rows need a sort, unless the values can be
// counted.
#pragma once

#include "base/series.hpp"
#include "base/spans.hpp"
#include "base/tuning.hpp"

namespace ordstat {

// How equal values rank.
struct Ties {
  enum Kind { shared, ordinal, dense } kind;
  double share = 0;  // of the way from the rank of the first to that of the last, if they share one
};

struct Buckets {
  Series series;
  Tuning tuning;
  int64_t threads;  // which share each long span

  void count(const Spans& spans, int64_t* out) const;

  // Returns the kernels that it used.
  unsigned select(const Spans& spans, const Selections& selections) const;

  // Given each span's count and its two middle values. Writes as `deviations_of_each` does.
  void deviations(const Spans& spans, IntSequence counts, const Series& lows, const Series& highs,
                  uint64_t* out) const;

  // Writes as `sum_or_mean` gives them, and 0 where a span lacks the ranks. Returns false if one
  // does not fit its type, or if floats are infinite or of too different sizes.
  bool sums(const Spans& spans, IntSequence counts, IntSequence firsts, IntSequence stops,
            bool mean, uint64_t* out) const;

  // For each row of the series that is in a span, its rank from 1, or NaN if it is missing.
  void ranks(const Spans& spans, Ties ties, double* out) const;
};

}  // namespace ordstat
