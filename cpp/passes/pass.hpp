// One pass over separate spans in some lines of an array, where their values lie.
#pragma once

#include "base/tuning.hpp"
#include "windows/lines.hpp"

namespace ordstat {

// Span i of line l has its answer in the cell l * cells_apart + i.
struct Pass {
  Type type;
  Lines values, mask;
  int64_t first_line, lines;
  IntSequence rows;  // in which the spans' bounds count
  Spans spans;
  const uint32_t* groups;  // or else null: each row's span, so that the spans give only their sizes
  int64_t threads;
  Tuning tuning;

  char* answers;
  int64_t answer_size, cells_apart;
  uint8_t* gaps = nullptr;  // if there, it marks the answers that are lacking
  uint64_t mark = 0;        // what stands in a gap
  int64_t fewest = 0;       // values for an answer
  bool propagates = false;  // whether a missing value leaves its span without one

  struct Found {
    bool gaps = false, missing = false;
  };

  // There is one limit for all the cells, or one for each. A missing limit leaves a gap.
  Found count_at_most(const Series& limits) const;
  Found shares(const Series& limits, bool above) const;
  Found count() const;
  Found extremes(bool is_max) const;
  Found positions_of_extremes(bool is_max, bool takes_last) const;
  Found sums(bool mean) const;  // throws overflow_error if a sum of integers does not fit

  // The low bytes of some bits.
  ORDSTAT_INLINE void write(int64_t cell, uint64_t bits) const {
    char* to = answers + cell * answer_size;
    if (answer_size == 8) std::memcpy(to, &bits, 8);
    else if (answer_size == 4) std::memcpy(to, &bits, 4);
    else std::memcpy(to, &bits, lesser<size_t>(answer_size, 2));
  }
};

}  // namespace ordstat
