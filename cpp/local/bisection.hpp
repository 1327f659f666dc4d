// Selects in sparse footprints, on the ranks of a tile.
//
// So few ranks are members that a walk would be long. Here each bit of the answer is settled by
// counting all the window's cells.
#pragma once

#include "local/footprint.hpp"
#include "local/pick.hpp"
#include "local/recount.hpp"

namespace ordstat::local {

// Finds ranks. Those of windows that have no answer, and of other corners, are 0.
template <class Rank>
void select_by_bisection(const Tile& tile, Footprint& footprint, const Rank* ranks,
                         const Pick<Rank>& pick) {
  using Count = std::make_signed_t<Rank>;
  constexpr int together = 4 * Vec<Count>::lanes;
  Pacer pacer;
  const auto find = [&](int32_t shared, const int32_t* own, Rank* found) {
    std::fill_n(found, tile.corners, Rank(0));
    tile.each_row([&](int64_t corner, int64_t windows) {
      for (int64_t at = corner; at < corner + windows; at += together) {
        const int size = int(lesser<int64_t>(together, corner + windows - at));
        for (uint64_t bit = std::bit_floor(uint64_t(tile.size)); bit; bit /= 2) {
          Count pivots[together]{}, counts[together]{};
          for (int i = 0; i < size; ++i) pivots[i] = Count(found[at + i] + bit);
          recount(reinterpret_cast<const Count*>(ranks + at), footprint.offsets(), {}, size, pivots,
                  counts, pacer);
          for (int i = 0; i < size; ++i)
            found[at + i] += counts[i] <= (own ? own[at + i] : shared) ? Rank(bit) : Rank(0);
        }
      }
    });
  };
  find(pick.place.low, pick.low, pick.found_low);
  if (pick.is_pair()) find(pick.place.high, pick.high, pick.found_high);
}

}  // namespace ordstat::local
