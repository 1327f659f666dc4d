// A four-way wavelet tree over the ranks of a series: any range's k-th value in O(log n).
//
// The root holds the ranks in position order, and each node deals its ranks, keeping their order,
// to four children by their next two bits. A level stores only those two-bit digits. Ranks are a
// permutation, so a node for the ranks from r on begins at place r of its level, with r / 4 of each
// digit before it: no pointers are needed. The tree stops at leaves of 64 ranks, whose positions
// are simply compared with the range.
//
// The tree lies in one piece of memory, its image, which a saved index holds as it is: the levels,
// at half a byte a value each, the order, at 4 bytes a value, and the first key of each leaf. An
// image may come from a file, so whatever is read from it is clamped before it is an address.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <span>

#include "base/bits.hpp"
#include "base/int128.hpp"
#include "base/spans.hpp"
#include "base/threads.hpp"
#include "index/rank_sums.hpp"
#include "sort/ordering.hpp"

namespace ordstat {

// 64 digits in half a cache line, with how often each digit came before them.
struct DigitBlock {
  uint32_t before[4];
  uint64_t high, low;

  uint64_t places_of(int digit) const {
    return (digit & 2 ? high : ~high) & (digit & 1 ? low : ~low);
  }
};

class Wavelet {
 public:
  // Images of another number are laid out differently.
  static constexpr int image_version = 1;

