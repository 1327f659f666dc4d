// The runs that one interval overlaps, as a span for the questions of weights/questions.hpp.
//
// The interval may cut the first run and the last, so these two *ends* come with weights of their
// own. The runs between them are a range of a tree's root. A search goes down the tree, and takes
// an end along while that is in the same bin.
#pragma once

#include "weights/run_tree.hpp"

namespace ordstat {

template <class A>
class RunSpan {
  using Table = RunTable<A>;

  // Some places of a node, and which of the ends belong with them.
  struct Part {
    const RunNode<A>* node = nullptr;
    int64_t start = 0, stop = 0;
    std::array<bool, 2> has_end{};
  };

 public:
  // In place of a rank: all the span's rows of one value, which have the units [below, through).
  struct Tie {
    Key key;
    A below, through, unit;  // the last is the one that was asked for
    Part part;
    int bin;  // of the part's table; or -1 if the part was searched as it lies

    friend auto operator<=>(const Tie& a, const Tie& b) { return a.key <=> b.key; }
    friend bool operator==(const Tie& a, const Tie& b) { return a.key == b.key; }
  };

  // Unless it `uses_tree`, even a long span is searched as it lies. Unless it `needs_rows`, a
  // position may be that of any row with the same value.
  RunSpan(const RunNode<A>& root, bool uses_tree, bool needs_rows)
      : root_(root), uses_tree_(uses_tree), needs_rows_(needs_rows) {}

  // Starts to fetch what a later `move_to` will read.
  void expect(int64_t start, int64_t stop) const {
    for (const int64_t row : {start, stop}) {
      prefetch(root_.values.slice(row, row).data), prefetch(root_.weights + row);
      if (is_long({&root_, start + 1, stop - 1})) root_.table().expect(row);
    }
  }

  // The rows [start, stop). A single row has the weight `head`.
  void move_to(int64_t start, int64_t stop, uint64_t head, uint64_t tail) {
    whole_ = {&root_, std::min(start + 1, stop), std::max(std::min(start + 1, stop), stop - 1)};
    for (const int side : {0, 1}) {
      const int64_t row = side ? stop - 1 : start;
      whole_.has_end[side] = stop - start > side && !root_.values.missing(row);
      if (whole_.has_end[side])
        ends_[side] = {row, root_.values.key(row), root_.scale.amount_of(side ? tail : head)};
    }
    loaded_ = nullptr, total_ = {};
    if (!is_long(whole_)) return load(whole_), void(total_ = loaded_weight_);
    weigh(whole_, of_whole_);
    for (int bin = 0; bin < Table::bins; ++bin) total_ = total_ + of_whole_[bin];
  }

  A total() const { return total_; }
  Key key(const Tie& tie) const { return tie.key; }
  Tie rank_after(Tie tie, A unit) {
    return unit < tie.through ? (tie.unit = unit, tie) : rank_at(unit, 0);
  }

  ORDSTAT_APART Tie rank_at(A unit, int) {
    Part part = whole_;
    A below;
    while (is_long(part)) {
      const Table& table = part.node->table();
      const auto& weights = histogram_of(part);
      int bin = 0;
      for (; bin + 1 < Table::bins && !(unit < below + weights[bin]); ++bin)
        below = below + weights[bin];
      if (table.only_value(bin) >= 0)
        return {table.highest(bin), below, below + weights[bin], unit, part, bin};
      part = child_of(part, bin);
    }
    load(part);
    Tie tie = bisect(unit - below);
    return {tie.key, below + tie.below, below + tie.through, unit, part, -1};
  }

  ORDSTAT_APART int64_t position(const Tie& tie) {
    const Part& part = tie.part;
    const bool has_two_forms = !tie.key && root_.values.is_real();  // 0.0 and -0.0
    if (!needs_rows_ && !has_two_forms)
      return tie.bin < 0 ? any_row_with(part, tie.key) : part.node->table().only_value(tie.bin);
    A unit = tie.unit - tie.below;
    if (part.has_end[0] && ends_[0].key == tie.key) {
      if (unit < ends_[0].amount) return ends_[0].row;
      unit = unit - ends_[0].amount;
    }
    const int64_t place = tie.bin < 0
                              ? place_with(part, tie.key, unit)
                              : part.node->table().place_with(tie.bin, part.start, part.stop, unit);
    return place < part.stop ? part.node->row(place) : ends_[1].row;
  }

