// What can be asked of the windows of a grid.
#pragma once

#include "local/tile_values.hpp"
#include "windows/plan.hpp"

namespace ordstat::local {

// One answer for every window.
struct Wanted {
  const Layer* table;  // its place for each count, or else:
  Strided ranks;       // an int64 for each window
  Strided out, gaps;

  bool is_extreme() const { return table && table->is_extreme(); }
};

// The kernel for the layers that are no extremes, which are folded.
enum class Method { network, walk, bisection };

struct Selection {
  std::vector<Wanted> layers;
  Gives gives;
  bool propagates;
  Method method;
  int answer_size;
  uint64_t gap_mark;
};

// Threads share out the tiles. Returns whether it left gaps.
bool select(const Grid& grid, const Input& input, const Selection& selection, int64_t threads);

// Writes an int64 for each window: how many values it has that are not above its limit, if there
// are limits. Those have the values' type in this machine's byte order, and are never -0.0.
void count(const Grid& grid, const Input& input, Strided limits, Strided out);

}  // namespace ordstat::local
