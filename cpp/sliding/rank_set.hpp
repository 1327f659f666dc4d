// A set of ranks that counts and selects in O(log n), with no branch on the data.
//
// One bit per rank, under a tree whose nodes have 16 children. A node is one cache line, and
// holds for each child the number of members in the children before it. So an update adds one
// vector to a node on each level, and a search compares one.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "base/bits.hpp"
#include "base/buffer.hpp"

namespace ordstat {

class RankSet {
 public:
  // Empties the set, and makes room for the ranks 0 to `size`.
  void reset(int64_t size) {
    int64_t nodes = 0;
    levels_ = 0;
    do {
      level_start_[levels_] = nodes * 16;
      nodes += (size >> (10 + 4 * levels_)) + 1;
    } while (size >> (10 + 4 * levels_++));
    std::fill_n(counts_.reserve(nodes * 16), nodes * 16, 0);
    std::fill_n(bits_.reserve(size / 64 + 1), size / 64 + 1, 0);
  }

  // Adds a rank that is absent (Change = 1), or removes one that is present (Change = -1).
  template <int Change>
  ORDSTAT_INLINE void update(uint64_t rank) {
    alignas(64) static constexpr auto steps = [] {
      std::array<int32_t, 16 * 16> table{};
      for (int i = 0; i < 16 * 16; ++i) table[i] = i % 16 > i / 16 ? Change : 0;
      return table;
    }();
    using Counts = Vec<int32_t>;
    uint64_t child = rank / 64;
    bits_[child] ^= uint64_t(1) << rank % 64;
    for (int level = 0; level < levels_; ++level, child /= 16) {
      int32_t* node = &counts_[level_start_[level] + child / 16 * 16];
      const int32_t* step = &steps[child % 16 * 16];
      for (int i = 0; i < 16; i += Counts::lanes)
        (Counts::load(node + i) + Counts::load(step + i)).store(node + i);
    }
  }

  int64_t count_below(uint64_t rank) const {
    return count_before(rank / 64) + std::popcount(bits_[rank / 64] & low_bits(rank % 64));
  }

  // Whether a word holds the k-th member. If so, makes k count within the word.
  // The levels are read side by side, where a search has to wait for each in turn.
  bool holds(int64_t word, int64_t& k) const {
    const int64_t within = k - count_before(word);
    if (uint64_t(within) >= uint64_t(std::popcount(bits_[word]))) return false;
    k = within;
    return true;
  }

  // The member that has k members below it. There must be one.
  int64_t select(int64_t k) const {
    const int64_t word = word_of(k);
    return select_in(word, k);
  }

  // The word that holds that member. Makes k count within the word.
  int64_t word_of(int64_t& k) const {
    int64_t child = 0;
    for (int level = levels_ - 1; level >= 0; --level) {
      const int32_t* counts = &counts_[level_start_[level]];
      child = child * 16 + std::popcount(mask_below<16>(counts + child * 16, int32_t(k + 1))) - 1;
      k -= counts[child];
    }
    return child;
  }

  int64_t select_in(int64_t word, int64_t k) const {
    return word * 64 + select_bit(bits_[word], int(k));
  }

 private:
  int64_t count_before(uint64_t word) const {
    int64_t count = 0;
    for (int level = 0; level < levels_; ++level, word /= 16)
      count += counts_[level_start_[level] + word];
    return count;
  }

  Buffer<uint64_t> bits_;
  Buffer<int32_t> counts_;
  int64_t level_start_[8] = {};
  int levels_ = 0;
};

}  // namespace ordstat
