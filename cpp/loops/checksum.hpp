// The sums by which a saved index knows that its arrays are whole, at the speed of memory.
//
// The words are read as rows of 512. Each row is summed, and so is each column, wrapping around.
// Damage goes unseen only if it cancels out in both directions.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/inlining.hpp"

namespace ordstat {

constexpr int64_t checksum_columns = 512;

// Writes the sums of the columns, and then those of the rows.
ORDSTAT_LOOP inline void sum_both_ways(const uint64_t* words, int64_t size, uint64_t* out) {
  uint64_t columns[checksum_columns] = {};
  for (int64_t first = 0; first < size; first += checksum_columns) {
    uint64_t row = 0;
    const int64_t width = std::min(checksum_columns, size - first);
    for (int64_t i = 0; i < width; ++i) columns[i] += words[first + i], row += words[first + i];
    out[checksum_columns + first / checksum_columns] = row;
  }
  std::copy_n(columns, checksum_columns, out);
}

}  // namespace ordstat