  ORDSTAT_APART A weight_at_most(Key limit) {
    Part part = whole_;
    A below;
    while (is_long(part)) {
      const Table& table = part.node->table();
      const auto& weights = histogram_of(part);
      const int last = table.bin_of(limit);
      for (int bin = 0; bin < last; ++bin) below = below + weights[bin];
      if (limit == table.highest(last)) return below + weights[last];
      part = child_of(part, last);
    }
    load(part);
    return below + split(limit).weight;
  }

  // Adds the values with the units [first, stop), each so many times. The weights must be whole.
  void add_units(Means::Totals& totals, const Means& adder, A first, A stop) {
    if (!(first < stop)) return;
    const Tie low = rank_at(first, 0), high = rank_after(low, stop - A{{1}});
    const auto add = [&](Key key, A amount) { adder.add_value(totals, key, amount.word[0]); };
    if (low == high) return add(low.key, stop - first);
    add(low.key, low.through - first), add(high.key, stop - high.below);
    for (const int side : {0, 1})
      if (whole_.has_end[side] && low.key < ends_[side].key && ends_[side].key < high.key)
        add(ends_[side].key, ends_[side].amount);
    loaded_ = nullptr;
    add_between({&root_, whole_.start, whole_.stop}, low.key, high.key, totals, add);
    loaded_ = nullptr;
  }

 private:
  static constexpr int64_t lanes = 8;

  struct End {
    int64_t row = 0;
    Key key = 0;
    A amount;
  };

  // The loaded weight up to a pivot, and the nearest keys on either side of that.
  struct Split {
    A weight;
    Key under, over;
  };

  bool is_long(const Part& part) const {
    return uses_tree_ && part.stop - part.start > root_.scale.most_unbinned();
  }

  void weigh(const Part& part, typename Table::Histogram& weights) {
    const Table& table = part.node->table();
    table.weigh(part.start, part.stop, weights);
    for (const int side : {0, 1}) {
      A& weight = weights[table.bin_of(ends_[side].key)];
      weight = weight + ends_[side].amount.kept_if(part.has_end[side]);
    }
    pacer_.spend(root_.scale.most_unbinned());
  }

  const typename Table::Histogram& histogram_of(const Part& part) {
    return part.node == &root_ ? of_whole_ : (weigh(part, of_part_), of_part_);
  }

  Part child_of(const Part& part, int bin) const {
    const Table& table = part.node->table();
    const RunChildren<A>& children = table.children();
    Part child{&children[bin], children.place_of(bin, whole_.start, part.start),
               children.place_of(bin, whole_.stop, part.stop)};
    for (const int side : {0, 1})
      child.has_end[side] = part.has_end[side] && table.bin_of(ends_[side].key) == bin;
    return child;
  }

  // Copies a part's keys and amounts, then its ends, then weightless ones up to a whole vector.
  ORDSTAT_LOOP void load(const Part& part) {
    if (std::exchange(loaded_, part.node) == part.node) return;
    const int64_t rows = part.stop - part.start;
    size_ = (rows + 2 + lanes - 1) / lanes * lanes;
    Key* const keys = keys_.reserve(size_);
    A* const amounts = amounts_.reserve(size_);
    std::fill_n(keys + size_ - lanes, lanes, 0), std::fill_n(amounts + size_ - lanes, lanes, A{});
    const uint64_t* const words = part.node->weights + part.start;
    const Series values = part.node->values.slice(part.start, part.stop);
    interruptibly(rows, [=, scale = root_.scale](int64_t begin, int64_t end) {
      values.scan(begin, end, [=](int64_t i, Key key, bool absent) {
        keys[i] = key, amounts[i] = scale.amount_of(words[i]).kept_if(!absent);
      });
    });
    for (const int side : {0, 1}) {
      keys[rows + side] = ends_[side].key;
      amounts[rows + side] = ends_[side].amount.kept_if(part.has_end[side]);
    }
    A weight;
    Key lowest = highest_key, highest = lowest_key;
    for (int64_t i = 0, size = size_; i < size; ++i) {
      const Key key = keys[i];
      const Key counts = -Key(!amounts[i].is_zero());
      weight = weight + amounts[i];
      lowest = lesser(lowest, (key & counts) | (highest_key & ~counts));
      highest = greater(highest, (key & counts) | (lowest_key & ~counts));
    }
    loaded_weight_ = weight, lowest_ = lowest, highest_ = highest;
    pacer_.spend(size_);
  }

