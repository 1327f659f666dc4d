// Ranks the cells of a tile by value, then by position, with the absent ones last.
#pragma once

#include "local/tile.hpp"
#include "sort/ranker.hpp"

namespace ordstat::local {

// Up to this size a tile's ranks, and the end of their last block of 64, are positive 16-bit
// numbers.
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
    if (beyond <= 2 * size) {
      place(digits, size, beyond + 1, ranks);
      scatter(ranks, size, positions, [](int64_t i) { return int32_t(i); });
    } else {
      int32_t* __restrict part = dealt_.reserve(2 * size), * __restrict dealt = part + size;
      for (int64_t i = 0; i < size; ++i) part[i] = digits[i] & 255;
      place(part, size, 256, ranks);
      scatter(ranks, size, dealt, [](int64_t i) { return int32_t(i); });
      scatter(ranks, size, part, [=](int64_t i) { return digits[i] >> 8; });
      place(part, size, 257, ranks);
      scatter(ranks, size, positions, [=](int64_t i) { return dealt[i]; });
      scatter(positions, size, ranks, [](int64_t i) { return Rank(i); });
    }
    std::fill_n(positions + size, 64, -1);
    positions_ = positions;
  }

  // Gives each digit its place in their order.
  template <class Place>
  void place(const int32_t* digits, int64_t size, int32_t beyond, Place* places) {
    int32_t* __restrict next = next_.reserve(beyond);
    std::fill_n(next, beyond, 0);
    each_in(digits, size, [=](int64_t, int32_t digit) { ++next[digit]; });
    for (int32_t i = 0, total = 0; i < beyond; ++i) total += std::exchange(next[i], total);
    each_in(digits, size, [=](int64_t i, int32_t digit) { places[i] = Place(next[digit]++); });
  }

  template <class Place, class T, class Item>
  static void scatter(const Place* places, int64_t size, T* out, Item item) {
    each_in(places, size, [=](int64_t i, Place place) { out[place] = item(i); });
  }

  // Calls visit(i, indices[i]). Several are read before any is used: on some processors, a read
  // waits until the addresses of all earlier writes are known.
  template <class Index, class Visit>
  static void each_in(const Index* indices, int64_t size, Visit visit) {
    constexpr int together = 8;
    interruptibly(size, [=](int64_t i, int64_t end) {
      for (; i + together <= end; i += together) {
        Index read[together];
        unrolled<together>(
            [&](int j) { read[j] = static_cast<const volatile Index*>(indices)[i + j]; });
        unrolled<together>([&](int j) { visit(i + j, read[j]); });
      }
      for (; i < end; ++i) visit(i, indices[i]);
    });
  }

  Ranker ranker_;
  Cells ranks_;
  Buffer<int32_t> digits_, next_, dealt_, counted_;
  const int32_t* positions_ = nullptr;
};

}  // namespace ordstat::local
