// Gives each position of a series its rank and each rank its position, by the quicker sort.
//
// Counting takes the same few steps a value at any length, but needs values that spread evenly. The
// network takes any values, and is quicker for a few, or for values that are in order already.
#pragma once

#include <algorithm>
#include <optional>

#include "sort/counting.hpp"
#include "sort/ordering.hpp"

namespace ordstat {

class Ranker {
 public:
  Ranker(int64_t sort_piece, int64_t min_counted)
      : min_counted_(min_counted),
        sample_(sort_piece),
        counting_(sort_piece),
        ordering_(sort_piece) {}

  // Only the network can share its work among threads.
  void rank(const Series& values, int64_t threads = 1);

  // Ranks go by value, then by position, and missing values rank from `present` on. The
  // positions end with 64 of -1.
  const int32_t* ranks() const { return ranks_.data(); }
  const int32_t* positions() const { return positions_.data(); }
  int64_t present() const { return present_; }

 private:
  std::optional<Scale> scale_for_counting(const Series& values);

  int64_t min_counted_, present_ = 0;
  Scratch<int32_t> ranks_, positions_;
  Sample sample_;
  CountingSort counting_;
  Ordering ordering_;
};

}  // namespace ordstat
