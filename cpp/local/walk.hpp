// Selects in windows of any size, on the ranks of a tile.
//
// Each window has a *pivot*, the first rank of a block of 64, and knows how many of its cells lie
// below that. It takes both from its neighbour in the row before, and vectors correct the count for
// the cells that enter and leave. The answer is then nearly always within a block or two: the
// members of those are counted, and one is picked. This follows the outline of Ben Weiss, "Fast
// Isotropic Median Filtering" (2025).
#pragma once

#include "local/footprint.hpp"
#include "local/pick.hpp"

namespace ordstat::local {

// A walk's working memory.
struct WalkMemory {
  Cells coordinates, pivots, counts;
};

// Finds ranks. Those of windows that have no answer, and of other corners, are 0.
template <class Rank>
void select_by_walk(const Tile& tile, Footprint& footprint, const Rank* ranks,
                    const int32_t* positions, const Pick<Rank>& pick, WalkMemory& memory);

}  // namespace ordstat::local
