// Ranks the cells of a tile by value, then by position, with the absent ones last.
#pragma once

#include "local/tile.hpp"
#include "sort/ranker.hpp"

namespace ordstat::local {

// Up to this size a tile's ranks, and the end of their last block of 64, are positive 16-bit numbers.
constexpr int64_t most_short_ranks = (1 << 15) - 128;

class TileRanks {
 public:
  TileRanks(int64_t sort_piece, int64_t min_counted) : ranker_(sort_piece, min_counted) {}

  // Returns each cell's rank.
  template <class Rank>
  const Rank* rank(const Series& values) {
    Rank* const ranks = ranks_.reserve<Rank>(values.size);
    if (values.item_size() <= 2) {
      count(values, ranks);
    } else {
      ranker_.rank(values);
      std::copy_n(ranker_.ranks(), values.size, ranks);
      positions_ = ranker_.positions();
    }
    return ranks;
  }

  // Each rank's cell, and then 64 of -1.
  const int32_t* positions() const { return positions_; }

 private:
  // Narrow integers take one counting sort, or two if their range is much wider than the tile.
  template <class Rank>
  ORDSTAT_LOOP void count(const Series values, Rank* __restrict ranks) {
    const int64_t size = values.size;
    int32_t* __restrict digits = digits_.reserve(size);
    int32_t lowest = top<int32_t>, highest = bottom<int32_t>;
    values.typed([&]<class T>(const T* items) {
      if constexpr (sizeof(T) <= 2) {
        T low = top<T>, high = bottom<T>;
        for (int64_t i = 0; i < size; ++i)
          low = lesser(low, items[i]), high = greater(high, items[i]);
        lowest = low, highest = high;
        for (int64_t i = 0; i < size; ++i) digits[i] = items[i] - low;
      }
    });
    const int32_t beyond = highest - lowest + 1;
    if (const uint8_t* absent = values.mask)
      for (int64_t i = 0; i < size; ++i) digits[i] = absent[i] ? beyond : digits[i];

    int32_t* __restrict positions = counted_.reserve(size + 64);
    const auto same = [](int64_t i) { return int32_t(i); };
    const auto put = [=](int32_t rank, int32_t at) { positions[rank] = at, ranks[at] = Rank(rank); };
    if (beyond <= 2 * size) {
      deal(size, beyond + 1, [=](int32_t at) { return digits[at]; }, same, put);
    } else {
      int32_t* __restrict dealt = dealt_.reserve(size);
      deal(
          size, 256, [=](int32_t at) { return digits[at] & 255; }, same,
          [=](int32_t place, int32_t at) { dealt[place] = at; });
      deal(
          size, 257, [=](int32_t at) { return digits[at] >> 8; },
          [=](int64_t i) { return dealt[i]; }, put);
    }
    std::fill_n(positions + size, 64, -1);
    positions_ = positions;
  }

  // Calls put(place, cell) for the cells in_turn(0), in_turn(1) and so on, placed by their digit.
  template <class Digit, class InTurn, class Put>
  void deal(int64_t size, int32_t digits, Digit digit, InTurn in_turn, Put put) {
    int32_t* __restrict next = next_.reserve(digits);
    std::fill_n(next, digits, 0);
    for (int32_t at = 0; at < size; ++at) ++next[digit(at)];
    for (int32_t i = 0, total = 0; i < digits; ++i) total += std::exchange(next[i], total);
    interruptibly(size, [=](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int32_t at = in_turn(i);
        put(next[digit(at)]++, at);
      }
    });
  }

  Ranker ranker_;
  Cells ranks_;
  Buffer<int32_t> digits_, next_, dealt_, counted_;
  const int32_t* positions_ = nullptr;
};

}  // namespace ordstat::local
