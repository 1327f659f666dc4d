// A window that moves forward through a tile, and keeps the sum of one run of its ranks.
//
// All of a tile's values are whole numbers of one unit, which 128 bits hold unless their sizes are
// very far apart. Two marks stand at the ends of the run. A step changes the sum only by the values
// that enter, leave or cross a mark, so this is quick as long as the wanted ranks move little.
// Invariant: a mark's `count` and `sum` are those of the window's ranks below its `rank`.
#pragma once

#include "base/int128.hpp"
#include "sliding/follow.hpp"
#include "sliding/tile.hpp"

namespace ordstat {

class RunningSums {
 public:
  RunningSums(Tile& tile, int64_t moves_per_row) : tile_(tile), moves_per_row_(moves_per_row) {}

  // Starts again, empty. Returns false if the tile's values have no such unit.
  bool reset() {
    start_ = stop_ = tile_.start();
    marks_[0] = marks_[1] = {};
    patience_ = moves_per_row_ * tile_.size();
    members_.reset(tile_.size());
    return find_terms();
  }

  bool is_tired() const { return patience_ < 0; }

  ORDSTAT_INLINE void move_to(int64_t start, int64_t stop) {
    advance(
        start_, stop_, start, stop, [this](int64_t at) { update<1>(at); },
        [this](int64_t at) { update<-1>(at); });
  }

  int64_t count() const {
    return tile_.present() == tile_.size() ? stop_ - start_ : members_.count_below(tile_.present());
  }

  // The sum of the values with the ranks [first, stop), in units of 2 ** exponent().
  Int128 sum(int64_t first, int64_t stop) { return move(marks_[1], stop) - move(marks_[0], first); }
  int exponent() const { return exponent_; }

 private:
  struct Mark {
    int64_t rank = 0, count = 0;
    Int128 sum;
  };

  ORDSTAT_LOOP bool find_terms() {
    const Series values = tile_.values();
    Int128* terms = terms_.reserve(values.size);
    int lowest = highest_scale, highest = 0;
    if (values.is_real()) {
      values.scan(0, values.size, [&](int64_t, Key key, bool absent) {
        const bool counts = key && !absent;
        lowest = std::min(lowest, counts ? scale_of(key) : highest_scale);
        highest = std::max(highest, counts ? scale_of(key) : 0);
      });
      lowest = highest ? lowest : scale_of(key_of(1.0));
      exponent_ = lowest + tier_zero_exponent;
      if (highest - lowest + 53 + int(std::bit_width(uint64_t(values.size))) > 127 ||
          std::abs(exponent_) > max_quick_exponent)
        return false;
    }
    values.scan(0, values.size, [=](int64_t i, Key key, bool) {
      terms[i] = values.is_real() ? term_in_unit(key, lowest) : term_of(key, values);
    });
    return true;
  }

  template <int Change>
  ORDSTAT_INLINE void update(int64_t position) {
    const int64_t rank = tile_.rank(position);
    const Int128 term = terms_[position - tile_.start()];
    members_.update<Change>(rank);
    for (Mark& mark : marks_) {
      const int64_t is_below = (rank - mark.rank) >> 63;
      const Int128 part{term.low & is_below, term.high & is_below};
      mark.count -= Change * is_below;
      mark.sum = Change > 0 ? mark.sum + part : mark.sum - part;
    }
  }

  ORDSTAT_INLINE Int128 move(Mark& mark, int64_t count) {
    const auto term = [&](int64_t rank) { return terms_[tile_.position(rank) - tile_.start()]; };
    patience_ -= std::abs(count - mark.count);
    while (mark.count < count) {
      mark.rank = members_.select(mark.count++) + 1;
      mark.sum += term(mark.rank - 1);
      pacer_.spend(1);
    }
    while (mark.count > count) {
      mark.rank = members_.select(--mark.count);
      mark.sum = mark.sum - term(mark.rank);
    }
    return mark.sum;
  }

  Tile& tile_;
  int64_t moves_per_row_;
  Pacer pacer_;
  RankSet members_;
  Buffer<Int128> terms_;  // by position
  Mark marks_[2];
  int64_t start_ = 0, stop_ = 0, patience_ = 0;
  int exponent_ = 0;
};

}  // namespace ordstat
