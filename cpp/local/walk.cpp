#include "local/walk.hpp"

#include "base/bits.hpp"
#include "local/members.hpp"
#include "local/recount.hpp"

namespace ordstat::local {
namespace {

// The searches of up to 64 windows of a row. Each wants the member that has `rest` members before
// it from the start of its block on. Once it has ended, `members` are those of that block.
struct Searches {
  static constexpr int most = 64;
  int32_t blocks[most], rests[most];
  uint64_t members[most];
};

// Looks at one block for each waiting search in turn, until all have ended. No branch or address
// depends on what is found, so the looks overlap.
template <class Members>
ORDSTAT_LOOP void search(const Members& given, int32_t first_column, uint64_t waiting,
                         Searches& __restrict searches, Pacer& pacer) {
  const Members members = given;
  for (int rounds = 1; waiting; ++rounds) {
    each_bit(std::exchange(waiting, 0), [&](int i) {
      int32_t rest = searches.rests[i];
      const int32_t down = rest >> 31, block = searches.blocks[i] + down;
      const uint64_t found = members(block, first_column + i);
      const int32_t inside = std::popcount(found);
      rest += inside & down;
      const int32_t up = -int32_t(rest >= inside);
      searches.blocks[i] = block - up, searches.rests[i] = rest - (inside & up);
      searches.members[i] = found;
      waiting |= uint64_t(uint32_t(up | rest) >> 31) << i;
    });
    if (rounds % 1024 == 0) pacer.spend(1024 * Searches::most);
  }
}

template <class Rank, class Members>
class Walk {
  using Count = std::make_signed_t<Rank>;

 public:
  Walk(const Tile& tile, Footprint& footprint, const Rank* ranks, Members members,
       WalkMemory& memory)
      : tile_(tile),
        footprint_(footprint),
        ranks_(reinterpret_cast<const Count*>(ranks)),
        members_(members),
        columns_(tile.sides.back().windows),
        pitch_((columns_ + 63) / 64 * 64 + 64),
        pivots_(memory.pivots.reserve<Count>(pitch_ * (tile.last() + 1))),
        counts_(memory.counts.reserve<Count>(pitch_ * (tile.last() + 1))) {}

  void run(const Pick<Rank>& pick) {
    std::fill_n(pick.found_low, tile_.corners, Rank(0));
    if (pick.is_pair()) std::fill_n(pick.found_high, tile_.corners, Rank(0));
    std::fill_n(lows_, Searches::most, pick.place.low);
    std::fill_n(highs_, Searches::most, pick.place.high);
    const int last = tile_.last();
    std::vector<int64_t> place(last + 1);
    members_.enter_row(place.data(), 0);
    walk_first_row(pick);
    // The state of the row comes first. After it, for each axis, is that of the last row that began
    // a run of the later axes, since the next step along that axis starts from there.
    for (int64_t corner = 0, moved = 0;;) {
      for (int64_t d = moved; d < last - 1; ++d) copy_state(0, d + 1);
      for (moved = last - 1; moved >= 0 && place[moved] + 1 == tile_.sides[moved].windows; --moved)
        corner -= std::exchange(place[moved], 0) * tile_.sides[moved].step;
      if (moved < 0) return;
      ++place[moved], corner += tile_.sides[moved].step;
      if (moved < last - 1) copy_state(moved + 1, 0);
      const Border& border = footprint_.border(int(moved));
      recount(ranks_ + corner, border.entering, border.leaving, columns_, pivots_, counts_, pacer_);
      members_.enter_row(place.data(), corner);
      answer(pick, corner, 0, columns_);
    }
  }

 private:
  void copy_state(int64_t from, int64_t to) {
    std::copy_n(pivots_ + from * pitch_, pitch_, pivots_ + to * pitch_);
    std::copy_n(counts_ + from * pitch_, pitch_, counts_ + to * pitch_);
  }

  // Each window of this row takes the pivot of the one to its left. If its border is a large part
  // of it, a vector of them share that pivot instead, and count all their cells.
  void walk_first_row(const Pick<Rank>& pick) {
    constexpr int lanes = Vec<Count>::lanes;
    std::fill_n(pivots_, pitch_, Count(0)), std::fill_n(counts_, pitch_, Count(0));
    answer(pick, 0, 0, 1);
    if (columns_ == 1) return;
    const Border& border = footprint_.border(tile_.last());
    const std::vector<int32_t>& cells = footprint_.offsets();
    if (cells.size() <= lanes * border.entering.size()) {
      for (int64_t x = 1; x < columns_; x += lanes) {
        std::fill_n(pivots_ + x, lanes, pivots_[x - 1]);
        recount(ranks_ + x, cells, {}, lanes, pivots_ + x, counts_ + x, pacer_);
        answer(pick, 0, x, lesser(columns_, x + lanes));
      }
      return;
    }
    for (int64_t x = 1; x < columns_; ++x) {
      const Count pivot = pivots_[x] = pivots_[x - 1], *ranks = ranks_ + x;
      int32_t count = counts_[x - 1];
      for (const int32_t offset : border.entering) count += ranks[offset] < pivot;
      for (const int32_t offset : border.leaving) count -= ranks[offset] < pivot;
      counts_[x] = Count(count);
      pacer_.spend(std::ssize(border.entering));
      answer(pick, 0, x, x + 1);
    }
  }

