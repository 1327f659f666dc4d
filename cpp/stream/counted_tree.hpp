// A queue of keys kept in order, as a B+ tree: O(log n) at worst for a change or a question.
//
// Equal keys stay in the order in which they came, and the oldest of them leaves first, so a search
// needs only the key. A leaf holds keys and their slots. A branch holds, for each child, its last
// key, how many keys lie under it, and the sum of their terms.
// Invariant: all leaves are equally deep, and every node but the root is at least a third full.
#pragma once

#include <cstring>
#include <stdexcept>

#include "base/bits.hpp"
#include "base/buffer.hpp"
#include "base/int128.hpp"
#include "base/search.hpp"

namespace ordstat {

class CountedTree {
 public:
  static constexpr int max_fanout = 64;

  // Takes all its memory at once, for as many keys as the series has, so no change can fail.
  CountedTree(const Series& series, int64_t fanout) : series_(series), fanout_(int(fanout)) {
    if (fanout < 6 || fanout > max_fanout) throw std::invalid_argument("no such fanout");
    const int64_t leaves = series.size / least() + 2;
    leaves_.nodes.reserve(leaves);
    branches_.nodes.reserve(leaves / (least() - 1) + 3);
    clear();
  }

  void clear() {
    leaves_.clear(), branches_.clear();
    root_ = {leaves_.take(), 0, {}};
    height_ = 0;
  }

  void insert(Key key, int32_t slot) {
    const Int128 term = term_of(key, series_);
    Path path;
    Link* link = &root_;
    for (int height = height_; height; --height) {
      link->count += 1, link->sum += term;
      Branch& branch = branches_[link->node];
      const int i = branch.child_after(key);
      branch.keys[i] = std::max(branch.keys[i], key);
      path[height] = {&branch, i};
      link = &branch.items[i];
    }
    link->count += 1, link->sum += term;
    Leaf& leaf = leaves_[link->node];
    leaf.insert(leaf.count_at_most(key), key, slot);
    if (leaf.size == fanout_) split_upwards(path);
  }

  // Removes the oldest entry with this key. There must be one.
  void erase(Key key) {
    const Int128 term = Int128{} - term_of(key, series_);
    Path path;
    Link* link = &root_;
    for (int height = height_; height; --height) {
      link->count -= 1, link->sum += term;
      Branch& branch = branches_[link->node];
      const int i = std::min(branch.count_below(key), branch.size - 1);
      path[height] = {&branch, i};
      link = &branch.items[i];
    }
    link->count -= 1, link->sum += term;
    Leaf& leaf = leaves_[link->node];
    const int i = leaf.count_below(key);
    leaf.erase(i);
    if (height_ && (i == leaf.size || leaf.size < least())) mend_upwards(path);
  }

  int64_t count() const { return root_.count; }

  int64_t position(int64_t k) const {  // a slot
    const Leaf& leaf = leaf_with(k, [](const Link&) {});
    return leaf.items[k];
  }

  Key key(int64_t k) const {
    const Leaf& leaf = leaf_with(k, [](const Link&) {});
    return leaf.keys[k];
  }

  int64_t count_at_most(Key limit) const {
    int64_t count = 0;
    int32_t node = root_.node;
    for (int height = height_; height; --height) {
      const Branch& branch = branches_[node];
      const int child = branch.child_after(limit);
      for (int i = 0; i < child; ++i) count += branch.items[i].count;
      node = branch.items[child].node;
    }
    return count + leaves_[node].count_at_most(limit);
  }

  Int128 sum_of_lowest(int64_t count) const {
    if (count == root_.count) return root_.sum;
    Int128 total;
    const Leaf& leaf = leaf_with(count, [&](const Link& passed) { total += passed.sum; });
    for (int i = 0; i < count; ++i) total += term_of(leaf.keys[i], series_);
    return total;
  }

  // Whether the invariants hold, for the tests.
  bool is_sound() const { return is_sound(root_, height_); }

 private:
  struct Link {
    int32_t node, count;
    Int128 sum;

    bool operator==(const Link&) const = default;
  };

  template <class Item>
  struct Node {
    int32_t size;
    Key keys[max_fanout];
    Item items[max_fanout];

    Key last() const { return keys[size - 1]; }

    int count_below(Key key) const {
#if defined(ORDSTAT_PORTABLE)  // whose vectors may be unable to compare 64-bit integers
      return int(count_leading(keys, size, [=](Key other) { return other < key; }));
#else
      uint64_t below = 0;
      for (int i = 0; i < size; i += 16) below |= mask_below<16>(keys + i, key) << i;
      return std::popcount(below & low_bits(size));
#endif
    }

    int count_at_most(Key key) const { return key == highest_key ? size : count_below(key + 1); }
    int child_after(Key key) const { return std::min(count_at_most(key), size - 1); }

    void copy(int to, const Node& source, int from, int count) {
      std::memmove(keys + to, source.keys + from, count * sizeof(Key));
      std::memmove(items + to, source.items + from, count * sizeof(Item));
    }

    void insert(int i, Key key, Item item) {
      copy(i + 1, *this, i, size++ - i);
      keys[i] = key, items[i] = item;
    }

    void erase(int i) { copy(i, *this, i + 1, --size - i); }

