// Follows one rank through a sliding window that is held as one bit per rank.
//
// The cursor rests on the word that held the last answer. One step moves the answer by about one
// live value, so the next is nearly always in the same word.
// Invariant: `below_` counts the window's ranks in the words before `word_`.
#pragma once

#include <bit>

#include "base/bits.hpp"
#include "structures/ranking.hpp"

namespace ordstat {

class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(int64_t rank) : word_(rank / 64) {}

  void added(uint64_t rank) { below_ += rank / 64 < word_; }
  void removed(uint64_t rank) { below_ -= rank / 64 < word_; }

  bool rests_on(const uint64_t* bits, int64_t k) const {
    return uint64_t(k - below_) < uint64_t(std::popcount(bits[word_]));
  }

  // The k-th rank in the window, once the cursor rests on it.
  int64_t rank(const uint64_t* bits, int64_t k) const {
    return word_ * 64 + select_bit(bits[word_], int(k - below_));
  }

  // Moves one word towards the k-th rank. Returns false if that leaves the true ranks.
  bool step(const uint64_t* bits, int64_t k, const Ranking& ranking) {
    if (k < below_) {
      if (!ranking.is_ranked(--word_)) return false;
      below_ -= std::popcount(bits[word_]);
      return true;
    }
    below_ += std::popcount(bits[word_]);
    return ranking.is_ranked(++word_);
  }

 private:
  uint64_t word_ = 0;
  int64_t below_ = 0;
};

}  // namespace ordstat
