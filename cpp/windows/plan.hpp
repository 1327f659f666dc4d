// A window of a fixed number of rows, and a statistic on it, as plain data.
//
// The answer of a window lies at a place that depends only on how many values it has. So a table of
// places by count stands for the statistic, and no quantile rule is written in C++.
#pragma once

#include <vector>

#include "structures/sliding.hpp"
#include "windows/lines.hpp"

namespace ordstat {

// An answer lies `fraction` of the way from the value of rank `low` to that of `high`.
// A negative `low` means that there is no answer.
struct Place {
  int64_t low = -1, high = -1;
  double fraction = 0;
};

// The places of one layer of answers, for the counts from `fewest` up.
class PlaceTable {
 public:
  PlaceTable(int64_t fewest, std::vector<Place> places)
      : fewest_(fewest), places_(std::move(places)) {
    for (const Place& place : places_) has_fractions_ |= place.fraction != 0;
  }

  Place operator[](int64_t count) const {
    return uint64_t(count - fewest_) < places_.size() ? places_[count - fewest_] : Place{};
  }
  bool has_fractions() const { return has_fractions_; }

 private:
  int64_t fewest_;
  std::vector<Place> places_;
  bool has_fractions_ = false;
};

enum class Gives { values, interpolated, positions };

// What is asked. It holds nothing of the data, so calls and threads can share it.
struct WindowPlan {
  int64_t lines, length;
  IntSequence starts;  // window i has the rows [starts[i], starts[i] + width), or those that exist
  int64_t size, width;
  bool is_padded;
  Padding padding;
  int64_t min_count;
  bool propagates;  // whether a missing value leaves its windows without an answer
  std::vector<PlaceTable> layers;
  Gives gives;
  bool on_lanes;
  int64_t lines_per_block, spans_per_block;
  Sliding::Sizes sizes;

  // A block is a whole number of tiles. The windows that the line's start cuts have tiles of their
  // own, so the first block takes them as well.
  int64_t first_of_block(int64_t part) const {
    return part ? std::min(size, cut_at_start() + part * spans_per_block) : 0;
  }
  int64_t cut_at_start() const {
    return is_padded ? 0 : first_from(0, 0, std::min(size - 1, spans_per_block));
  }
  int64_t blocks_per_line() const {
    return (size - cut_at_start() + spans_per_block - 1) / spans_per_block;
  }
  int64_t blocks() const {
    return (lines + lines_per_block - 1) / lines_per_block * blocks_per_line();
  }

  // The first of the windows [first, stop) that starts at this row or later, or else `stop`.
  int64_t first_from(int64_t row, int64_t first, int64_t stop) const {
    return std::clamp((row - starts.first + starts.step - 1) / starts.step, first, stop);
  }
};

}  // namespace ordstat