  ORDSTAT_INLINE Split split(Key pivot) const {
    const Key* const keys = keys_.data();
    const A* const amounts = amounts_.data();
    A weight;
    Key under = lowest_key, over = highest_key;
    for (int64_t i = 0, size = size_; i < size; ++i) {
      const Key key = keys[i], is_low = -Key(key <= pivot);
      weight = weight + amounts[i].kept_if(is_low);
      under = greater(under, (key & is_low) | (lowest_key & ~is_low));
      over = lesser(over, (key & ~is_low) | (highest_key & is_low));
    }
    return {weight, under, over};
  }

  // Halves the range of the loaded keys until one is left. That takes a few passes if they are
  // small integers, and at most 64.
  ORDSTAT_LOOP Tie bisect(A unit) {
    Key low = lowest_, high = highest_;
    A below, through = loaded_weight_;
    while (low < high) {
      const auto [weight, under, over] = split(Key(uint64_t(low) + distance(low, high) / 2));
      if (unit < weight) high = under, through = weight;
      else low = over, below = weight;
      pacer_.spend(size_ / 4);
    }
    return {low, below, through, unit, {}, -1};
  }

  ORDSTAT_LOOP int64_t any_row_with(const Part& part, Key key) {
    load(part);
    int64_t last = 0;
    for (int64_t i = 0, size = size_; i < size; ++i)
      last = greater(last, i & -int64_t(keys_[i] == key) & -int64_t(!amounts_[i].is_zero()));
    const int64_t rows = part.stop - part.start;
    return last < rows ? part.node->row(part.start + last) : ends_[last - rows].row;
  }

  // Among a part's rows of one key, the place of the one with this unit; or else the part's stop.
  int64_t place_with(const Part& part, Key key, A unit) {
    load(part);
    A through;
    for (int64_t i = 0; i < part.stop - part.start; ++i)
      if (unit < (through = through + amounts_[i].kept_if(keys_[i] == key))) return part.start + i;
    return part.stop;
  }

  // Adds the rows of a part without ends whose keys lie strictly between two.
  template <class Add>
  void add_between(const Part& part, Key low, Key high, Means::Totals& totals, Add add) {
    if (!is_long(part)) {
      load(part);
      interruptibly(size_, [&](int64_t i, int64_t end) {
        for (; i < end; ++i)
          if (low < keys_[i] && keys_[i] < high) add(keys_[i], amounts_[i]);
      });
      return;
    }
    const Table& table = part.node->table();
    typename Table::Histogram weights{};
    weigh(part, weights);
    for (int bin = 0; bin < Table::bins; ++bin) {
      const Key highest = table.highest(bin), before = bin ? table.highest(bin - 1) : lowest_key;
      if (weights[bin].is_zero() || highest <= low || before >= high) continue;
      if (table.only_value(bin) >= 0) {
        if (highest < high) add(highest, weights[bin]);
      } else if (const Part child = child_of(part, bin); bin && low <= before && highest < high) {
        child.node->means().add_span(totals, child.start, child.stop);
        pacer_.spend(tree_step);
      } else {
        add_between(child, low, high, totals, add);
      }
    }
  }

  const RunNode<A>& root_;
  bool uses_tree_, needs_rows_;
  Part whole_;
  End ends_[2];
  A total_;
  typename Table::Histogram of_whole_{}, of_part_{};
  Pacer pacer_;

  const RunNode<A>* loaded_ = nullptr;  // a span has only one part in each node
  Buffer<Key> keys_;
  Buffer<A> amounts_;
  int64_t size_ = 0;
  A loaded_weight_;
  Key lowest_ = 0, highest_ = 0;
};

}  // namespace ordstat
