// A stretch of a series, sorted once, so that each position has a rank and each rank a position.
//
// Every window inside the tile is then a set of small distinct integers, and values are never
// compared again. After Suomela, "Median Filtering is Equivalent to Sorting".
#pragma once

#include "base/buffer.hpp"
#include "base/search.hpp"
#include "base/spans.hpp"
#include "sort/ordering.hpp"
#include "structures/ranking.hpp"

namespace ordstat {

class Tile {
 public:
  explicit Tile(int64_t sort_piece) : ordering_(sort_piece) {}

  // `values` is the stretch that begins at position `start` of the series.
  void sort(const Series& values, int64_t start) {
    values_ = values;
    start_ = start;
    ties_known_ = false;
    ordering_.sort(values);
    int32_t* ranks = ranks_.reserve(size());
    int32_t* positions = positions_.reserve(size());
    interruptibly(size(), [=, order = ordering_.positions()](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) positions[r] = int32_t(order[r]);
      for (int64_t r = begin; r < end; ++r) ranks[positions[r]] = int32_t(r);
    });
  }

  const Series& values() const { return values_; }
  int64_t start() const { return start_; }
  int64_t size() const { return values_.size; }
  int64_t present() const { return ordering_.present(); }  // missing values rank from here on

  Ranking ranking() const { return {ranks_.data(), positions_.data(), start_, 0, size(), size()}; }
  int64_t rank(int64_t position) const { return ranking().rank(position); }
  int64_t position(int64_t rank) const { return ranking().position(rank); }
  Key key(int64_t rank) const { return values_.key(positions_[rank]); }

  int64_t ranks_at_most(Key limit) const {
    return first_where(0, present(), [&](int64_t r) { return key(r) > limit; });
  }

  // The ranks [below, through) that hold the same value as `rank`.
  Standing equal_ranks(int64_t rank) {
    if (!ties_known_) find_ties();
    if (!has_ties_) return {rank, rank + 1};
    return {ties_[rank].first, ties_[rank].stop};
  }

 private:
  struct Run {
    int32_t first, stop;
  };

  ORDSTAT_LOOP void find_ties() {
    Run* ties = ties_.reserve(size());
    int32_t first = 0, stop = int32_t(size()), distinct = 0;
    values_.typed([&](auto* values) {
      Key before = 0;
      for (int32_t r = 0; r < size(); ++r) {
        const Key key = key_of(values[positions_[r]]);
        const bool fresh = (r == 0) | (key != before) | (r >= present());
        ties[r].first = first = fresh ? r : first;
        distinct += fresh;
        before = key;
      }
    });
    has_ties_ = distinct < size();
    for (int32_t r = stop - 1; has_ties_ && r >= 0; --r) {
      ties[r].stop = stop;
      stop = ties[r].first == r ? r : stop;
    }
    ties_known_ = true;
  }

  Series values_{};
  int64_t start_ = 0;
  Ordering ordering_;
  Buffer<int32_t> ranks_, positions_;
  Buffer<Run> ties_;
  bool ties_known_ = false, has_ties_ = false;
};

}  // namespace ordstat
