// Range questions on a series that is being edited: O(sqrt n) an edit and a question.
//
// Positions are cut into blocks, and the present values, in order, into buckets. A table counts,
// for each block boundary and bucket, the bucket's values before that boundary. Two rows of it,
// corrected for the ragged ends, give a range's count in every bucket; that names the bucket of its
// k-th value, and a scan of that one bucket finds it. All of it is flat and mostly vectorised.
//
// Invariants: each present position is in exactly one bucket, `bucket_of_` names it, and the
// buckets listed in `sequence_` are not empty and follow each other in (value, position) order.
// Every other position has the bucket 0, which is listed and counted nowhere.
#pragma once

#include <stdexcept>
#include <vector>

#include "base/bits.hpp"
#include "base/int128.hpp"
#include "base/spans.hpp"
#include "sort/ordering.hpp"
#include "structures/block_table.hpp"

namespace ordstat {

class Grid {
 public:
  // Buckets begin with `bucket_size` values, and are split when they reach twice that.
  Grid(const Series& series, int64_t block_size, int64_t bucket_size, int64_t sort_piece)
      : series_(series), block_size_(block_size), bucket_size_(bucket_size) {
    if (block_size < 1 || block_size > max_length || bucket_size < 1 || bucket_size > max_length ||
        series.size / bucket_size > max_first_buckets)
      throw std::invalid_argument("these block and bucket sizes do not suit the series");
    bucket_limit_ = 2 * (series.size / bucket_size) + 4;
    make_blank(bucket_of_, series.size);
    buckets_.emplace_back();
    fill_buckets(sort_piece);
    counts_.build(bucket_of_, block_size_, bucket_limit_, [](int64_t) { return 1; });
  }

  const Series& series() const { return series_; }
  bool covers(int64_t, int64_t stop) const { return stop <= series_.size; }

  // Takes a position out. Call it before the value there changes.
  void remove(int64_t position) {
    const Id id = bucket_of_[position];
    if (!id) return;
    Bucket& bucket = buckets_[id];
    bucket.erase(std::find(bucket.begin(), bucket.end(), position));
    if (bucket.empty()) {
      sequence_.erase(std::find(sequence_.begin(), sequence_.end(), id));
      bucket.shrink_to_fit();
    }
    assign(position, 0);
  }

  // Puts a position in, unless its value is missing. Returns false, and does nothing, once all the
  // buckets are used up. That takes about n edits, which pay for building a new grid.
  bool insert(int64_t position) {
    if (bucket_of_[position] || series_.missing(position)) return true;
    if (int64_t(buckets_.size()) + 2 > bucket_limit_) return false;
    if (sequence_.empty()) sequence_.push_back(add_bucket({}));
    const std::pair entry{series_.key(position), position};
    const auto follows = [&](int64_t other) {
      return std::pair{series_.key(other), other} > entry;
    };
    const int64_t place = first_where(
        0, sequence_.size() - 1, [&](int64_t b) { return follows(buckets_[sequence_[b]].back()); });
    Bucket& bucket = buckets_[sequence_[place]];
    const int64_t at = first_where(0, bucket.size(), [&](int64_t i) { return follows(bucket[i]); });
    bucket.insert(bucket.begin() + at, int32_t(position));
    assign(position, sequence_[place]);
    if (int64_t(bucket.size()) >= 2 * bucket_size_) split(place);
    return true;
  }

  class Span {
   public:
    explicit Span(const Grid& grid) : grid_(grid) {}

    void move_to(int64_t start, int64_t stop, bool sums) {
      start_ = start;
      stop_ = stop;
      const auto one = [](int64_t) { return 1; };
      grid_.counts_.between(start, stop, grid_.bucket_of_, one, grid_.buckets_.size(), counts_);
      if (sums) {
        const auto term = [this](int64_t at) { return grid_.term(at); };
        grid_.sums_.between(start, stop, grid_.bucket_of_, term, grid_.buckets_.size(), sums_);
      }
      before_.resize(grid_.sequence_.size() + 1);
      int32_t total = 0, *next = before_.data();
      for (const Id id : grid_.sequence_) *++next = total += counts_[id];
    }

    int64_t count() const { return before_.back(); }
    Key key(int64_t k) const { return grid_.series_.key(position(k)); }

    int64_t position(int64_t k) const {
      const int64_t place = place_of(k);
      const Bucket& bucket = grid_.buckets_[grid_.sequence_[place]];
      const int32_t* at = bucket.data();
      for (k -= before_[place]; bucket.data() + bucket.size() - at >= 64; at += 64) {
        const uint64_t mask = mask_within(at, start_, stop_);
        if (k < std::popcount(mask)) return at[select_bit(mask, int(k))];
        k -= std::popcount(mask);
      }
      for (;; ++at)
        if ((k -= holds(*at)) < 0) return *at;
    }

