// The window of a stream, with its values in order. It follows the spans that it is asked about.
//
// The series is a ring: the value with position p lies in slot p % size. The window keeps each key
// too, so that it can remove one after its slot was written again.
// Invariant: the tree holds the present values of [start_, stop_).
#pragma once

#include <utility>

#include "base/spans.hpp"
#include "stream/counted_tree.hpp"

namespace ordstat {

class RingWindow : private CountedTree {
 public:
  RingWindow(const Series& ring, int64_t fanout)
      : CountedTree(ring, fanout), ring_(ring), keys_(ring.size), is_held_(ring.size) {
    if (!std::has_single_bit(uint64_t(ring.size)))
      throw std::invalid_argument("a ring's size must be a power of two");
  }

  const Series& series() const { return ring_; }
  bool covers(int64_t start, int64_t stop) const { return stop - start <= ring_.size; }
  int32_t slot(int64_t position) const { return int32_t(position & (ring_.size - 1)); }

  // How many values would have to come and go for the window to be this one.
  int64_t distance_to(int64_t start, int64_t stop) const {
    return starts_afresh(start, stop) ? stop - start : (start - start_) + (stop - stop_);
  }

  void move_to(int64_t start, int64_t stop) {
    if (starts_afresh(start, stop)) {
      clear();
      start_ = stop_ = start;
    }
    Pacer pacer;
    for (; start_ < start; ++start_) {
      pacer.spend(tree_step);
      if (is_held_[slot(start_)]) erase(keys_[slot(start_)]);
    }
    for (; stop_ < stop; ++stop_) {
      pacer.spend(tree_step);
      const int32_t at = slot(stop_);
      if ((is_held_[at] = !ring_.missing(at))) insert(keys_[at] = ring_.key(at), at);
    }
  }

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) {
    visit_each(spans, [&](int64_t i) {
      move_to(spans.starts[i], spans.stops[i]);
      visit(i, std::as_const(*this));
    });
  }

  void select(const Spans& spans, const Selections& selections) {
    select_each(*this, spans, selections);
  }

  using CountedTree::count, CountedTree::count_at_most, CountedTree::key, CountedTree::position,
      CountedTree::sum_of_lowest;

  RowRank rank_of_row(int64_t position) const {
    if (!is_held_[slot(position)]) return {0, 0};
    const Key own = keys_[slot(position)];
    return {own == lowest_key ? 0 : count_at_most(own - 1), count_at_most(own)};
  }

  // Whether the invariants hold, for the tests.
  bool is_sound() const {
    const auto entry = [&](int64_t k) { return std::pair{key(k), slot(position(k) - start_)}; };
    int64_t held = 0;
    for (int64_t at = start_; at < stop_; ++at) held += is_held_[slot(at)];
    for (int64_t k = 0; k < count(); ++k)
      if (key(k) != keys_[position(k)] || (k && entry(k - 1) >= entry(k))) return false;
    return held == count() && CountedTree::is_sound();
  }

 private:
  bool starts_afresh(int64_t start, int64_t stop) const {
    return start < start_ || stop < stop_ || start >= stop_ || start - start_ >= stop_ - start;
  }

  Series ring_;
  Buffer<Key> keys_;
  Buffer<bool> is_held_;
  int64_t start_ = 0, stop_ = 0;
};

}  // namespace ordstat
