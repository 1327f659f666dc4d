// A stretch of a series, sorted once, so that each position has a rank and each rank a position.
//
// Every window inside the tile is then a set of small distinct integers, and values are never
// compared again. After Suomela, "Median Filtering is Equivalent to Sorting".
#pragma once

#include "base/buffer.hpp"
#include "base/search.hpp"
#include "base/spans.hpp"
#include "sliding/ranking.hpp"
#include "sort/ranker.hpp"

namespace ordstat {

class Tile {
 public:
  Tile(int64_t sort_piece, int64_t min_counted) : ranker_(sort_piece, min_counted) {}

  // `values` is the stretch that begins at position `start` of the series.
  void sort(const Series& values, int64_t start, int64_t threads = 1) {
    values_ = values;
    start_ = start;
    ties_known_ = false;
    ranker_.rank(values, threads);
  }

  const Series& values() const { return values_; }
  int64_t start() const { return start_; }
  int64_t size() const { return values_.size; }
  int64_t present() const { return ranker_.present(); }  // missing values rank from here on

  Ranking ranking() const {
    return {ranker_.ranks(), ranker_.positions(), start_, 0, size(), size()};
  }
  int64_t rank(int64_t position) const { return ranking().rank(position); }
  int64_t position(int64_t rank) const { return ranking().position(rank); }
  Key key(int64_t rank) const { return values_.key(ranker_.positions()[rank]); }

  int64_t ranks_at_most(Key limit) const {
    return first_where(0, present(), [&](int64_t r) { return key(r) > limit; });
  }

  // The ranks [below, through) that hold the same value as `rank`.
  RowRank equal_ranks(int64_t rank) {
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
        const Key key = key_of(values[ranker_.positions()[r]]);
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
  Ranker ranker_;
  Buffer<Run> ties_;
  bool ties_known_ = false, has_ties_ = false;
};

}  // namespace ordstat