    int64_t count_at_most(Key limit) const {
      const auto above = [&](int64_t at) { return grid_.series_.key(at) > limit; };
      const int64_t places = grid_.sequence_.size();
      const int64_t place = first_where(
          0, places, [&](int64_t b) { return above(grid_.buckets_[grid_.sequence_[b]].back()); });
      if (place == places) return count();
      const Bucket& bucket = grid_.buckets_[grid_.sequence_[place]];
      const int64_t end =
          first_where(0, bucket.size(), [&](int64_t i) { return above(bucket[i]); });
      return before_[place] + std::count_if(bucket.begin(), bucket.begin() + end,
                                            [&](int32_t at) { return holds(at); });
    }

    Int128 sum_of_lowest(int64_t count) const {
      if (!count) return {};
      const int64_t place = place_of(count - 1);
      Int128 total;
      for (int64_t b = 0; b < place; ++b) total += sums_[grid_.sequence_[b]];
      count -= before_[place];
      for (const int32_t* at = grid_.buckets_[grid_.sequence_[place]].data(); count; ++at)
        if (holds(*at)) total += grid_.term(*at), --count;
      return total;
    }

   private:
    bool holds(int32_t position) const { return (position >= start_) & (position < stop_); }

    int64_t place_of(int64_t k) const {
      return std::upper_bound(before_.begin(), before_.end(), k) - before_.begin() - 1;
    }

    const Grid& grid_;
    int64_t start_ = 0, stop_ = 0;
    std::vector<int32_t> counts_;  // by bucket id
    std::vector<Int128> sums_;     // by bucket id
    std::vector<int32_t> before_;  // by place in the sequence of buckets
  };

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) {
    if (Sums && sums_.empty())
      sums_.build(bucket_of_, block_size_, bucket_limit_, [this](int64_t at) { return term(at); });
    Span span(*this);
    visit_each(spans, [&](int64_t i) {
      span.move_to(spans.starts[i], spans.stops[i], Sums);
      visit(i, span);
    });
  }

  void select(const Spans& spans, const Selections& selections) {
    select_each(*this, spans, selections);
  }

  // Whether the invariants hold, for the tests.
  bool is_sound() const {
    int64_t unlisted = std::count(bucket_of_.begin(), bucket_of_.end(), 0), absent = 0, listed = 0;
    for (int64_t i = 0; i < series_.size; ++i) absent += series_.missing(i);
    std::pair<Key, int64_t> last{lowest_key, -1};
    for (const Id id : sequence_) {
      if (buckets_[id].empty()) return false;
      for (const int64_t at : buckets_[id]) {
        const std::pair entry{series_.key(at), at};
        if (bucket_of_[at] != id || series_.missing(at) || entry <= last) return false;
        last = entry;
        ++listed;
      }
    }
    BlockTable<int32_t> fresh;
    fresh.build(bucket_of_, block_size_, bucket_limit_, [](int64_t) { return 1; });
    return unlisted == absent && listed + absent == series_.size && fresh == counts_;
  }

 private:
  using Id = uint16_t;
  using Bucket = std::vector<int32_t>;
  static constexpr int64_t max_first_buckets = 30000;  // twice as many still have an Id each

  Int128 term(int64_t position) const { return term_at(series_, position); }

  void fill_buckets(int64_t sort_piece) {
    Ordering ordering(sort_piece);
    ordering.sort(series_);
    for (int64_t first = 0; first < ordering.present(); first += bucket_size_) {
      Bucket bucket(std::min(bucket_size_, ordering.present() - first));
      for (size_t i = 0; i < bucket.size(); ++i)
        bucket[i] = int32_t(ordering.positions()[first + i]);
      sequence_.push_back(add_bucket(std::move(bucket)));
      checkpoint();
    }
  }

  Id add_bucket(Bucket bucket) {
    const Id id = Id(buckets_.size());
    buckets_.push_back(std::move(bucket));
    for (const int32_t position : buckets_.back()) bucket_of_[position] = id;
    return id;
  }

  // Moves a position from bucket 0 to another, or back.
  void assign(int64_t position, Id id) {
    const Id old = std::exchange(bucket_of_[position], id);
    counts_.add(position, id ? id : old, id ? 1 : -1);
    if (!sums_.empty())
      sums_.add(position, id ? id : old, id ? term(position) : Int128{} - term(position));
  }

  void split(int64_t place) {
    const Id old = sequence_[place];
    const Id id = add_bucket(Bucket(buckets_[old].begin() + bucket_size_, buckets_[old].end()));
    buckets_[old].resize(bucket_size_);
    buckets_[old].shrink_to_fit();
    sequence_.insert(sequence_.begin() + place + 1, id);
    counts_.move(buckets_[id], old, id, [](int64_t) { return 1; });
    if (!sums_.empty()) sums_.move(buckets_[id], old, id, [this](int64_t at) { return term(at); });
  }

  Series series_;
  int64_t block_size_, bucket_size_, bucket_limit_;
  std::vector<Id> bucket_of_, sequence_;
  std::vector<Bucket> buckets_;
  BlockTable<int32_t> counts_;
  BlockTable<Int128> sums_;  // built when a sum is first asked for
};

}  // namespace ordstat