  void answer(const Pick<Rank>& pick, int64_t corner, int64_t first, int64_t stop) {
    for (; first < stop; first += Searches::most) {
      const int count = int(lesser<int64_t>(Searches::most, stop - first));
      const auto own = [at = corner + first](const int32_t* ranks, const int32_t* shared) {
        return ranks ? ranks + at : shared;
      };
      Rank* const found_high = pick.is_pair() ? pick.found_high + corner + first : nullptr;
      find(own(pick.low, lows_), own(pick.high, highs_), int32_t(first), count,
           pick.found_low + corner + first, found_high);
      pacer_.spend(8 * count);
    }
  }

  ORDSTAT_APART void find(const int32_t* low, const int32_t* high, int32_t first, int count,
                          Rank* __restrict found_low, Rank* __restrict found_high) {
    Count* __restrict pivots = pivots_ + first, * __restrict counts = counts_ + first;
    Searches searches;
    int32_t signs = 0;
    for (int i = 0; i < count; ++i) {
      searches.blocks[i] = Rank(pivots[i]) >> 6, searches.rests[i] = low[i] - counts[i];
      signs |= low[i];
    }
    uint64_t asked = ~uint64_t(0) >> (Searches::most - count);
    for (int i = 0; signs < 0 && i < count; ++i) asked ^= uint64_t(low[i] < 0) << i;
    search(members_, first, asked, searches, pacer_);

    if (found_high) {  // which mostly lies in the same block
      uint64_t waiting = 0;
      each_bit(asked, [&](int i) {
        const uint64_t members = searches.members[i];
        const int32_t block = searches.blocks[i], rest = searches.rests[i] + high[i] - low[i];
        found_low[i] = Rank(block * block_size + select_bit(members, searches.rests[i]));
        const int32_t inside = std::popcount(members), up = rest >= inside;
        searches.blocks[i] = block + up, searches.rests[i] = rest - (inside & -up);
        waiting |= uint64_t(up) << i;
      });
      search(members_, first, waiting, searches, pacer_);
    }

    const int32_t* wanted = found_high ? high : low;
    Rank* const found = found_high ? found_high : found_low;
    const int32_t last_pivot = int32_t(tile_.size) - block_size;
    each_bit(asked, [&](int i) {
      const uint64_t members = searches.members[i];
      const int32_t pivot = searches.blocks[i] * block_size, rest = searches.rests[i];
      const int32_t bit = select_bit(members, rest);
      found[i] = Rank(pivot + bit);
      // The nearer end of the block is the better pivot, unless it lies beyond the last rank.
      const int32_t is_upper = -(bit >> 5 & (pivot <= last_pivot));
      pivots[i] = Count(pivot + (block_size & is_upper));
      counts[i] = Count(wanted[i] - rest + (std::popcount(members) & is_upper));
    });
  }

  const Tile& tile_;
  Footprint& footprint_;
  const Count* ranks_;
  Members members_;
  const int64_t columns_, pitch_;
  Count *const pivots_, *const counts_;
  int32_t lows_[Searches::most], highs_[Searches::most];  // if all windows have one place
  Pacer pacer_;
};

}  // namespace

template <class Rank>
void select_by_walk(const Tile& tile, Footprint& footprint, const Rank* ranks,
                    const int32_t* positions, const Pick<Rank>& pick, WalkMemory& memory) {
  const auto walk_with = [&](auto members) {
    Walk(tile, footprint, ranks, members, memory).run(pick);
  };
  const auto walk_box = [&]<class Coordinate, int Axes>() {
    walk_with(BoxMembers<Coordinate, Axes>(tile, positions, memory.coordinates));
  };
  const std::vector<int> axes = BoxMembers<uint8_t, 0>::axes_of(tile);
  int64_t longest = 0;
  for (const int d : axes) longest = greater(longest, tile.sides[d].cells);
  if (!footprint.is_box() || longest > 1 << 16 || axes.size() > BoxMembers<uint8_t, 0>::most_axes)
    walk_with(PatchMembers(tile, footprint, positions, memory.coordinates));
  else if (longest > 1 << 8) walk_box.template operator()<uint16_t, 0>();
  else if (axes.size() == 2) walk_box.template operator()<uint8_t, 2>();
  else walk_box.template operator()<uint8_t, 0>();
}

template void select_by_walk(const Tile&, Footprint&, const uint16_t*, const int32_t*,
                             const Pick<uint16_t>&, WalkMemory&);
template void select_by_walk(const Tile&, Footprint&, const int32_t*, const int32_t*,
                             const Pick<int32_t>&, WalkMemory&);

}  // namespace ordstat::local
