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

template <int Size>
constexpr auto comparator_table() {
  std::array<std::array<int, 2>, comparators(Size)> table{};
  int count = 0;
  each_comparator(Size, [&](int low, int high) { table[count++] = {low, high}; });
  return table;
}

// The size of the network that sorts a span of this length.
constexpr int network_size(int64_t length) {
  return int(length <= 24 ? std::max<int64_t>(4, (length + 3) / 4 * 4) : (length + 7) / 8 * 8);
}

// A few vectors' worth of spans, sorted.
template <class L>
class SortedSpans {
 public:
  static constexpr int most = 64;
  alignas(64) L rows[max_short_span][most] = {};  // by rank, then by span
  int32_t lengths[most], longest;

  // `values` is a copy, with its slack. Lanes beyond the last span get empty ones.
  void sort(const L* values, const Spans spans) {
    int32_t starts[most] = {};
    std::fill_n(lengths, most, 0);
    spans.each([&](int64_t i, int64_t start, int64_t stop) {
      starts[i] = int32_t(start), lengths[i] = int32_t(stop - start);
    });
    longest = 0;
    for (const int32_t length : lengths) longest = std::max(longest, length);
    switch (network_size(longest)) {
      case 4: return sort_with<4>(values, starts);
      case 8: return sort_with<8>(values, starts);
      case 12: return sort_with<12>(values, starts);
      case 16: return sort_with<16>(values, starts);
      case 20: return sort_with<20>(values, starts);
      case 24: return sort_with<24>(values, starts);
      default: return sort_with<max_short_span>(values, starts);
    }
  }

 private:
  using V = Vec<L>;

  template <int Size>
  ORDSTAT_LOOP void sort_with(const L* values, const int32_t* starts) {
    static constexpr auto floors = [] {
      std::array<L, 2 * max_short_span> table{};
      for (int i = 0; i < 2 * max_short_span; ++i)
        table[i] = i < max_short_span ? bottom<L> : top<L>;
      return table;
    }();
    static constexpr auto pairs = comparator_table<Size>();
    constexpr int lanes = V::lanes;
    for (int first = 0; first < most; first += lanes) {
      for (int row = 0; row < Size; row += lanes) {
        V square[lanes];
        unrolled<lanes>([&](int i) {
          square[i] = max(V::load(values + starts[first + i] + row),
                          V::load(floors.data() + max_short_span + row - lengths[first + i]));
        });
        transpose(square);
        unrolled<std::min(Size, lanes)>([&](int i) { square[i].store(&rows[row + i][first]); });
      }
      V held[Size];
      unrolled<Size>([&](int i) { held[i] = V::load(&rows[i][first]); });
      unrolled<comparators(Size)>([&](int i) { order(held[pairs[i][0]], held[pairs[i][1]]); });
      unrolled<Size>([&](int i) { held[i].store(&rows[i][first]); });
    }
  }
};

// Calls work(first, count, sorted) for one run of the spans after another.
template <class L, class Work>
ORDSTAT_LOOP void each_sorted(const L* values, const Spans spans, Work work) {
  SortedSpans<L> sorted;
  for (int64_t first = 0; first < spans.size; first += sorted.most) {
    const Spans some = spans.part(first, std::min(spans.size, first + sorted.most));
    sorted.sort(values, some);
    work(first, some.size, sorted);
  }
}

// Writes each selection's answers, as lanes hold them, `stride` after those of the one before.
// A rank that the span lacks gives any value.
template <class L>
void select_in_short_spans(const L* values, const Spans& spans, const Selections& selections,
                           L* answers, int64_t stride) {
  each_sorted(values, spans, [&](int64_t first, int64_t count, const SortedSpans<L>& sorted) {
    const auto row = [&](uint64_t rank) { return sorted.rows[rank % max_short_span]; };
    L* out = answers + first;
    for (const Selection& selection : selections) {
      const IntSequence ranks = selection.ranks.from(first);
      if (ranks.array)
        for (int64_t i = 0; i < count; ++i) out[i] = row(ranks.array[i])[i];
      else if (ranks.step)
        for (int64_t i = 0; i < count; ++i) out[i] = row(ranks[i])[i];
      else std::copy_n(row(ranks.first), count, out);
      out += stride;
    }
  });
}

// `missing` is from `count_missing`, or null if no value is. Spans are answered together as if all
// were as long as the longest, and then the shorter ones again.
template <class L, class Distances = DistancesOf<L>>
void deviations_of_short_spans(const L* values, const uint32_t* missing, const Spans& spans,
                               uint64_t* out) {
  constexpr int most = SortedSpans<L>::most;
  each_sorted(values, spans, [&](int64_t first, int64_t count, const SortedSpans<L>& sorted) {
    uint64_t found[most];
    int32_t counts[most] = {};
    if (missing) count_present(missing, spans.part(first, first + count), counts);
    else std::copy_n(sorted.lengths, most, counts);
    deviations_of_few<Distances, most>(sorted.rows, 0, sorted.longest, found);
    uint64_t shorter = ~uint64_t(0) >> (most - count) & mask_below<most>(counts, sorted.longest);
    each_bit(shorter,
             [&](int i) { deviations_of_few<Distances, 1>(sorted.rows, i, counts[i], found + i); });
    std::copy_n(found, count, out + first);
  });
}

}  // namespace ordstat
