// Follows one rank, or two neighbouring ones, through a window that slides over a tile.
//
// One step moves the answer by about one of the window's values, so the cursor looks at only 64
// ranks, and keeps one bit for each in a register. While it stays there, vectors can work out ahead
// what each row will change. When the answer leaves, the cursor moves on by 32 ranks, and learns
// from their positions which of them the window holds.
// Invariant: `word_` marks the window's ranks from `base_` on, and `below_` counts those before.
#pragma once

#include <array>
#include <bit>

#include "base/bits.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "sliding/ranking.hpp"

namespace ordstat {

// Positions count from the tile's start. The window is [start, stop).
template <int N>
class Cursor {
 public:
  int64_t start, stop;

  Cursor(const Ranking& ranking, int64_t first, int64_t end)
      : start(first),
        stop(end),
        base_(ranking.first),
        patience_(ranking.limit / 16 + 16 - first - end) {
    word_ = half(ranking, base_) | half(ranking, base_ + 32) << 32;
    for (int64_t i = start; ranking.first && i < stop; ++i)
      below_ += ranking.ranks[i] < ranking.first;
  }

  template <int Change>
  void update(int32_t rank) {
    word_ ^= bit_at(rank, base_);
    below_ += Change * (rank < base_);
  }

  // Finds the positions of these ranks in the window. It gives up where the true ranks end, and
  // once it has had to move more than about once for each row that entered or left.
  bool find(const Ranking& ranking, const int64_t* ks, int32_t* found) {
    if (ks[N - 1] < ks[0]) return false;
    const auto is_patient = [&] { return --patience_ + start + stop > 0; };
    patience_ -= 2;
    while (!look(ranking, ks, found)) {
      if (!is_patient()) return false;
      if (ks[0] < below_) {
        if (!fall(ranking)) return false;
      } else if (ks[0] - below_ >= std::popcount(uint32_t(word_))) {
        if (!rise(ranking)) return false;
      } else {  // the two lie far apart
        Cursor scout = *this;
        while (!scout.holds(ks[N - 1]))
          if (!is_patient() || !scout.rise(ranking)) return false;
        found[0] = position(ranking, ks[0]), found[N - 1] = scout.position(ranking, ks[N - 1]);
        break;
      }
    }
    return true;
  }

  // Answers the spans from the i-th on for as long as it need not move, and returns the first that
  // is left. The window has to be the span before.
  int64_t hurry(const Ranking& ranking, const Spans& spans, int64_t i, int64_t last,
                const std::array<IntSequence, N>& wanted, int32_t* found) {
    if (wanted[0].array && wanted[N - 1].array)
      return hurry_with(ranking, spans, i, last, found,
                        [low = wanted[0].array, high = wanted[N - 1].array](int64_t span, int j) {
                          return (j ? high : low)[span];
                        });
    if (!wanted[0].steps_by(0) || uint64_t(wanted[0].first) > max_length) return i;
    return hurry_with(ranking, spans, i, last, found,
                      [k = wanted[0].first](int64_t, int j) { return k + j; });
  }

 private:
  static constexpr int ahead = 32;
  static constexpr auto above_all = [] {
    std::array<int32_t, ahead> ranks;
    ranks.fill(top<int32_t>);
    return ranks;
  }();

  bool holds(int64_t k) const { return uint64_t(k) - below_ < uint64_t(std::popcount(word_)); }

  int32_t position(const Ranking& ranking, int64_t k) const {
    return (ranking.positions + base_)[select_bit(word_, int(k - below_))];
  }

  bool look(const Ranking& ranking, const int64_t* ks, int32_t* found) const {
    if (!holds(ks[0]) || !holds(ks[N - 1])) return false;
    unrolled<N>([&](int j) { found[j] = position(ranking, ks[j]); });
    return true;
  }

  // Looks up the wanted ranks in the word. A span that wants no answer gets -1, and succeeds too.
  template <class Ks>
  bool answer(const Ranking& ranking, int64_t span, Ks wanted, int32_t* found) const {
    const int64_t ks[2] = {wanted(span, 0), wanted(span, N - 1)};
    if (look(ranking, ks, found)) [[likely]]
      return true;
    std::fill_n(found, N, -1);
    return ks[0] < 0 && ks[1] < 0;
  }

  template <class Ks>
  int64_t hurry_with(const Ranking& ranking, const Spans& spans, int64_t i, int64_t last,
                     int32_t* found, Ks wanted) {
    if (spans.is_regular()) return hurry_evenly(ranking, true, true, i, last, wanted, found);
    for (int64_t first = i, end = i; i == end && i < last;) {
      // At the ends of a series, windows grow or shrink evenly.
      const int64_t enters = spans.stops[i] - spans.stops[i - 1],
                    leaves = spans.starts[i] - spans.starts[i - 1];
      end = (enters | leaves) <= 1
                ? end_of_even_steps(spans, i, std::min(last, i + 2 * ahead), enters, leaves)
                : i;
      int32_t* its = found + N * (i - first);
      if (end - i >= ahead / 4) i = hurry_evenly(ranking, enters, leaves, i, end, wanted, its);
      else i = hurry_unevenly(ranking, spans, i, end = std::min(last, i + 4 * ahead), wanted, its);
    }
    return i;
  }

