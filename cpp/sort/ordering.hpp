// Puts the positions of a series in order: by value, then by position, with missing values last.
//
// Each entry becomes one word, so that a plain sort of words does the work:
//
//   bit 61   bit 60     the bits between                  the low bits
//   1        missing    (key - lowest key) >> dropped     position
//
// Where keys have to be cut short to fit, unequal keys can end up with one prefix. Such runs are
// found afterwards and sorted again on the bits that were dropped.
#pragma once

#include <algorithm>
#include <bit>

#include "base/bits.hpp"
#include "base/search.hpp"
#include "base/series.hpp"
#include "sort/network.hpp"

namespace ordstat {

// What one pass over a series tells about its keys, the missing ones left out.
struct KeyRange {
  Key lowest = highest_key, highest = lowest_key;
  uint64_t used_bits = 0;
};

ORDSTAT_LOOP inline KeyRange widen(KeyRange range, const Series series, int64_t begin,
                                   int64_t end) {
  Key lowest = range.lowest, highest = range.highest;
  uint64_t used_bits = range.used_bits;
  series.scan(begin, end, [&](int64_t, Key key, bool absent) {
    const Key keep = Key(absent) - 1;  // masks instead of branches, so that the loop vectorises
    lowest = std::min(lowest, (key & keep) | (highest_key & ~keep));
    highest = std::max(highest, (key & keep) | (lowest_key & ~keep));
    used_bits |= key & keep;
  });
  return {lowest, highest, used_bits};
}

class Ordering {
 public:
  explicit Ordering(int64_t sort_piece) : sorter_(sort_piece) {}

  void sort(const Series& series) {
    KeyRange range;
    interruptibly(series.size,
                  [&](int64_t begin, int64_t end) { range = widen(range, series, begin, end); });
    position_bits_ = std::bit_width(uint64_t(series.size));
    position_mask_ = low_bits(position_bits_);
    const int key_bits = std::bit_width(distance(range.lowest, range.highest));
    const int dropped = std::max(0, key_bits - prefix_bits());
    uint64_t* words = words_.reserve(series.size);
    interruptibly(series.size, [&](int64_t begin, int64_t end) {
      pack(series, begin, end, range.lowest, dropped);
    });
    sorter_.sort(words, series.size);
    present_ = first_where(0, series.size, [&](int64_t r) { return words[r] & missing_bit; });
    if (dropped > std::countr_zero(range.used_bits))
      settle(series, range.lowest, words, present_, dropped);
  }

  struct Positions {
    const uint64_t* words;
    uint64_t mask;

    int64_t operator[](int64_t rank) const { return words[rank] & mask; }
  };

  Positions positions() const { return {words_.data(), position_mask_}; }
  int64_t present() const { return present_; }

  // The positions by rank, in 32 bits each, followed by 64 entries of -1.
  Buffer<int32_t> compact(int64_t size) const {
    Buffer<int32_t> order(size + 64);
    interruptibly(size, [&, from = positions()](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) order[r] = int32_t(from[r]);
    });
    std::fill_n(order.data() + size, 64, -1);
    return order;
  }

 private:
  static constexpr uint64_t missing_bit = uint64_t(1) << 60;
  static constexpr int64_t cached_values = 1 << 16;

  int prefix_bits() const { return 60 - position_bits_; }

  ORDSTAT_LOOP void pack(const Series series, int64_t begin, int64_t end, Key lowest, int dropped) {
    series.scan(
        begin, end,
        [=, words = words_.data(), shift = position_bits_](int64_t i, Key key, bool absent) {
          const uint64_t prefix = distance(lowest, key) >> dropped << shift & (missing_bit - 1);
          words[i] = min_word | (absent ? missing_bit : prefix) | i;
        });
  }

  // Sorts again each run of words with one prefix whose keys are out of order.
  void settle(const Series& series, Key lowest, uint64_t* words, int64_t size, int dropped) {
    const uint64_t mask = position_mask_;
    const auto tied = [=](int64_t r) { return (words[r] ^ words[r - 1]) <= mask; };
    int64_t settled = 0;  // words before this may carry new prefixes
    const auto settle_some = [&](auto* values, int64_t begin, int64_t end) {
      uint64_t ties = 0;
      for (int64_t r = begin; r < end; ++r) ties |= uint64_t(tied(r)) << (r - begin);
      const auto value = [=](int64_t r) { return values + (words[r] & mask); };
      if (size > cached_values)
        each_bit(ties | ties >> 1, [&](int i) { prefetch(value(begin + i)); });
      each_bit(ties, [&](int i) {
        int64_t first = begin + i - 1, stop = first + 2;
        if (first < settled || key_of(*value(first)) <= key_of(*value(first + 1))) return;
        while (first > settled && tied(first)) --first;
        while (stop < size && tied(stop)) ++stop;
        sort_run(series, lowest, words + first, stop - first, dropped);
        settled = stop;
      });
    };
    series.typed([&](auto* values) {
      interruptibly(size, [&](int64_t begin, int64_t end) {
        for (int64_t r = begin; r < end; r += 64)
          settle_some(values, std::max<int64_t>(r, 1), std::min(end, r + 64));
      });
    });
  }

  // Sorts words of one prefix by the next bits of their keys.
  void sort_run(const Series& series, Key lowest, uint64_t* words, int64_t size, int dropped) {
    const int still_dropped = std::max(0, dropped - prefix_bits());
    series.typed([&](auto* values) {
      interruptibly(size, [&](int64_t begin, int64_t end) {
        for (int64_t r = begin; r < end; ++r) {
          const uint64_t at = words[r] & position_mask_;
          const uint64_t rest = distance(lowest, key_of(values[at])) & low_bits(dropped);
          words[r] = min_word | rest >> still_dropped << position_bits_ | at;
        }
      });
    });
    sorter_.sort(words, size);
    if (still_dropped) settle(series, lowest, words, size, still_dropped);
  }

  WordSorter sorter_;
  Buffer<uint64_t> words_;
  int position_bits_ = 0;
  uint64_t position_mask_ = 0;
  int64_t present_ = 0;
};

}  // namespace ordstat
