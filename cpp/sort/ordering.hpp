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

KeyRange widen(KeyRange range, const Series series, int64_t begin, int64_t end);

class Ordering {
 public:
  explicit Ordering(int64_t sort_piece) : sort_piece_(sort_piece), sorter_(sort_piece) {}

  void sort(const Series& series);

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
  void sort_long(const Series& series, int64_t threads);

  void pack(const Series series, int64_t begin, int64_t end, Key lowest, int dropped,
            uint64_t* out) const;

  // Sorts again each run of words with one prefix whose keys are out of order.
  void settle(const Settler& settler, uint64_t* words, int64_t size, int dropped) const;

  // Sorts words of one prefix by the next bits of their keys.
  void sort_run(const Settler& settler, uint64_t* words, int64_t size, int dropped) const;

  int64_t sort_piece_;
  WordSorter sorter_;
  Buffer<uint64_t> words_;
  int position_bits_ = 0;
  uint64_t position_mask_ = 0;
  int64_t present_ = 0;
};

}  // namespace ordstat
