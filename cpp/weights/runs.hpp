// Values that each last for a run, weighed by how much of the run an interval covers.
//
// Short intervals are answered from their own runs. So are long ones, until those have added up to
// a good part of the series: only then is a tree, or a table of totals, worth its cost.
#pragma once

#include <tuple>

#include "weights/run_span.hpp"

namespace ordstat {

// The bits that some weights, and any sum of them, can have.
class WeightRange {
 public:
  void include(Weights weights, int64_t size) {
    interruptibly(size, [&](int64_t begin, int64_t end) {
      uint64_t sum = 0;
      for (int64_t i = begin; i < end && !weights.are_real; ++i) sum += weights.bits[i] >> 32;
      coarse_sum_ += double(sum + (end - begin));
      for (int64_t i = begin; i < end && weights.are_real; ++i) {
        const Binary weight = Binary::of_double(weights.bits[i]);
        if (!weight.mantissa) continue;
        lowest_ = std::min(lowest_, weight.exponent + std::countr_zero(weight.mantissa));
        highest_ = std::max(highest_, weight.exponent + 53);
      }
    });
  }

  double coarse_sum() const { return coarse_sum_; }  // of whole weights, in units of 2 ** 32
  int lowest() const { return lowest_; }             // floats are multiples of 2 ** lowest
  int highest() const { return highest_; }           // and lie below 2 ** highest

 private:
  double coarse_sum_ = 0;
  int lowest_ = 1024, highest_ = -1074;
};

class Runs {
 public:
  Runs(const Series& series, Weights lengths, int64_t bins, int64_t block)
      : series_(series),
        lengths_(lengths),
        splitters_(int(std::clamp<int64_t>(bins, 3, 64) - 1)),
        block_bits_(std::bit_width(uint64_t(std::clamp<int64_t>(block, 1, 1 << 16)))),
        passing_(series, lengths, false) {
    range_.include(lengths, series.size);
  }

  const Series& series() const { return series_; }
  bool has_real_lengths() const { return lengths_.are_real; }
  int64_t bytes() const {
    return kept_.bytes() + std::apply([](auto&... each) { return (each.bytes() + ...); }, trees_);
  }

 private:
  friend class Overlaps;

  // Counts the rows of the long spans, and says whether enough have been asked for by now.
  bool pays(std::atomic<int64_t>& asked, const Spans& spans) const {
    int64_t rows = 0;
    spans.each([&](int64_t, int64_t start, int64_t stop) {
      rows += stop - start > int64_t(2) << block_bits_ ? stop - start : 0;
    });
    const int64_t enough = series_.size / 4;
    return asked > enough || (asked += std::min(rows, enough + 1)) > enough;
  }

  // Calls work(root) with the narrowest tree whose amounts also hold the weights of these ends.
  template <class Work>
  void with_tree(const WeightRange& ends, Work work) const {
    const auto tree = [&]<int Words>(const Lazy<RunNode<Amount<Words>>>& lazy, int unit) {
      const int block_bits = block_bits_ + (Words > 2 ? 4 : 0);
      work(lazy.get(series_, lengths_.bits,
                    RunScale<Amount<Words>>{lengths_.are_real, unit, splitters_, block_bits}));
    };
    const auto& [narrow, middle, wide] = trees_;
    const int highest = range_.highest() + 1;
    const int unit = highest + int(std::bit_width(uint64_t(series_.size))) - 128;
    if (!lengths_.are_real && range_.coarse_sum() + ends.coarse_sum() < 0x1p32) tree(narrow, 0);
    else if (!lengths_.are_real) tree(middle, 0);
    else if (std::min(range_.lowest(), ends.lowest()) >= unit && ends.highest() <= highest)
      tree(middle, unit);
    else tree(wide, -1074);
  }

