// A tile in which only the values within a band get true ranks.
//
// Values equal to either end of the band are in order as they come, so data with heavy ties needs
// no sorting at all. Values outside it share spare ranks at each end, which are spread over
// several words so that one step's write to the bitset need not wait for the last.
#pragma once

#include "sliding/band.hpp"
#include "sliding/ranking.hpp"

namespace ordstat {

class BandTile {
 public:
  explicit BandTile(int64_t sort_piece) : ordering_(sort_piece) {}

  // `values` is the stretch that begins at position `start` of the series.
  Ranking sort(const Series& values, int64_t start, Band band) {
    const int64_t size = values.size, higher = spare + size / 64 * 64 + 128;
    int32_t* ranks = ranks_.reserve(size + 64);
    int32_t* positions = positions_.reserve(spare + size + Ranking::slack);
    Lists lists{positions + spare, inside_.reserve(size), at_top_.reserve(size),
                keys_.reserve(size)};
    interruptibly(size, [&](int64_t begin, int64_t end) {
      lists = classify(values, begin, end, band, int32_t(higher), lists);
    });

    const int64_t inside = lists.inside - inside_.data();
    ordering_.sort({Type::i64, keys_.data(), nullptr, inside});
    interruptibly(inside, [&, order = ordering_.positions()](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) lists.at_bottom[r] = inside_[order[r]];
    });
    const int64_t stop =
        std::copy(at_top_.data(), lists.at_top, lists.at_bottom + inside) - positions;
    interruptibly(stop - spare, [=](int64_t begin, int64_t end) {
      for (int64_t r = spare + begin; r < spare + end; ++r) ranks[positions[r]] = int32_t(r);
    });
    std::fill_n(positions + stop, Ranking::slack, -1);
    return {ranks, positions, start, spare, stop, higher + spare};
  }

 private:
  static constexpr int64_t spare = 16 * 64;

  // The ends of the lists of positions, and of the keys of those strictly inside the band.
  struct Lists {
    int32_t *at_bottom, *inside, *at_top;
    Key* keys;
  };

  ORDSTAT_LOOP Lists classify(const Series values, int64_t begin, int64_t end, const Band band,
                              int32_t higher, Lists lists) const {
    for (int64_t first = begin; first < end; first += 64) {
      alignas(64) Key keys[64];
      const int64_t size = std::min<int64_t>(64, end - first);
      if (size < 64) std::fill_n(keys, 64, highest_key);
      values.scan(first, first + size, [&](int64_t i, Key key, bool absent) {
        keys[i - first] = absent ? highest_key : key;
      });
      int32_t* ranks = &ranks_[first];
      for (int i = 0; i < 64; ++i) ranks[i] = (keys[i] < band.low ? 0 : higher) + i % 16 * 64;

      const uint64_t within = mask_below<64>(keys, band.high + 1) & ~mask_below<64>(keys, band.low);
      each_bit(within, [&](int i) {
        const bool at_bottom = keys[i] == band.low, at_top = !at_bottom & (keys[i] == band.high);
        *lists.at_bottom = *lists.inside = *lists.at_top = int32_t(first + i);
        *lists.keys = keys[i];
        lists.at_bottom += at_bottom;
        lists.at_top += at_top;
        lists.inside += !(at_bottom | at_top);
        lists.keys += !(at_bottom | at_top);
      });
    }
    return lists;
  }

  Ordering ordering_;
  Buffer<int32_t> ranks_, positions_, inside_, at_top_;
  Buffer<Key> keys_;
};

}  // namespace ordstat
