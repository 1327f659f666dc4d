// Sorts short spans whole, one in each lane, with a network that is held in registers.
//
// Nothing is shared between spans, so they may have any bounds, and what is left over in a lane is
// filled with `top`. A sorted span answers any number of ranks, and its MAD.
#pragma once

#include <array>

#include "lanes/values.hpp"
#include "questions/deviation.hpp"

namespace ordstat {

constexpr int max_short_span = 32;

// Batcher's odd-even merge sort: calls compare(low, high) for each comparator.
template <class Compare>
constexpr void each_comparator(int size, Compare compare) {
  for (int run = 1; run < size; run *= 2)
    for (int gap = run; gap; gap /= 2)
      for (int first = gap % run; first + gap < size; first += 2 * gap)
        for (int i = first; i < first + gap && i + gap < size; ++i)
          if (i / (2 * run) == (i + gap) / (2 * run)) compare(i, i + gap);
}

constexpr int comparators(int size) {
  int count = 0;
  each_comparator(size, [&](int, int) { ++count; });
  return count;
}

// The size of the network that sorts a span of this length.
constexpr int network_size(int64_t length) {
  return int(length <= 16 ? std::max<int64_t>(4, (length + 3) / 4 * 4) : (length + 7) / 8 * 8);
}

// A vector's worth of spans, sorted. Those beyond the last are copies of it.
template <class L>
class SortedSpans {
 public:
  static constexpr int lanes = Vec<L>::lanes;

  // `values` is a copy, with its slack.
  void sort(const L* values, const Spans& spans, int64_t first) {
    int64_t longest = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      const int64_t i = std::min(first + lane, spans.size - 1);
      starts_[lane] = values + spans.starts[i];
      longest = std::max(longest, lengths_[lane] = spans.stops[i] - spans.starts[i]);
    }
    switch (network_size(longest)) {
      case 4: return sort_with<4>();
      case 8: return sort_with<8>();
      case 12: return sort_with<12>();
      case 16: return sort_with<16>();
      case 24: return sort_with<24>();
      default: return sort_with<max_short_span>();
    }
  }

  // A rank that the span lacks gives any value.
  L at(int lane, uint64_t rank) const { return rows_[rank % max_short_span][lane]; }

 private:
  using V = Vec<L>;

  template <int Size>
  ORDSTAT_LOOP void sort_with() {
    static constexpr auto floors = [] {
      std::array<L, 2 * max_short_span> table{};
      for (int i = 0; i < 2 * max_short_span; ++i) table[i] = i < max_short_span ? bottom<L> : top<L>;
      return table;
    }();
    static constexpr auto pairs = [] {
      std::array<std::array<int, 2>, comparators(Size)> table{};
      int count = 0;
      each_comparator(Size, [&](int low, int high) { table[count++] = {low, high}; });
      return table;
    }();
    constexpr int squares = (Size + lanes - 1) / lanes;
    V rows[squares * lanes];
    unrolled<squares>([&](int square) {
      unrolled<lanes>([&](int lane) {
        const L* floor = &floors[max_short_span - lengths_[lane] + square * lanes];
        rows[square * lanes + lane] = max(V::load(starts_[lane] + square * lanes), V::load(floor));
      });
      transpose(rows + square * lanes);
    });
    unrolled<comparators(Size)>([&](int i) { order(rows[pairs[i][0]], rows[pairs[i][1]]); });
    unrolled<Size>([&](int rank) { rows[rank].store(rows_[rank]); });
  }

  alignas(64) L rows_[max_short_span][lanes] = {};
  const L* starts_[lanes];
  int64_t lengths_[lanes];
};

// Writes each selection's answers, as lanes hold them, `stride` after those of the one before.
template <class L>
ORDSTAT_LOOP void select_in_short_spans(const L* values, const Spans spans,
                                        const Selections& selections, L* answers, int64_t stride) {
  SortedSpans<L> sorted;
  for (int64_t first = 0; first < spans.size; first += sorted.lanes) {
    sorted.sort(values, spans, first);
    L* out = answers + first;
    for (const Selection& selection : selections) {
      const IntSequence ranks = selection.ranks.from(first);
      if (ranks.steps_by(0))
        for (int lane = 0; lane < sorted.lanes; ++lane) out[lane] = sorted.at(lane, ranks.first);
      else
        for (int lane = 0; lane < std::min<int64_t>(sorted.lanes, spans.size - first); ++lane)
          out[lane] = sorted.at(lane, ranks[lane]);
      out += stride;
    }
  }
}

// `missing` is from `count_missing`, or null if no value is.
template <class L, class Distances = DistancesOf<L>>
ORDSTAT_LOOP void deviations_of_short_spans(const L* values, const uint32_t* missing,
                                            const Spans spans, uint64_t* out) {
  SortedSpans<L> sorted;
  for (int64_t first = 0; first < spans.size; first += sorted.lanes) {
    sorted.sort(values, spans, first);
    for (int lane = 0; lane < std::min<int64_t>(sorted.lanes, spans.size - first); ++lane) {
      const int64_t i = first + lane, start = spans.starts[i], stop = spans.stops[i];
      const int64_t count = stop - start - (missing ? missing[stop] - missing[start] : 0);
      const auto value = [&](int64_t rank) { return sorted.at(lane, rank); };
      out[i] = std::bit_cast<uint64_t>(deviation_of_few<Distances>(count, value));
    }
  }
}

}  // namespace ordstat
