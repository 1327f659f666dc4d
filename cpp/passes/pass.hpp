// One pass over separate spans in some lines of an array, where their values lie.
#pragma once

#include "base/tuning.hpp"
#include "windows/lines.hpp"

namespace ordstat {

// Answers lie in cells: by line, and then by span. Each question also fills in the `counts`.
struct Pass {
  Type type;
  Lines values, mask;
  int64_t first_line, lines;
  IntSequence rows;        // in which the spans' bounds count
  Spans spans;
  const uint32_t* groups;  // or else null: each row's span, so that the spans give only their sizes
  int64_t threads;
  Tuning tuning;
  int64_t* counts;

  // There is one limit for all the cells, or one for each.
  void count_at_most(const Series& limits, int64_t* out) const;

  // Values of the array's own type.
  void extremes(bool is_max, void* out) const;

  // Where they are among the `rows`, or with `groups` in their line.
  void rows_of_extremes(bool is_max, bool takes_last, int64_t* out) const;

  // The bits of doubles, or ticks.
  void means(uint64_t* out) const;
};

}  // namespace ordstat
