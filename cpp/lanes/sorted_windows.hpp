// Keeps one window of each of several short lines sorted, one line in each lane.
//
// A step takes one value out and puts one in, with a comparison or two for each that stays. That
// is more than lists.hpp needs, but it gives every rank, and a window that an edge cuts costs less.
// Invariant: `sorted` holds the window's values, and then `top`.
#pragma once

#include "lanes/values.hpp"

namespace ordstat {

// `values` is a copy, with its slack. Writes each selection's answers after those of the one
// before.
template <class L>
ORDSTAT_LOOP void select_in_sorted_windows(const L* values, const Repeats repeats,
                                           const Spans spans, const Selections& selections,
                                           L* answers) {
  using V = Vec<L>;
  constexpr int lanes = V::lanes;
  const V none = broadcast(top<L>);
  const int64_t length = greater<int64_t>(lanes, repeats.rows);
  const Buffer<V> memory(2 * length + 1);
  V *const rows = memory.data(), *const sorted = rows + length;
  for (int64_t first = 0; first < repeats.lines; first += lanes) {
    const int64_t lines = lesser<int64_t>(lanes, repeats.lines - first);
    transposing<L>(
        length,
        [&](int64_t row, int l) {
          return V::load(values + (first + lesser<int64_t>(l, lines - 1)) * repeats.rows + row);
        },
        [&](int64_t row, int i, V each) { rows[row + i] = each; });
    std::fill_n(sorted, length + 1, none);
    int64_t start = 0, stop = 0;
    for (int64_t i = 0; i < repeats.spans; ++i) {
      while (stop < spans.stops[i] || start < spans.starts[i]) {
        const bool leaves = start < spans.starts[i];
        const V entering = stop < spans.stops[i] ? rows[stop++] : none;
        V before = broadcast(bottom<L>);
        const auto put = [&](int64_t j, V entry) {
          sorted[j] = max(std::exchange(before, entry), min(entry, entering));
        };
        const int64_t count = stop - start;
        if (!leaves) {
          for (int64_t j = 0; j < count; ++j) put(j, sorted[j]);
          continue;
        }
        const V leaving = rows[start++];
        for (int64_t j = 0; j < count; ++j)
          put(j, if_less(sorted[j], leaving, sorted[j], sorted[j + 1]));
      }
      L* out = answers + first * repeats.spans + i;
      for (const Selection& selection : selections) {
        const IntSequence ranks = selection.ranks.from(first * repeats.spans + i);
        unrolled<lanes>([&](int l) {
          if (l >= lines) return;
          const int64_t at = l * repeats.spans;
          std::memcpy(out + at,
                      reinterpret_cast<const L*>(sorted + lesser<uint64_t>(ranks[at], length)) + l,
                      sizeof(L));
        });
        out += spans.size;
      }
    }
  }
}

}  // namespace ordstat