  ORDSTAT_LOOP static int64_t end_of_even_steps(const Spans& spans, int64_t first, int64_t last,
                                                int64_t enters, int64_t leaves) {
    const int64_t start = spans.starts[first], stop = spans.stops[first];
    const auto unevenness = [=](int64_t j, int64_t from, int64_t to) {
      return (from ^ (start + (j & -leaves))) | (to ^ (stop + (j & -enters)));
    };
    int64_t any = 0;
    const Spans some = spans.part(first, last);
    some.each([&](int64_t j, int64_t from, int64_t to) { any |= unevenness(j, from, to); });
    if (!any) return last;
    int64_t j = 0;
    while (!unevenness(j, some.starts[j], some.stops[j])) ++j;
    return first + j;
  }

  // Each step takes one row in, lets one go, or both.
  template <class Ks>
  ORDSTAT_LOOP int64_t hurry_evenly(const Ranking ranking, bool enters, bool leaves, int64_t i,
                                    int64_t last, Ks wanted, int32_t* found) {
    Cursor at = *this;  // in registers
    const int32_t base = int32_t(base_);
    for (bool is_stuck = false; i < last && !is_stuck;) {
      alignas(64) uint64_t entering[ahead], leaving[ahead];
      alignas(64) int32_t changes[ahead];
      const int32_t* in = enters ? ranking.ranks + at.stop : above_all.data();
      const int32_t* out = leaves ? ranking.ranks + at.start : above_all.data();
      for (int j = 0; j < ahead; j += 4)
        bits_at(in + j, base, entering + j), bits_at(out + j, base, leaving + j);
      for (int j = 0; j < ahead; ++j) changes[j] = int32_t(in[j] < base) - int32_t(out[j] < base);
      const int64_t steps = lesser<int64_t>(ahead, last - i);
      int64_t j = 0;
      for (; j < steps; ++j) {
        at.word_ ^= entering[j] ^ leaving[j], at.below_ += changes[j];
        if (!at.answer(ranking, i + j, wanted, found + N * j)) break;
      }
      is_stuck = j < steps;
      at.start += (j + is_stuck) * leaves, at.stop += (j + is_stuck) * enters;
      i += j, found += N * j;
    }
    *this = at;
    return i;
  }

  // What the first so many rows from some position on add up to.
  struct Totals {
    alignas(64) uint64_t toggles[ahead + 8];
    alignas(64) int32_t below[ahead + 16];

    Totals(const int32_t* ranks, int32_t base) {
      for (int j = 0; j < ahead; j += 4) bits_at(ranks + j, base, toggles + j);
      for (int j = 0; j < ahead; ++j) below[j] = ranks[j] < base;
      uint64_t word = 0;
      int32_t count = 0;
      unrolled<ahead>([&](int j) {
        word ^= std::exchange(toggles[j], word);
        count += std::exchange(below[j], count);
      });
      toggles[ahead] = word, below[ahead] = count;
    }
  };

  // No branch could foresee how many rows a step takes in or lets go, and none has to.
  template <class Ks>
  ORDSTAT_LOOP int64_t hurry_unevenly(const Ranking ranking, const Spans spans, int64_t i,
                                      int64_t last, Ks wanted, int32_t* found) {
    Cursor at = *this;
    for (int64_t first = -1; first < i && i < last;) {
      first = i;
      const Cursor from = at;
      const Totals in(ranking.ranks + at.stop, int32_t(at.base_)),
          out(ranking.ranks + at.start, int32_t(at.base_));
      int64_t entered = 0, left = 0;
      for (; i < last; ++i, found += N) {
        const int64_t enters = spans.stops[i] - (ranking.start + from.stop),
                      leaves = spans.starts[i] - (ranking.start + from.start);
        if (greater(enters, leaves) > ahead) break;
        entered = enters, left = leaves;
        at.word_ = from.word_ ^ in.toggles[entered] ^ out.toggles[left];
        at.below_ = from.below_ + in.below[entered] - out.below[left];
        if (at.answer(ranking, i, wanted, found)) continue;
        first = last;
        break;
      }
      at.start += left, at.stop += entered;
    }
    *this = at;
    return i;
  }

  bool fall(const Ranking& ranking) {
    if (base_ == ranking.first) return false;
    const uint64_t lower = half(ranking, base_ -= 32);
    below_ -= std::popcount(lower);
    word_ = word_ << 32 | lower;
    return true;
  }

  bool rise(const Ranking& ranking) {
    if (base_ + 32 >= ranking.stop) return false;
    below_ += std::popcount(uint32_t(word_));
    base_ += 32;
    word_ = word_ >> 32 | half(ranking, base_ + 32) << 32;
    return true;
  }

  uint64_t half(const Ranking& ranking, int64_t first) const {
    return mask_within<32>(ranking.positions + first, start, stop);
  }

  uint64_t word_;
  int64_t base_, below_ = 0, patience_;
};

}  // namespace ordstat
