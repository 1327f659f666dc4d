// Weighted ranges in any order: a wavelet tree, with the running weight along each of its levels.
//
// A search goes down by weight as the tree's own goes by count. Running totals are kept only every
// few places, so a level takes 10 bytes a value however wide the amounts are.
#pragma once

#include "index/wavelet.hpp"
#include "weights/amount.hpp"

namespace ordstat {

class WeightedWavelet {
 public:
  WeightedWavelet(const Wavelet& tree, Weights weights) : tree_(tree) {
    const int64_t size = series().size;
    uint64_t* root = levels_[0].weights.reserve(size);
    interruptibly(size, [&](int64_t begin, int64_t end) {
      series().scan_values(begin, end, [=](int64_t i, auto, bool absent) {
        root[i] = absent ? 0 : weights.bits[i];
      });
    });
    scale_ = WeightScale({root, weights.are_real}, size);
    for (int level = 0; level < tree.depth_; ++level)
      tree.deal(level, levels_[level + 1].weights.reserve(size), levels_[level].weights.data(), 1);
    scale_.typed([&]<class A>(A) {
      for (int level = 0; level <= tree.depth_; ++level) add_up<A>(levels_[level]);
    });
  }

  const Series& series() const { return tree_.series(); }
  bool covers(int64_t start, int64_t stop) const { return tree_.covers(start, stop); }

  int64_t bytes() const {
    int64_t total = 0;
    for (const Level& level : levels_) total += level.weights.bytes() + level.totals.bytes();
    return total;
  }

  // Calls visit(pass, i, span) for each span in each pass. It needs no marks.
  template <int Marks, class Visit>
  void each(const Spans& spans, int64_t passes, Visit visit) const {
    scale_.typed([&]<class A>(A) {
      visit_each(spans, [&](int64_t i) {
        const Span<A> span(*this, {0, spans.starts[i], spans.stops[i]});
        for (int64_t pass = 0; pass < passes; ++pass) visit(pass, i, span);
      });
    });
  }

 private:
  using NodeRange = Wavelet::NodeRange;

  struct Level {
    Buffer<uint64_t> weights, totals;
  };

  template <class A>
  class Span {
   public:
    Span(const WeightedWavelet& owner, NodeRange root)
        : owner_(owner), tree_(owner.tree_), root_(root), total_(owner.weight_of<A>(0, root)) {}

    A total() const { return total_; }
    int64_t position(int64_t rank) const { return tree_.order_[rank]; }
    Key key(int64_t rank) const { return tree_.series().key(position(rank)); }

    int64_t rank_at(A unit, int) const {
      NodeRange range = root_;
      for (int level = 0; level < tree_.depth_; ++level) {
        for (const NodeRange& child : tree_.children(level, range)) {
          const A weight = owner_.weight_of<A>(level + 1, range = child);
          if (unit < weight) break;
          unit = unit - weight;
        }
      }
      for (uint64_t members = members_of(range.node);; members &= members - 1) {
        const int64_t rank = range.node + std::countr_zero(members);
        if (unit < amount(rank)) return rank;
        unit = unit - amount(rank);
      }
    }

    int64_t rank_after(int64_t, A unit) const { return rank_at(unit, 0); }

    A weight_at_most(Key limit) const {
      const int64_t leaf = tree_.last_leaf_up_to(limit);
      return leaf < 0 ? A{} : weight_below(tree_.rank_above(limit, leaf), 0);
    }

    A weight_below(int64_t rank, int) const {
      if (rank == tree_.series().size) return total_;
      A below;
      NodeRange range = root_;
      for (int level = 0; level < tree_.depth_; ++level) {
        const auto children = tree_.children(level, range);
        const int64_t digit = rank >> tree_.shift(level) & 3;
        for (int d = 0; d < digit; ++d) below = below + owner_.weight_of<A>(level + 1, children[d]);
        range = children[digit];
      }
      each_bit(members_of(range.node) & low_bits(rank % 64),
               [&](int bit) { below = below + amount(range.node + bit); });
      return below;
    }

   private:
    uint64_t members_of(int64_t leaf) const {
      return mask_within(&tree_.order_[leaf], root_.start, root_.stop);
    }
    A amount(int64_t rank) const {
      return owner_.scale_.amount_of<A>(owner_.levels_[0].weights[position(rank)]);
    }

    const WeightedWavelet& owner_;
    const Wavelet& tree_;
    NodeRange root_;
    A total_;
  };

  template <class A>
  static constexpr int64_t places_apart = sizeof(A) / 2;

  template <class A>
  void add_up(Level& level) {
    const int64_t size = series().size, count = size / places_apart<A> + 1;
    A* totals = reinterpret_cast<A*>(level.totals.reserve(count * sizeof(A) / 8));
    A total;
    interruptibly(size + 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        if (i % places_apart<A> == 0) totals[i / places_apart<A>] = total;
        if (i < size) total = total + scale_.amount_of<A>(level.weights[i]);
      }
    });
  }

  template <class A>
  A weight_of(int level, NodeRange range) const {
    if (range.start == range.stop) return {};  // it may lie beyond the last place
    const auto before = [&, &of = levels_[level]](int64_t place) {
      A total = reinterpret_cast<const A*>(of.totals.data())[place / places_apart<A>];
      for (int64_t i = place - place % places_apart<A>; i < place; ++i)
        total = total + scale_.amount_of<A>(of.weights[i]);
      return total;
    };
    return before(range.stop) - before(range.start);
  }

  const Wavelet& tree_;
  WeightScale scale_;
  Level levels_[Wavelet::max_depth + 1];
};

}  // namespace ordstat
