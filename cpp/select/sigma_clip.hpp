// Sigma clipping: the values that lie too far from a span's median are dropped, round by round.
//
// A batch of spans goes through the rounds together, on a copy of its finite values as doubles. A
// span that loses none leaves the batch. Means are exact, also that of the squared deviations, so
// no answer depends on the order of the values.
#pragma once

#include "base/series.hpp"
#include "base/spans.hpp"
#include "base/tuning.hpp"

namespace ordstat {

struct SigmaClip {
  double sigma;
  int64_t rounds;
  double per_mad;  // the spread is so many MADs, or if this is 0 the standard deviation
  // For each span, what is subtracted from integers of 64 bits before they become doubles.
  IntSequence origins;

  // Of the values within the last round's bounds. What a span lacks is NaN.
  struct Found {
    double count, mean, median, std, lower, upper;
  };

  // The spans may overlap. Threads share the selections in each that is long.
  void run(const Series& series, const Spans& spans, const Tuning& tuning, int64_t threads,
           Found* out) const;
};

}  // namespace ordstat