  Wavelet(const Series& series, int64_t sort_piece, int64_t threads) : series_(series) {
    lay_out(own_image_.reserve(image_size()));
    find_order(sort_piece, threads);
    Buffer<int32_t> ranks(series.size + 64), dealt;
    share_rows(threads, series.size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) ranks[order_[r]] = int32_t(r);
    });
    for (int level = 0; level < depth_; ++level) {
      if (level + 1 == depth_) dealt = {};
      record_digits(level, ranks.data(), threads);
      if (level + 1 == depth_) break;
      deal(level, dealt.reserve(series.size + 64), ranks.data(), threads);
      std::swap(ranks, dealt);
    }
  }

  // Borrows the image of a tree over the same series, which has so many values present.
  Wavelet(const Series& series, std::span<const uint64_t> image, int64_t present)
      : series_(series), present_(present) {
    if (int64_t(image.size()) != image_size() || present < 0 || present > series.size)
      throw std::invalid_argument("the search structure does not fit the values");
    lay_out(const_cast<uint64_t*>(image.data()));
  }

  std::span<const uint64_t> image() const { return {image_, size_t(image_size())}; }
  bool is_borrowed() const { return !own_image_.data(); }
  int64_t present() const { return present_; }
  int64_t bytes() const { return 8 * image_size() + (has_sums_ ? sums_.bytes() : 0); }
  bool has_sums() const { return has_sums_; }

  const Series& series() const { return series_; }
  bool covers(int64_t, int64_t stop) const { return stop <= series_.size; }

  // The places [start, stop) of a range's values in the node whose ranks begin at `node`.
  struct NodeRange {
    int64_t node, start, stop;
  };

  class Span {
   public:
    Span(const Wavelet& tree, int64_t start, int64_t stop) : tree_(tree), root_{0, start, stop} {}

    int64_t count() const {
      if (count_ < 0) count_ = count_ranks_below(tree_.present_);
      return count_;
    }

    Key key(int64_t k) const { return tree_.series_.key(position(k)); }

    int64_t position(int64_t k) const {
      const int64_t leaf = leaf_with(k);
      return tree_.pick(leaf, members_of(leaf), k);
    }

    // The positions of the k-th value and the next, which mostly share a leaf.
    std::pair<int64_t, int64_t> pair_from(int64_t k) const {
      int64_t rest = k;
      const int64_t leaf = leaf_with(rest);
      const uint64_t members = members_of(leaf);
      return {tree_.pick(leaf, members, rest), rest + 1 < std::popcount(members)
                                                   ? tree_.pick(leaf, members, rest + 1)
                                                   : position(k + 1)};
    }

    int64_t count_at_most(Key limit) const {
      const int64_t leaf = tree_.last_leaf_up_to(limit);
      if (leaf < 0) return 0;
      fetch_path_to(leaf);
      return count_ranks_below(tree_.rank_above(limit, leaf));
    }

    Int128 sum_of_lowest(int64_t count) const {
      if (!count) return {};
      RankSums::Places places[RankSums::max_stages];
      NodeRange range = root_;
      int64_t k = count - 1;
      for (int level = 0; level < tree_.depth_; ++level) {
        const int below = tree_.depth_ - 1 - level;
        if (!level || below % 3 == 2) places[below / 3] = {range.start, range.stop};
        range = tree_.descend(level, range, k);
      }
      Int128 total = tree_.sums_.below(range.node, places);
      each_bit(members_of(range.node), [&](int i) {
        if (k-- >= 0) total += term_at(tree_.series_, tree_.position_of(range.node + i));
      });
      return total;
    }

   private:
    // Makes k count within the leaf.
    ORDSTAT_LOOP int64_t leaf_with(int64_t& k) const {
      NodeRange range = root_;
      int64_t rest = k;
      for (int level = 0; level < tree_.depth_; ++level) range = tree_.descend(level, range, rest);
      k = rest;
      return range.node;
    }

    // Guesses the range's places on each level, as if the values were shuffled. That is close
    // enough on the lower levels, whose cache misses then overlap.
    void fetch_path_to(int64_t leaf) const {
      const int64_t size = tree_.series_.size;
      const double from = double(root_.start) / double(size),
                   to = double(root_.stop) / double(size);
      unrolled<4>([&](int line) { prefetch(&tree_.order_[leaf + 16 * line]); });
      for (int level = 0; level < tree_.depth_; ++level) {
        const int64_t whole = 4 * tree_.child_size(level), node = leaf & -whole;
        for (const double share : {from, to}) {
          const int64_t place = node + int64_t(share * double(std::min(whole, size - node)));
          prefetch(&tree_.levels_[level][place / 64]);
        }
      }
    }

    uint64_t members_of(int64_t leaf) const {
      return mask_within(&tree_.order_[leaf], root_.start, root_.stop);
    }

    ORDSTAT_LOOP int64_t count_ranks_below(int64_t rank) const {
      const int64_t length = root_.stop - root_.start;
      if (rank == tree_.series_.size) return length;
      int64_t count = 0;
      NodeRange range = root_;
      for (int level = 0; level < tree_.depth_; ++level) {
        const auto children = tree_.children(level, range);
        const int64_t digit = rank >> tree_.shift(level) & 3;
        for (int d = 0; d < 3; ++d) count += d < digit ? children[d].stop - children[d].start : 0;
        range = tree_.clamped(children[digit]);
      }
      return at_most(count + std::popcount(members_of(range.node) & low_bits(rank % 64)), length);
    }

    const Wavelet& tree_;
    NodeRange root_;
    mutable int64_t count_ = -1;
  };

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) const {
    if (Sums) prepare_sums();
    visit_each(spans, [&](int64_t i) { visit(i, Span(*this, spans.starts[i], spans.stops[i])); });
  }

  // Walks a group of spans down together, so that their cache misses overlap.
  void select(const Spans& spans, const Selections& selections) const {
    interruptibly(
        spans.size,
        [&](int64_t begin, int64_t end) {
          for (int64_t first = begin; first < end; first += group_size)
            for (const Selection& selection : selections)
              select_group(spans, selection, first, std::min(group_size, end - first));
        },
        spans_between_checkpoints);
  }

 private:
  friend class WeightedWavelet;

  static constexpr int64_t group_size = 64;

  int shift(int level) const { return 6 + 2 * (depth_ - 1 - level); }
  int64_t child_size(int level) const { return int64_t(1) << shift(level); }

  // A negative number counts as a large one.
  static int64_t at_most(int64_t number, int64_t limit) {
    return int64_t(std::min(uint64_t(number), uint64_t(limit)));
  }

  NodeRange clamped(NodeRange range) const {
    const int64_t size = series_.size;
    return {range.node, at_most(range.start, size), at_most(range.stop, size)};
  }

  int64_t position_of(int64_t rank) const { return at_most(order_[rank], series_.size - 1); }

  int64_t blocks() const { return series_.size / 64 + 1; }
  int64_t image_size() const { return (4 * depth_ + 32 + 1) * blocks(); }  // in words

  static int depth_for(int64_t size) {
    int depth = 0;
    while (int64_t(64) << 2 * depth < size) ++depth;
    return depth;
  }

  void lay_out(uint64_t* image) {
    image_ = image;
    order_ = reinterpret_cast<int32_t*>(image);
    DigitBlock* next = reinterpret_cast<DigitBlock*>(order_ + 64 * blocks());
    for (int level = 0; level < depth_; ++level, next += blocks()) levels_[level] = next;
    first_keys_ = reinterpret_cast<Key*>(next);
  }

  void find_order(int64_t sort_piece, int64_t threads) {
    Ordering ordering(sort_piece);
    ordering.sort(series_, threads);
    present_ = ordering.present();
    share_rows(threads, 64 * blocks(),
               [&, from = ordering.positions()](int64_t begin, int64_t end) {
                 const int64_t used = std::min(end, series_.size);
                 for (int64_t r = begin; r < used; ++r) order_[r] = int32_t(from[r]);
                 std::fill(order_ + used, order_ + end, -1);
                 for (int64_t r = begin; r < end; r += 64)
                   first_keys_[r / 64] = r < present_ ? series_.key(order_[r]) : highest_key;
               });
  }

  // The first rank of the last leaf whose first key is not above the limit, or a negative number.
  int64_t last_leaf_up_to(Key limit) const {
    const auto is_low = [=](Key first) { return first <= limit; };
    return 64 * (count_leading(first_keys_, (present_ + 63) / 64, is_low) - 1);
  }

  // The first rank with a key above the limit, which the first key of this leaf is not.
  int64_t rank_above(Key limit, int64_t leaf) const {
    return series_.typed([&](auto* values) {
      int64_t last = leaf;
      for (const int64_t step : {8, 1}) {  // the seven loads of a round miss the cache together
        int64_t passed = 0;
        unrolled<7>([&](int i) {
          const int64_t rank = last + (i + 1) * step;
          passed += (rank < present_) & (key_of(values[position_of(rank)]) <= limit);
        });
        last += passed * step;
      }
      return last + 1;
    });
  }

  void record_digits(int level, int32_t* ranks, int64_t threads) {
    std::fill_n(ranks + series_.size, 64, 0);
    DigitBlock* const first = levels_[level];
    share_rows(threads, 64 * blocks(), [&](int64_t begin, int64_t end) {
      split_digits(ranks, shift(level), first, begin / 64, end / 64);
    });
    std::array<uint32_t, 4> before{};
    for (DigitBlock& block : std::span(first, blocks()))
      unrolled<4>([&](int d) {
        block.before[d] = std::exchange(before[d], before[d] + std::popcount(block.places_of(d)));
      });
  }

  ORDSTAT_LOOP static void split_digits(const int32_t* ranks, int shift, DigitBlock* blocks,
                                        int64_t begin, int64_t end) {
    for (int64_t b = begin; b < end; ++b) {
      int32_t high[64], low[64];  // each bit in turn is moved to the sign
      for (int i = 0; i < 64; ++i) high[i] = int32_t(uint32_t(ranks[b * 64 + i]) << (30 - shift));
      for (int i = 0; i < 64; ++i) low[i] = int32_t(uint32_t(high[i]) << 1);
      blocks[b].high = mask_below<64>(high, 0);
      blocks[b].low = mask_below<64>(low, 0);
    }
  }

  // Moves the item at each place of a level to its place on the next. Not for a borrowed image.
  template <class T>
  void deal(int level, T* next, const T* items, int64_t threads) const {
    share_rows(threads, series_.size,
               [&](int64_t begin, int64_t end) { deal_some(level, next, items, begin, end); });
  }

  template <class T>
  ORDSTAT_LOOP void deal_some(int level, T* next, const T* items, int64_t begin,
                              int64_t end) const {
    const int64_t child = child_size(level);
    for (int64_t first = begin; first < end; first += 64) {
      const DigitBlock block = levels_[level][first / 64];
      const int64_t node = first & -(4 * child);
      const uint64_t used = end - first < 64 ? low_bits(int(end - first)) : ~uint64_t(0);
      for (int d = 0; d < 4; ++d) {
        int64_t to = node + d * child + block.before[d] - node / 4;
        each_bit(block.places_of(d) & used, [&](int i) { next[to++] = items[first + i]; });
      }
    }
  }

  void prepare_sums() const {
    if (has_sums_) return;  // without the lock, which a fork would copy as held
    while (!sums_lock_.try_lock_for(std::chrono::milliseconds(50))) checkpoint();
    const std::lock_guard lock(sums_lock_, std::adopt_lock);
    if (!has_sums_) sums_ = RankSums(series_, [this](int64_t rank) { return position_of(rank); });
    has_sums_ = true;
  }

  ORDSTAT_INLINE std::array<NodeRange, 4> children(int level, NodeRange range) const {
    const auto place = [&](int64_t i, int digit) {
      const DigitBlock& block = levels_[level][uint64_t(i) / 64];
      return block.before[digit] + std::popcount(block.places_of(digit) & low_bits(i & 63));
    };
    std::array<NodeRange, 4> children;
    unrolled<4>([&](int digit) {
      const int64_t node = range.node + digit * child_size(level), first = node - range.node / 4;
      children[digit] = {node, first + place(range.start, digit), first + place(range.stop, digit)};
    });
    return children;
  }

  // Steps into the child that holds the k-th value, and makes k count within it.
  ORDSTAT_INLINE NodeRange descend(int level, NodeRange range, int64_t& k) const {
    const auto child = children(level, range);
    int64_t before[4] = {0};
    unrolled<3>([&](int d) { before[d + 1] = before[d] + child[d].stop - child[d].start; });
    const int digit = (k >= before[1]) + (k >= before[2]) + (k >= before[3]);
    k -= before[digit];
    NodeRange next = clamped(child[digit]);
    if (level + 1 == depth_) next.node = at_most(next.node, series_.size & -64);
    return next;
  }

  int64_t pick(int64_t leaf, uint64_t members, int64_t k) const {
    const bool exists = uint64_t(k) < uint64_t(std::popcount(members));
    return position_of(leaf + (exists ? select_bit(members, int(k)) : 0));
  }

  ORDSTAT_LOOP void select_group(const Spans& spans, const Selection& selection, int64_t first,
                                 int64_t size) const {
    NodeRange ranges[group_size];
    int64_t ks[group_size], asked[group_size];
    int count = 0;
    for (int64_t i = first; i < first + size; ++i) {
      selection.lacking(i);
      ranges[count] = {0, spans.starts[i], spans.stops[i]};
      ks[count] = selection.ranks[i];
      asked[count] = i;
      count += uint64_t(ks[count]) < uint64_t(ranges[count].stop - ranges[count].start);
    }
    for (int level = 0; level < depth_; ++level) {
      for (int j = 0; j < count; ++j) {
        const NodeRange range = ranges[j] = descend(level, ranges[j], ks[j]);
        if (level + 1 < depth_) {
          prefetch(&levels_[level + 1][range.start / 64]);
          prefetch(&levels_[level + 1][range.stop / 64]);
        } else {
          unrolled<4>([&](int line) { prefetch(&order_[range.node + 16 * line]); });
        }
      }
    }
    int64_t positions[group_size];
    for (int j = 0; j < count; ++j) {
      const int64_t leaf = ranges[j].node, i = asked[j];
      positions[j] = pick(leaf, mask_within(&order_[leaf], spans.starts[i], spans.stops[i]), ks[j]);
    }
    for (int j = 0; j < count; ++j) selection.found(asked[j], positions[j]);
  }

  static constexpr int max_depth = 13;

  Series series_;
  int64_t present_ = 0;
  int depth_ = depth_for(series_.size);
  Buffer<uint64_t> own_image_;
  const uint64_t* image_;
  int32_t* order_;  // the position of each rank, and -1 up to the end of the last leaf
  DigitBlock* levels_[max_depth];
  Key* first_keys_;
  mutable RankSums sums_;
  mutable std::atomic<bool> has_sums_ = false;
  mutable std::timed_mutex sums_lock_;
};

}  // namespace ordstat
