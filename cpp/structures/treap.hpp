// The window of a stream, as a balanced search tree: O(log w) expected for a value or a question.
//
// The series is a ring: the value with position p lies in slot p % size, and so does its node. A
// node keeps its own key, so it can be removed after its slot was written again. Nodes are ordered
// by (key, position) and form a heap by a hash of the slot.
// Invariant: the tree holds the present values of [start_, stop_), and each node counts and sums
// its subtree.
#pragma once

#include <stdexcept>
#include <utility>
#include <vector>

#include "base/int128.hpp"
#include "base/spans.hpp"

namespace ordstat {

class Treap {
 public:
  explicit Treap(const Series& ring) : ring_(ring), nil_(int32_t(ring.size)), root_(nil_) {
    if (!std::has_single_bit(uint64_t(ring.size)))
      throw std::invalid_argument("a ring's size must be a power of two");
    make_blank(nodes_, ring.size + 1);
  }

  const Series& series() const { return ring_; }
  bool covers(int64_t start, int64_t stop) const { return stop - start <= ring_.size; }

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

  int64_t count() const { return nodes_[root_].count; }
  int64_t position(int64_t k) const { return find(k); }  // a slot of the ring
  Key key(int64_t k) const { return nodes_[find(k)].key; }

  int64_t count_at_most(Key limit) const {
    int64_t count = 0;
    for (int32_t at = root_; at != nil_;) {
      const bool within = nodes_[at].key <= limit;
      if (within) count += nodes_[nodes_[at].child[0]].count + 1;
      at = nodes_[at].child[within];
    }
    return count;
  }

  Int128 sum_of_lowest(int64_t count) const {
    Int128 total;
    for (int32_t at = root_; count;) {
      const Node& node = nodes_[at];
      const bool taken = count > nodes_[node.child[0]].count;
      if (taken) {
        total += node.sum - nodes_[node.child[1]].sum;
        count -= nodes_[node.child[0]].count + 1;
      }
      at = node.child[taken];
    }
    return total;
  }

  RowRank rank_of_row(int64_t position) const {
    const Node& node = nodes_[slot(position)];
    if (!node.count) return {0, 0};
    return {node.key == lowest_key ? 0 : count_at_most(node.key - 1), count_at_most(node.key)};
  }

  // Whether the invariants hold, for the tests.
  bool is_sound() const {
    int64_t held = 0;
    for (int64_t at = start_; at < stop_; ++at) held += nodes_[slot(at)].count > 0;
    for (int64_t k = 0; k < count(); ++k) {
      const int32_t at = find(k);
      const Node &node = nodes_[at], &left = nodes_[node.child[0]], &right = nodes_[node.child[1]];
      if ((k && !precedes(find(k - 1), at)) || node.count != left.count + right.count + 1 ||
          node.sum != left.sum + right.sum + term_of(node.key, ring_))
        return false;
    }
    return held == count();
  }

 private:
  struct Node {
    Key key = 0;
    Int128 sum;
    int32_t child[2] = {0, 0};
    int32_t count = 0;  // 0 while the node is not in the tree
  };

  int32_t slot(int64_t position) const { return int32_t(position & (ring_.size - 1)); }

  static uint64_t priority(uint64_t at) {
    at = (at + 1) * 0x9E3779B97F4A7C15;
    return (at ^ at >> 32) * 0xD6E8FEB86659FD93;
  }

  bool precedes(int32_t a, int32_t b) const {
    return std::pair{nodes_[a].key, slot(a - start_)} < std::pair{nodes_[b].key, slot(b - start_)};
  }

  void move_to(int64_t start, int64_t stop) {
    if (start < start_ || stop < stop_ || start >= stop_) {
      root_ = nil_;
      start_ = stop_ = start;
    }
    Pacer pacer;
    for (; start_ < start; ++start_) {
      pacer.spend(tree_step);
      if (nodes_[slot(start_)].count) erase(slot(start_));
    }
    for (; stop_ < stop; ++stop_) {
      pacer.spend(tree_step);
      nodes_[slot(stop_)].count = 0;
      if (!ring_.missing(slot(stop_))) insert(slot(stop_));
    }
  }

  int32_t find(int64_t k) const {
    for (int32_t at = root_;;) {
      const int64_t left = nodes_[nodes_[at].child[0]].count;
      if (k == left) return at;
      at = nodes_[at].child[k > left];
      if (k > left) k -= left + 1;
    }
  }

  void insert(int32_t fresh) {
    Node& node = nodes_[fresh];
    node.key = ring_.key(fresh);
    const Int128 term = term_of(node.key, ring_);
    int32_t* link = &root_;
    while (*link != nil_ && priority(*link) > priority(fresh)) {
      Node& above = nodes_[*link];
      above.count += 1;
      above.sum += term;
      link = &above.child[above.key <= node.key];
    }
    split(*link, node.key, node.child);
    *link = refreshed(fresh);
  }

  void erase(int32_t old) {
    const Int128 term = Int128{} - term_of(nodes_[old].key, ring_);
    int32_t* link = &root_;
    while (*link != old) {
      Node& above = nodes_[*link];
      above.count -= 1;
      above.sum += term;
      link = &above.child[precedes(*link, old)];
    }
    *link = join(nodes_[old].child[0], nodes_[old].child[1]);
    nodes_[old].count = 0;
  }

  // Cuts a subtree into the keys up to `key` and those above it.
  void split(int32_t at, Key key, int32_t* parts) {
    if (at == nil_) {
      parts[0] = parts[1] = nil_;
      return;
    }
    const bool within = nodes_[at].key <= key;
    split(nodes_[at].child[within], key, parts);
    nodes_[at].child[within] = parts[!within];
    parts[!within] = refreshed(at);
  }

  int32_t join(int32_t low, int32_t high) {
    if (low == nil_ || high == nil_) return low == nil_ ? high : low;
    if (priority(low) > priority(high)) {
      nodes_[low].child[1] = join(nodes_[low].child[1], high);
      return refreshed(low);
    }
    nodes_[high].child[0] = join(low, nodes_[high].child[0]);
    return refreshed(high);
  }

  int32_t refreshed(int32_t at) {
    Node& node = nodes_[at];
    const Node &left = nodes_[node.child[0]], &right = nodes_[node.child[1]];
    node.count = left.count + right.count + 1;
    node.sum = left.sum + right.sum + term_of(node.key, ring_);
    return at;
  }

  Series ring_;
  int32_t nil_, root_;
  std::vector<Node> nodes_;  // the last one is nil_, an empty subtree
  int64_t start_ = 0, stop_ = 0;
};

}  // namespace ordstat
