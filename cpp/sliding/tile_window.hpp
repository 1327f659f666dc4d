// A window that moves forward through a tile, and can answer any question about what it holds.
//
// Invariant: `members_` holds the ranks of the positions [start_, stop_). With sums on, `totals_`
// is a Fenwick tree of the members' terms by rank.
#pragma once

#include <vector>

#include "base/int128.hpp"
#include "sliding/follow.hpp"
#include "sliding/tile.hpp"

namespace ordstat {

template <bool Sums>
class TileWindow {
 public:
  explicit TileWindow(Tile& tile) : tile_(tile) {}

  // Starts again, empty, at a position in the tile.
  void reset(int64_t start) {
    start_ = stop_ = start;
    members_.reset(tile_.size());
    if (Sums) make_blank(totals_, tile_.size() + 1);
  }

  ORDSTAT_INLINE void move_to(int64_t start, int64_t stop) {
    advance(
        start_, stop_, start, stop, [this](int64_t at) { update<1>(at); },
        [this](int64_t at) { update<-1>(at); });
  }

  int64_t count() const {
    return tile_.present() == tile_.size() ? stop_ - start_ : members_.count_below(tile_.present());
  }
  int64_t position(int64_t k) const { return tile_.position(members_.select(k)); }
  Key key(int64_t k) const { return tile_.key(members_.select(k)); }
  int64_t count_at_most(Key key) const { return members_.count_below(tile_.ranks_at_most(key)); }

  Int128 sum_of_lowest(int64_t count) const {
    Int128 total;
    for (int64_t i = count ? members_.select(count - 1) + 1 : 0; i; i &= i - 1) total += totals_[i];
    return total;
  }

  // Where the value at a position inside the window stands; nowhere (0, 0) if it is missing.
  ORDSTAT_INLINE RowRank rank_of_row(int64_t position) const {
    const int64_t rank = tile_.rank(position);
    if (rank >= tile_.present()) return {0, 0};
    const RowRank equal = tile_.equal_ranks(rank);
    const int64_t below = members_.count_below(equal.below);
    return {below,
            equal.through == equal.below + 1 ? below + 1 : members_.count_below(equal.through)};
  }

 private:
  template <int Change>
  ORDSTAT_INLINE void update(int64_t position) {
    const int64_t rank = tile_.rank(position);
    members_.update<Change>(rank);
    if constexpr (Sums) {
      pacer_.spend(tree_step);
      const Int128 term = term_at(tile_.values(), position - tile_.start());
      const Int128 change = Change > 0 ? term : Int128{} - term;
      for (int64_t i = rank + 1; i <= tile_.size(); i += i & -i) totals_[i] += change;
    }
  }

  Tile& tile_;
  Pacer pacer_;
  RankSet members_;
  std::vector<Int128> totals_;
  int64_t start_ = 0, stop_ = 0;
};

}  // namespace ordstat
