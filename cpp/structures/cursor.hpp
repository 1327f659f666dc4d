// Follows one rank through a sliding window that is held as one bit per rank.
//
// The cursor rests on the word that held the last answer. One step moves the answer by about one
// live value, so the next is nearly always in the same word.
// Invariant: `below_` counts the set bits in the words before `word_`.
#pragma once

#include <bit>

#include "base/bits.hpp"

namespace ordstat {

class Cursor {
 public:
  void added(uint64_t rank) { below_ += rank / 64 < word_; }
  void removed(uint64_t rank) { below_ -= rank / 64 < word_; }

  // The k-th set bit, which must exist. Each word crossed on the way is taken from `patience`.
  ORDSTAT_INLINE int64_t seek(const uint64_t* bits, int64_t k, int64_t& patience) {
    if (uint64_t(k - below_) >= uint64_t(std::popcount(bits[word_]))) [[unlikely]] {
      for (; k < below_; --patience) below_ -= std::popcount(bits[--word_]);
      for (; k >= below_ + std::popcount(bits[word_]); --patience)
        below_ += std::popcount(bits[word_++]);
    }
    return word_ * 64 + select_bit(bits[word_], int(k - below_));
  }

 private:
  uint64_t word_ = 0;
  int64_t below_ = 0;
};

}  // namespace ordstat
