// Ranks to positions and back within one tile, small enough for a loop to keep in registers.
#pragma once

#include <cstdint>

namespace ordstat {

struct Ranking {
  const int32_t* ranks;      // by position, counted from `start`; 64 more can be read
  const int32_t* positions;  // by rank, for the ranks [first, stop); then come 64 of -1
  int64_t start;
  int64_t first, stop;  // ranks outside these say only "lower" or "higher", and may repeat
  int64_t limit;        // all ranks are below this

  static constexpr int64_t slack = 64;

  int64_t rank(int64_t position) const { return ranks[position - start]; }
  int64_t position(int64_t rank) const { return start + positions[rank]; }

  // Whether a word of a bitset over the ranks holds true ones.
  bool is_ranked(int64_t word) const { return word * 64 >= first && word * 64 < stop; }
};

}  // namespace ordstat
