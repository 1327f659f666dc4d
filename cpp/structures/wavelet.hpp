// A four-way wavelet tree over the ranks of a series: any range's k-th value in O(log n).
//
// The root holds the ranks in position order, and each node deals its ranks, keeping their order,
// to four children by their next two bits. A level stores only those two-bit digits. Ranks are a
// permutation, so a node for the ranks from r on begins at place r of its level, with r / 4 of each
// digit before it: no pointers are needed. The tree stops at leaves of 64 ranks, whose positions
// are simply compared with the range.
//
// Memory: 4 bytes a value for the order, and half a byte a value for each level.
#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <mutex>
#include <vector>

#include "base/bits.hpp"
#include "base/int128.hpp"
#include "base/spans.hpp"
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
  Wavelet(const Series& series, int64_t sort_piece) : series_(series) {
    {
      Ordering ordering(sort_piece);
      ordering.sort(series);
      present_ = ordering.present();
      order_ = ordering.compact(series.size);
    }
    while (child_size(-1) < series.size) ++depth_;
    Buffer<int32_t> ranks(series.size + 64), dealt;
    interruptibly(series.size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) ranks[order_[r]] = int32_t(r);
    });
    for (int level = 0; level < depth_; ++level) {
      if (level + 1 == depth_) dealt = {};
      record_digits(level, ranks.data());
      if (level + 1 == depth_) break;
      deal(level, dealt.reserve(series.size + 64), [&](int64_t i) { return ranks[i]; });
      std::swap(ranks, dealt);
    }
  }

  const Series& series() const { return series_; }
  bool covers(int64_t, int64_t stop) const { return stop <= series_.size; }

  // The places [start, stop) of a range's values in the node whose ranks begin at `node`.
  struct NodeRange {
    int64_t node, start, stop;
  };

  class Span {
   public:
    Span(const Wavelet& tree, int64_t start, int64_t stop) : tree_(tree), root_{0, start, stop} {}

    int64_t count() const { return count_ranks_below(tree_.present_); }
    Key key(int64_t k) const { return tree_.series_.key(position(k)); }

    ORDSTAT_LOOP int64_t position(int64_t k) const {
      NodeRange range = root_;
      for (int level = 0; level < tree_.depth_; ++level) range = tree_.descend(level, range, k);
      return tree_.pick(range.node, root_.start, root_.stop, k);
    }

    int64_t count_at_most(Key limit) const {
      return count_ranks_below(first_where(0, tree_.present_, [&](int64_t rank) {
        return tree_.series_.key(tree_.order_[rank]) > limit;
      }));
    }

    Int128 sum_of_lowest(int64_t count) const {
      if (!count) return {};
      Int128 total;
      NodeRange range = root_;
      int64_t k = count - 1;
      for (int level = 0; level < tree_.depth_; ++level) {
        const NodeRange next = tree_.descend(level, range, k);
        const Int128* totals = tree_.totals_[level].data();
        for (const NodeRange& child : tree_.children(level, range))
          if (child.node < next.node) total += totals[child.stop] - totals[child.start];
        range = next;
      }
      const int32_t* leaf = &tree_.order_[range.node];
      each_bit(mask_within(leaf, root_.start, root_.stop), [&](int i) {
        if (k-- >= 0) total += term_at(tree_.series_, leaf[i]);
      });
      return total;
    }

   private:
    ORDSTAT_LOOP int64_t count_ranks_below(int64_t rank) const {
      if (rank == tree_.series_.size) return root_.stop - root_.start;
      int64_t count = 0;
      NodeRange range = root_;
      for (int level = 0; level < tree_.depth_; ++level) {
        const auto children = tree_.children(level, range);
        const int64_t digit = rank >> tree_.shift(level) & 3;
        for (int d = 0; d < 3; ++d) count += d < digit ? children[d].stop - children[d].start : 0;
        range = children[digit];
      }
      const uint64_t inside = mask_within(&tree_.order_[range.node], root_.start, root_.stop);
      return count + std::popcount(inside & low_bits(rank % 64));
    }

    const Wavelet& tree_;
    NodeRange root_;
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

  ORDSTAT_LOOP void record_digits(int level, int32_t* ranks) {
    const int64_t size = series_.size;
    std::fill_n(ranks + size, 64, 0);
    DigitBlock* blocks = levels_[level].reserve(size / 64 + 1);
    DigitBlock block{};
    interruptibly(size / 64 + 1, [&, at = shift(level)](int64_t begin, int64_t end) {
      for (int64_t b = begin; b < end; ++b) {
        int32_t high[64], low[64];  // each bit in turn is moved to the sign
        for (int i = 0; i < 64; ++i) high[i] = int32_t(uint32_t(ranks[b * 64 + i]) << (30 - at));
        for (int i = 0; i < 64; ++i) low[i] = int32_t(uint32_t(high[i]) << 1);
        block.high = mask_below<64>(high, 0);
        block.low = mask_below<64>(low, 0);
        blocks[b] = block;
        for (int d = 0; d < 4; ++d) block.before[d] += std::popcount(block.places_of(d));
      }
    });
  }

  // Writes item(i), for each place i of a level, to its place on the next level.
  template <class T, class Item>
  ORDSTAT_LOOP void deal(int level, T* next, Item item) const {
    const int64_t size = series_.size, child = child_size(level);
    interruptibly(size, [&](int64_t begin, int64_t end) {
      for (int64_t first = begin; first < end; first += 64) {
        const DigitBlock block = levels_[level][first / 64];
        const int64_t node = first & -(4 * child);
        const uint64_t used = size - first < 64 ? low_bits(int(size - first)) : ~uint64_t(0);
        for (int d = 0; d < 4; ++d) {
          int64_t to = node + d * child + block.before[d] - node / 4;
          each_bit(block.places_of(d) & used, [&](int i) { next[to++] = item(first + i); });
        }
      }
    });
  }

  // Running totals of the terms on each level below the root: 16 bytes a value a level.
  void prepare_sums() const {
    if (summed_levels_ == depth_) return;  // without the lock, which a fork would copy as held
    while (!totals_lock_.try_lock_for(std::chrono::milliseconds(50))) checkpoint();
    const std::lock_guard lock(totals_lock_, std::adopt_lock);
    for (; summed_levels_ < depth_; ++summed_levels_) {
      const int level = summed_levels_;
      const Int128* above = level ? totals_[level - 1].data() : nullptr;
      Int128* totals = totals_[level].reserve(series_.size + 1);
      totals[0] = {};
      deal(level, totals + 1,
           [&](int64_t i) { return above ? above[i + 1] - above[i] : term_at(series_, i); });
      interruptibly(series_.size, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) totals[i + 1] += totals[i];
      });
    }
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
    return child[digit];
  }

  int64_t pick(int64_t leaf, int64_t start, int64_t stop, int64_t k) const {
    return order_[leaf + select_bit(mask_within(&order_[leaf], start, stop), int(k))];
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
    for (int j = 0; j < count; ++j)
      positions[j] = pick(ranges[j].node, spans.starts[asked[j]], spans.stops[asked[j]], ks[j]);
    for (int j = 0; j < count; ++j) selection.found(asked[j], positions[j]);
  }

  static constexpr int max_depth = 13;

  Series series_;
  int64_t present_ = 0;
  int depth_ = 0;
  Buffer<int32_t> order_;  // the position of each rank
  Buffer<DigitBlock> levels_[max_depth];
  mutable Buffer<Int128> totals_[max_depth];
  mutable std::atomic<int> summed_levels_ = 0;
  mutable std::timed_mutex totals_lock_;
};

}  // namespace ordstat
