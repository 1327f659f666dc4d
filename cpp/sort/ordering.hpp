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
#include "sort/parts.hpp"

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
  explicit Ordering(int64_t sort_piece) : sort_piece_(sort_piece), sorter_(sort_piece) {}

  void sort(const Series& series) {
    if (series.size > sort_piece_) return sort_long(series, 1);
    KeyRange range;
    interruptibly(series.size,
                  [&](int64_t begin, int64_t end) { range = widen(range, series, begin, end); });
    const int dropped = prepare(series, range);
    uint64_t* words = words_.data();
    interruptibly(series.size, [&](int64_t begin, int64_t end) {
      pack(series, begin, end, range.lowest, dropped, words + begin);
    });
    sorter_.sort(words, series.size);
    count_present(series);
    if (dropped > std::countr_zero(range.used_bits))
      settle({series, range.lowest, sorter_}, words, present_, dropped);
  }

  void sort(const Series& series, int64_t threads) {
    if (series.size > sort_piece_ / 4) sort_long(series, threads);
    else sort(series);
  }

  struct Positions {
    const uint64_t* words;
    uint64_t mask;

    int64_t operator[](int64_t rank) const { return words[rank] & mask; }
  };

  Positions positions() const { return {words_.data(), position_mask_}; }
  int64_t present() const { return present_; }

 private:
  static constexpr uint64_t missing_bit = uint64_t(1) << 60;
  static constexpr int64_t cached_values = 1 << 16;

  // What one thread needs to sort runs again.
  struct Settler {
    const Series& series;
    Key lowest;
    WordSorter& sorter;
  };

  int prefix_bits() const { return 60 - position_bits_; }

  // Makes room for the words, and returns how many bits of a key they cannot hold.
  int prepare(const Series& series, const KeyRange& range) {
    position_bits_ = std::bit_width(uint64_t(series.size));
    position_mask_ = low_bits(position_bits_);
    words_.reserve(series.size);
    return std::max(0, int(std::bit_width(distance(range.lowest, range.highest))) - prefix_bits());
  }

  void count_present(const Series& series) {
    present_ = first_where(0, series.size, [&](int64_t r) { return words_[r] & missing_bit; });
  }

  // The steps of `sort`, each shared out among threads.
  void sort_long(const Series& series, int64_t threads) {
    std::vector<KeyRange> ranges(series.size / work_between_checkpoints + 1);
    share_rows(threads, series.size, [&](int64_t begin, int64_t end) {
      ranges[begin / work_between_checkpoints] = widen({}, series, begin, end);
    });
    KeyRange range;
    for (const KeyRange& part : ranges)
      range = {std::min(range.lowest, part.lowest), std::max(range.highest, part.highest),
               range.used_bits | part.used_bits};
    const int dropped = prepare(series, range);
    uint64_t* words = words_.data();
    Parts(series.size, std::max<int64_t>(1, sort_piece_ / 8), threads)
        .sort(words, [&](int64_t begin, int64_t end, uint64_t* out) {
          pack(series, begin, end, range.lowest, dropped, out);
        });
    count_present(series);
    if (dropped <= std::countr_zero(range.used_bits)) return;

    std::vector<int64_t> cuts{0};  // none inside a run of one prefix
    while (cuts.back() < present_) {
      const int64_t last = std::min(present_, cuts.back() + sort_piece_ / 4 + 1) - 1;
      cuts.push_back(first_near(last, last + 1, present_, [&](int64_t r) {
        return (words[r] ^ words[last]) > position_mask_;
      }));
    }
    share_out(threads, cuts.size() - 1, [&](int64_t i) {
      WordSorter sorter(sort_piece_);
      settle({series, range.lowest, sorter}, words + cuts[i], cuts[i + 1] - cuts[i], dropped);
    });
  }

  ORDSTAT_LOOP void pack(const Series series, int64_t begin, int64_t end, Key lowest, int dropped,
                         uint64_t* out) const {
    series.scan(begin, end, [=, shift = position_bits_](int64_t i, Key key, bool absent) {
      const uint64_t prefix = distance(lowest, key) >> dropped << shift & (missing_bit - 1);
      out[i - begin] = min_word | (absent ? missing_bit : prefix) | i;
    });
  }

  // Sorts again each run of words with one prefix whose keys are out of order.
  void settle(const Settler& settler, uint64_t* words, int64_t size, int dropped) const {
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
        sort_run(settler, words + first, stop - first, dropped);
        settled = stop;
      });
    };
    settler.series.typed([&](auto* values) {
      interruptibly(size, [&](int64_t begin, int64_t end) {
        for (int64_t r = begin; r < end; r += 64)
          settle_some(values, std::max<int64_t>(r, 1), std::min(end, r + 64));
      });
    });
  }

  // Sorts words of one prefix by the next bits of their keys.
  void sort_run(const Settler& settler, uint64_t* words, int64_t size, int dropped) const {
    const int still_dropped = std::max(0, dropped - prefix_bits());
    settler.series.typed([&](auto* values) {
      interruptibly(size, [&](int64_t begin, int64_t end) {
        for (int64_t r = begin; r < end; ++r) {
          const uint64_t at = words[r] & position_mask_;
          const uint64_t rest = distance(settler.lowest, key_of(values[at])) & low_bits(dropped);
          words[r] = min_word | rest >> still_dropped << position_bits_ | at;
        }
      });
    });
    settler.sorter.sort(words, size);
    if (still_dropped) settle(settler, words, size, still_dropped);
  }

  int64_t sort_piece_;
  WordSorter sorter_;
  Buffer<uint64_t> words_;
  int position_bits_ = 0;
  uint64_t position_mask_ = 0;
  int64_t present_ = 0;
};

}  // namespace ordstat