    // Moves entries to or from the next node until this one has so many.
    void trade(Node& next, int wanted) {
      const int taken = std::max(0, wanted - size), given = std::max(0, size - wanted);
      copy(size, next, 0, taken);
      next.copy(given, next, taken, next.size - taken);
      next.copy(0, *this, wanted, given);
      next.size += given - taken, size = wanted;
    }
  };

  // Nodes that were given back form a list through their `size`.
  template <class Item>
  struct Pool {
    Buffer<Node<Item>> nodes;
    int32_t used = 0, spare = -1;

    Node<Item>& operator[](int32_t id) const { return nodes[id]; }
    void clear() { used = 0, spare = -1; }
    void give_back(int32_t id) { nodes[id].size = std::exchange(spare, id); }

    int32_t take() {
      const int32_t id = spare < 0 ? used++ : std::exchange(spare, nodes[spare].size);
      nodes[id].size = 0;
      std::fill_n(nodes[id].keys, max_fanout, 0);
      return id;
    }
  };

  using Leaf = Node<int32_t>;
  using Branch = Node<Link>;

  struct Step {
    Branch* branch;
    int child;
  };
  using Path = Step[33];  // by height

  int least() const { return fanout_ / 3; }

  // Goes down to the leaf with the k-th key, and makes k count within it.
  template <class Pass>
  const Leaf& leaf_with(int64_t& k, Pass pass) const {
    int32_t node = root_.node;
    for (int height = height_; height; --height) {
      const Link* link = branches_[node].items;
      for (; k >= link->count; ++link) k -= link->count, pass(*link);
      node = link->node;
    }
    return leaves_[node];
  }

  Link link_to(const Pool<int32_t>& leaves, int32_t id) const {
    Link link{id, leaves[id].size, {}};
    for (int i = 0; i < link.count; ++i) link.sum += term_of(leaves[id].keys[i], series_);
    return link;
  }

  static Link link_to(const Pool<Link>& branches, int32_t id) {
    Link link{id, 0, {}};
    for (int i = 0; i < branches[id].size; ++i)
      link.count += branches[id].items[i].count, link.sum += branches[id].items[i].sum;
    return link;
  }

  template <class Item>
  void relink(const Pool<Item>& pool, Branch& parent, int i) const {
    parent.items[i] = link_to(pool, parent.items[i].node);
    parent.keys[i] = pool[parent.items[i].node].last();
  }

  // Makes the i-th child and the next equally full.
  template <class Item>
  void even_out(Pool<Item>& pool, Branch& parent, int i) {
    Node<Item>&low = pool[parent.items[i].node], &high = pool[parent.items[i + 1].node];
    low.trade(high, (low.size + high.size) / 2);
    relink(pool, parent, i), relink(pool, parent, i + 1);
  }

  template <class Item>
  void split(Pool<Item>& pool, Step at) {
    at.branch->insert(at.child + 1, 0, {pool.take(), 0, {}});
    even_out(pool, *at.branch, at.child);
  }

  void split_upwards(Path& path) {
    for (int height = 1;; ++height) {
      if (height > height_) {
        const int32_t top = branches_.take();
        branches_[top].insert(0, 0, root_);
        root_.node = top;
        path[++height_] = {&branches_[top], 0};
      }
      if (height == 1) split(leaves_, path[height]);
      else split(branches_, path[height]);
      if (path[height].branch->size < fanout_) return;
    }
  }

  // Notes a child's new last key or, if it is too small, joins it to a neighbour.
  template <class Item>
  void mend(Pool<Item>& pool, Step at) {
    Branch& parent = *at.branch;
    if (const Node<Item>& child = pool[parent.items[at.child].node]; child.size >= least()) {
      parent.keys[at.child] = child.last();
      return;
    }
    const int i = std::min(at.child, parent.size - 2);
    Node<Item>&low = pool[parent.items[i].node], &high = pool[parent.items[i + 1].node];
    if (low.size + high.size > fanout_ - fanout_ / 6) return even_out(pool, parent, i);
    low.trade(high, low.size + high.size);
    pool.give_back(parent.items[i + 1].node);
    parent.erase(i + 1);
    relink(pool, parent, i);
  }

  void mend_upwards(const Path& path) {
    mend(leaves_, path[1]);
    for (int height = 2; height <= height_; ++height) mend(branches_, path[height]);
    if (branches_[root_.node].size > 1) return;
    branches_.give_back(std::exchange(root_.node, branches_[root_.node].items[0].node));
    --height_;
  }

  bool is_sound(const Link& link, int height) const {
    const auto is_full_enough = [&](int size) { return height == height_ || size >= least(); };
    if (!height) return link == link_to(leaves_, link.node) && is_full_enough(link.count);
    const Branch& branch = branches_[link.node];
    for (int i = 0; i < branch.size; ++i) {
      const int32_t child = branch.items[i].node;
      const Key last = height == 1 ? leaves_[child].last() : branches_[child].last();
      if (branch.keys[i] != last || !is_sound(branch.items[i], height - 1)) return false;
    }
    return link == link_to(branches_, link.node) && is_full_enough(branch.size);
  }

  Series series_;
  int fanout_, height_ = 0;
  Link root_;
  Pool<int32_t> leaves_;
  Pool<Link> branches_;
};

}  // namespace ordstat
