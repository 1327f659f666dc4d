// Finds the keys of some ranks by partitioning, a vector at a time and with no branch on a key.
//
// Only the parts that hold a wanted rank are partitioned again. A part of a few keys is set aside
// as a leaf, and the leaves of many searches are sorted together, one in each lane.
#pragma once

#include "select/leaves.hpp"

namespace ordstat {

template <class K>
class Quickselect {
 public:
  static constexpr int64_t slack = Leaves<K>::slack;  // what is read beyond the last key
  using Wanted = typename Leaves<K>::Wanted;

  // The ranks rise, and count from `first`. Both arrays are overwritten, and are free again at
  // once. The answers are complete only after `finish`.
  void find(K* keys, K* spare, int64_t size, std::span<const Wanted> wanted, int64_t first = 0,
            int patience = 64) {
    while (size > (wanted.size() > 2 ? Leaves<K>::longest : Leaves<K>::longest * 2 / 3)) {
      pacer_.spend(size / 4);
      if (!patience--) {  // only keys that were arranged against the sample come here
        std::sort(keys, keys + size);
        for (const Wanted& each : wanted) *each.answer = keys[each.rank - first];
        return;
      }
      const K pivot =
          pivot_for(keys, size, wanted.front().rank - first, wanted.back().rank - first);
      int64_t lows = partition(keys, size, pivot, spare);
      const bool is_lowest = !lows;  // then the low part is to be all that equals it
      if (is_lowest) lows = pivot == top<K> ? size : partition(keys, size, K(pivot + 1), spare);
      std::swap(keys, spare);

      size_t below = 0;
      for (const Wanted& each : wanted) below += each.rank - first < lows;
      if (is_lowest) {
        for (const Wanted& each : wanted.first(below)) *each.answer = pivot;
        if (below == wanted.size()) return;
      } else if (below == wanted.size()) {
        size = lows;
        continue;
      } else if (below) {
        find(keys, spare, lows, wanted.first(below), first, patience);
      }
      keys += lows, spare += lows, size -= lows, first += lows;
      wanted = wanted.subspan(below);
    }
    leaves_.add(keys, size, wanted, first);
  }

  void finish() { leaves_.finish(); }

 private:
  using V = Vec<K>;

  // A key that should lie just beside the wanted ranks, toward the middle.
  ORDSTAT_INLINE static K pivot_for(const K* keys, int64_t size, int64_t lowest, int64_t highest) {
    constexpr int count = 7;
    static constexpr auto pairs = comparator_table<count>();
    K sample[count];
    unrolled<count>([&](int i) { sample[i] = keys[size * (5 + 9 * i + i * i % 3) >> 6]; });
    unrolled<comparators(count)>([&](int i) {
      K &low = sample[pairs[i][0]], &high = sample[pairs[i][1]];
      high = greater(std::exchange(low, lesser(low, high)), high);
    });
    const int64_t near_start = (highest * 4 < size) + (highest * 8 < size),
                  near_end = (lowest * 4 > 3 * size) + (lowest * 8 > 7 * size);
    return sample[count / 2 - near_start + near_end];
  }

  // Writes the keys under the pivot to the start of `to` and the others to its end, and counts the
  // former. A whole vector is stored at both ends, and what does not belong is overwritten later.
  ORDSTAT_INLINE static int64_t partition(const K* from, int64_t size, K pivot, K* to) {
    const V pivots = broadcast(pivot);
    const int odd = int(size % V::lanes);
    const V first = V::load(from);
    const uint32_t beyond = (1u << V::lanes) - (1u << odd), under = less(first, pivots) & ~beyond;
    marked_first(first, under).store(to);
    marked_first(first, under | beyond).store(to + size - V::lanes);
    K *low = to + std::popcount(under), *high = low + size - odd - V::lanes;
    for (int64_t i = odd; i < size; i += V::lanes) {
      const V keys = V::load(from + i);
      const uint32_t marks = less(keys, pivots);
      const V parted = marked_first(keys, marks);
      parted.store(low), parted.store(high);
      const int count = std::popcount(marks);
      low += count, high += count - V::lanes;
    }
    return low - to;
  }

  Leaves<K> leaves_;
  Pacer pacer_;
};

}  // namespace ordstat