  Series series_;
  Weights lengths_;
  WeightRange range_;
  int splitters_, block_bits_;
  Means passing_;
  Lazy<Means> kept_;
  std::tuple<Lazy<RunNode<Amount<1>>>, Lazy<RunNode<Amount<2>>>, Lazy<RunNode<Amount<34>>>> trees_;
  mutable std::atomic<int64_t> searched_ = 0, added_ = 0;
};

// A batch of intervals on some runs. It has the weights of each one's first run and its last, and
// answers for spans that say which those runs are.
class Overlaps {
 public:
  Overlaps(const Runs& runs, const uint64_t* heads, const uint64_t* tails, int64_t size,
           bool needs_rows)
      : runs_(runs), ends_{{heads, heads + size}, {tails, tails + size}}, needs_rows_(needs_rows) {
    for (const auto& weights : ends_) {
      const uint64_t* heaviest = size ? &*std::max_element(weights.begin(), weights.end()) : heads;
      if (runs.lengths_.are_real) range_.include({weights.data(), true}, size);
      else range_.include({heaviest, false}, size > 0);
    }
  }

  const Series& series() const { return runs_.series(); }
  bool covers(int64_t, int64_t stop) const { return stop <= series().size; }

  // Calls visit(pass, i, span) for each span in each pass. It needs no marks.
  template <int Marks, class Visit>
  void each(const Spans& spans, int64_t passes, Visit visit) const {
    require_ends_for(spans);
    const bool uses_tree = runs_.pays(runs_.searched_, spans);
    runs_.with_tree(range_, [&]<class A>(const RunNode<A>& root) {
      const auto span = std::make_unique<RunSpan<A>>(root, uses_tree, needs_rows_);
      visit_each(spans, [&](int64_t i) {
        if (i + ahead < spans.size) span->expect(spans.starts[i + ahead], spans.stops[i + ahead]);
        span->move_to(spans.starts[i], spans.stops[i], ends_[0][i], ends_[1][i]);
        for (int64_t pass = 0; pass < passes; ++pass) visit(pass, i, *span);
      });
    });
  }

  // Calls visit(i, totals) with the exact totals of each span.
  template <class Visit>
  void each_total(const Spans& spans, Visit visit) const {
    require_ends_for(spans);
    const Means& means = runs_.pays(runs_.added_, spans)
                             ? runs_.kept_.get(series(), runs_.lengths_, true)
                             : runs_.passing_;
    Means::Totals totals;
    Pacer pacer;
    for (int64_t i = 0; i < spans.size; ++i) {
      const int64_t start = spans.starts[i], stop = spans.stops[i];
      totals.clear();
      if (stop - start > 2) means.add_span(totals, start + 1, stop - 1);
      for (const int side : {0, 1})
        if (const int64_t row = side ? stop - 1 : start;
            stop - start > side && !series().missing(row))
          means.add_value(totals, series().key(row), ends_[side][i]);
      visit(i, totals);
      pacer.spend(tree_step + stop - start);
    }
  }

  // Calls visit(i, totals) with those of the positions whose ranks are [firsts[i], stops[i]).
  template <class Visit>
  void each_total(const Spans& spans, IntSequence firsts, IntSequence stops, Visit visit) const {
    if (runs_.has_real_lengths()) throw std::invalid_argument("ranks need whole lengths");
    Means::Totals totals;
    each<1>(spans, 1, [&]<class A>(int64_t, int64_t i, RunSpan<A>& span) {
      const A first{{uint64_t(firsts[i])}}, stop{{uint64_t(stops[i])}};
      totals.clear();
      if constexpr (sizeof(A) <= 16)
        if (!(span.total() < stop)) span.add_units(totals, runs_.passing_, first, stop);
      visit(i, totals);
    });
  }

 private:
  static constexpr int64_t ahead = 3;  // so many spans are on their way from memory

  void require_ends_for(const Spans& spans) const {
    if (spans.size != int64_t(ends_[0].size()))
      throw std::invalid_argument("each span needs the weights of its ends");
  }

  const Runs& runs_;
  std::vector<uint64_t> ends_[2];
  WeightRange range_;
  bool needs_rows_;
};

}  // namespace ordstat
