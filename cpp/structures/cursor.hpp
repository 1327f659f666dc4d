// Follows one rank through a window that slides over a tile.
//
// One step moves the answer by about one of the window's values, so the cursor looks at only 64
// ranks, and keeps one bit for each in a register. When the answer leaves them it moves on by half
// of that, and learns from the new ranks' positions which of them the window holds.
// Invariant: `word_` marks the window's ranks from `base_` on, and `below_` counts those before.
#pragma once

#include <bit>

#include "base/bits.hpp"
#include "structures/ranking.hpp"

namespace ordstat {

class Cursor {
 public:
  // Both count from the tile's start.
  Cursor(const Ranking& ranking, int64_t start, int64_t stop) : base_(ranking.first) {
    word_ = half(ranking, base_, start, stop) | half(ranking, base_ + 32, start, stop) << 32;
    if (ranking.first)
      below_ = std::count_if(ranking.ranks + start, ranking.ranks + stop,
                             [first = int32_t(base_)](int32_t rank) { return rank < first; });
  }

  template <int Change>
  ORDSTAT_INLINE void update(int64_t rank) {
    const int64_t offset = rank - base_;
    word_ ^= uint64_t(uint64_t(offset) < 64) << (offset & 63);
    below_ -= Change * (offset >> 63);
  }

  bool holds(int64_t k) const { return uint64_t(k - below_) < uint64_t(std::popcount(word_)); }

  // The k-th rank in the window, which the cursor must hold.
  int64_t rank(int64_t k) const { return base_ + select_bit(word_, int(k - below_)); }

  // Whether the k-th rank is before the cursor, or else after its first half.
  bool is_past(int64_t k) const { return k < below_; }
  bool can_rise(int64_t k) const { return k - below_ >= std::popcount(uint32_t(word_)); }

  // Both return false where the true ranks end.
  ORDSTAT_INLINE bool fall(const Ranking& ranking, int64_t start, int64_t stop) {
    if (base_ == ranking.first) return false;
    const uint64_t lower = half(ranking, base_ -= 32, start, stop);
    below_ -= std::popcount(lower);
    word_ = word_ << 32 | lower;
    return true;
  }

  ORDSTAT_INLINE bool rise(const Ranking& ranking, int64_t start, int64_t stop) {
    if (base_ + 64 >= ranking.stop) return false;
    below_ += std::popcount(uint32_t(word_));
    base_ += 32;
    word_ = word_ >> 32 | half(ranking, base_ + 32, start, stop) << 32;
    return true;
  }

 private:
  ORDSTAT_INLINE static uint64_t half(const Ranking& ranking, int64_t first, int64_t start,
                                      int64_t stop) {
    return mask_within<32>(ranking.positions + first, start, stop);
  }

  uint64_t word_;
  int64_t base_, below_ = 0;
};

}  // namespace ordstat
