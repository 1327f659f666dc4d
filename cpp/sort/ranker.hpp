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

  void rank(const Series& values) {
    int32_t* positions = positions_.reserve(values.size + CountingSort::spare);
    int32_t* ranks = ranks_.reserve(values.size + CountingSort::spare);
    if (const auto scale = scale_for_counting(values)) {
      present_ = counting_.sort(values, *scale, positions, ranks);
    } else {
      ordering_.sort(values);
      interruptibly(values.size, [=, order = ordering_.positions()](int64_t begin, int64_t end) {
        for (int64_t r = begin; r < end; ++r) positions[r] = int32_t(order[r]);
        for (int64_t r = begin; r < end; ++r) ranks[positions[r]] = int32_t(r);
      });
      present_ = ordering_.present();
    }
    std::fill_n(positions + values.size, 64, -1);
  }

  // Ranks go by value, then by position, and missing values rank from `present` on. The
  // positions end with 64 of -1.
  const int32_t* ranks() const { return ranks_.data(); }
  const int32_t* positions() const { return positions_.data(); }
  int64_t present() const { return present_; }

 private:
  std::optional<Scale> scale_for_counting(const Series& values) {
    if (values.size < std::max<int64_t>(1, min_counted_)) return std::nullopt;
    sample_.draw(values, std::min<int64_t>(values.size, 64));
    // Ties cost the counting a second look, which only a longer series makes up for.
    if (sample_.is_in_order() || (sample_.has_ties() && values.size < 4 * min_counted_))
      return std::nullopt;
    return even_scale(values, sample_);
  }

  int64_t min_counted_, present_ = 0;
  Scratch<int32_t> ranks_, positions_;
  Sample sample_;
  CountingSort counting_;
  Ordering ordering_;
};

}  // namespace ordstat
