// Counts, means and extremes of spans that slide, with no sort and a few steps a row.
#pragma once

#include "base/buffer.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"

namespace ordstat {

// Each call takes a series that its spans cover, and whose first row they call `start`.
class Running {
 public:
  // The difference of two running counts.
  void count_at_most(const Series& series, int64_t start, const Spans& spans, Key limit,
                     int64_t* out);

  // The difference of two running sums in fixed point. Writes as `Means::find` does.
  void means(const Series& series, int64_t start, const Spans& spans, uint64_t* out);

  // Such a difference undivided, written as `sum_or_mean` gives it. Returns false if an integer
  // does not fit, or if floats are infinite or of too different sizes.
  bool sums(const Series& series, int64_t start, const Spans& spans, uint64_t* out);

  // Finds the first minimum or the last maximum, in spans whose starts and stops only rise.
  //
  // A span is the rows before a pivot, whose best from each row on is kept, and those after it,
  // whose best so far is. Once the start passes the pivot, that moves to the stop. A span without
  // a value may get one of its missing ones.
  void extremes(const Series& series, int64_t start, const Spans& spans, bool is_max,
                const Selection& selection);

 private:
  struct Added;
  // Nothing, if the spans are too long for the running sums.
  std::optional<Added> add_up(const Series& series, const Spans& spans);

  Buffer<uint32_t> counts_;
  Scratch<uint64_t> words_;
  Scratch<double> reals_;
};

}  // namespace ordstat
