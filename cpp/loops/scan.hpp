// Single passes over a series that tell what it holds.
#pragma once

#include "base/buffer.hpp"
#include "base/inlining.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "simd/vec.hpp"

namespace ordstat {

struct Flags {
  bool has_missing, has_negative_zero, is_constant;
  bool is_narrow;  // whether they are integers that fit 32 bits, if need be as distances from:
  Key middle;
};

// With `MissingOnly` it is quicker, and the other flags are false.
template <bool MissingOnly = false>
Flags scan_flags(const Series series);

// Whether each value is at least the one before. NaN is not, and NaT counts as the lowest.
bool is_sorted(const Series series);

// Gives, for each i up to the series' size, how many of the values before i are missing.
const uint32_t* count_missing(const Series series, Buffer<uint32_t>& buffer);

// Likewise, how many are not above a limit.
const uint32_t* count_at_most(const Series series, Key limit, Buffer<uint32_t>& buffer);

// How many values of each span are present, from what `count_missing` gave.
void count_present(const uint32_t* __restrict missing, const Spans spans,
                   int32_t* __restrict counts);

// Counts each span's present values, in no memory. Spans that move forward share the work.
void count_present(const Series series, const Spans spans, int64_t* counts);

}  // namespace ordstat
