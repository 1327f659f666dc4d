// A sliding histogram of integers that lie in a small range.
//
// The answer moves little from step to step, so only the running totals of the 16 cells around it
// are kept, in vectors, and one comparison finds its cell. When it leaves them, they are made again
// from the counts. Where cells are so sparse that this happens often, the histogram gives up.
// Invariant: lane j of `entered` less that of `left` counts the values before cell `base + j`.
#pragma once

#include <array>

#include "base/buffer.hpp"
#include "sliding/follow.hpp"

namespace ordstat {

class Histogram {
 public:
  // Turns a private copy of the values into their cells, if there are few enough. `top`, which may
  // stand for a missing value, has the last cell.
  ORDSTAT_LOOP bool read(int32_t* values, int64_t size, int64_t most_cells) {
    int32_t lowest = top<int32_t>, highest = bottom<int32_t>;
    for (int64_t i = 0; i < size; ++i) {
      lowest = lesser(lowest, values[i]);
      highest = greater(highest, int32_t(uint32_t(values[i]) + 1));  // top wraps to the bottom
    }
    const int64_t last = int64_t(highest) - lowest;
    if (last < 0 || last >= most_cells) return false;
    for (int64_t i = 0; i < size; ++i) values[i] = lesser(values[i], highest) - lowest;
    cells_ = values, lowest_ = lowest, last_ = int32_t(last);
    return true;
  }

  // Writes the answers of one selection or of a pair, one after the other, or returns false.
  template <int N>
  bool select(const Spans& spans, const Selection* selections, int32_t* answers) {
    std::array<IntSequence, N> ranks;
    bool is_steady = spans.is_regular();
    for (int j = 0; j < N; ++j) {
      ranks[j] = selections[j].ranks;
      is_steady &= ranks[j].steps_by(0) && uint64_t(ranks[j].first) < uint64_t(spans.fixed_width());
    }
    std::fill_n(counts_.reserve(last_ + 1 + near), last_ + 1 + near, 0);
    const bool is_done =
        is_steady ? slide<true, N>(spans, ranks, answers) : slide<false, N>(spans, ranks, answers);
    if (is_done) to_values(answers, N * spans.size);
    return is_done;
  }

 private:
  using V = Vec<int32_t>;
  static constexpr int near = 16, vectors = near / V::lanes;

  // A cell, and how many values lie before it.
  struct Mark {
    int32_t cell, below;

    // Returns how many cells it crossed on its way to the one that holds the k-th value.
    int64_t go_to(const int32_t* counts, int64_t k) {
      const int32_t from = cell;
      while (k < below) below -= counts[--cell];
      while (k >= below + counts[cell]) below += counts[cell++];
      return std::abs(cell - from);
    }
  };

  struct Totals {
    int32_t base;
    V cells[vectors], entered[vectors], left[vectors];

    Totals(const int32_t* counts, Mark middle) : base(greater(0, middle.cell - near / 2 + 1)) {
      for (int32_t cell = base; cell < middle.cell; ++cell) middle.below -= counts[cell];
      int32_t before[near];
      unrolled<near>(
          [&](int j) { before[j] = std::exchange(middle.below, middle.below + counts[base + j]); });
      unrolled<vectors>([&](int v) {
        cells[v] = counting_from(base + v * V::lanes);
        entered[v] = V::load(before + v * V::lanes), left[v] = broadcast(0);
      });
    }

    void add(V* totals, int32_t cell) {
      unrolled<vectors>(
          [&](int v) { totals[v] = count_less(totals[v], broadcast(cell), cells[v]); });
    }

    // How many cells after the base the k-th value is, if that is from 0 to `near - 2`.
    uint32_t offset_of(int64_t k) const {
      uint32_t reached = 0;
      unrolled<vectors>([&](int v) {
        reached |= less(entered[v], left[v] + broadcast(int32_t(k + 1))) << v * V::lanes;
      });
      return std::popcount(reached) - 1;
    }

    Mark first() const {
      int32_t in[V::lanes], out[V::lanes];
      entered[0].store(in), left[0].store(out);
      return {base, in[0] - out[0]};
    }
  };

  template <bool IsSteady, int N>
  ORDSTAT_LOOP bool slide(const Spans spans, const std::array<IntSequence, N> ranks,
                          int32_t* answers) const {
    int32_t* const counts = counts_.data();
    const int32_t* const cells = cells_;
    Totals totals(counts, {0, 0});
    const auto enter = [&](int64_t at) {
      ++counts[cells[at]], totals.add(totals.entered, cells[at]);
    };
    const auto leave = [&](int64_t at) { --counts[cells[at]], totals.add(totals.left, cells[at]); };

    int64_t start = spans.starts[0], stop = start;
    int64_t patience = last_ + 1024 - 2 * start;  // in cells crossed, with two more for each row
    if (IsSteady) advance(start, stop, start, spans.stops[0] - 1, enter, leave);
    for (int64_t i = 0; i < spans.size; ++i) {
      if (IsSteady) enter(stop++);
      else if (spans.starts[i] < start || spans.stops[i] < stop) return false;
      else advance(start, stop, spans.starts[i], spans.stops[i], enter, leave);
      for (int j = 0; j < N; ++j) {
        const int64_t k = IsSteady ? ranks[j].first : ranks[j][i];
        if (!IsSteady && uint64_t(k) >= uint64_t(stop - start)) {
          answers[j * spans.size + i] = 0;
          continue;
        }
        const uint32_t offset = totals.offset_of(k);
        int32_t cell = int32_t(totals.base + offset);
        if (offset >= near - 1) [[unlikely]] {
          Mark mark = totals.first();
          if ((patience -= near + mark.go_to(counts, k)) + start + stop < 0) return false;
          totals = Totals(counts, mark), cell = mark.cell;
        }
        answers[j * spans.size + i] = cell;
      }
      if (IsSteady) leave(start++);
    }
    return true;
  }

  ORDSTAT_LOOP void to_values(int32_t* cells, int64_t count) const {
    const int32_t last = last_, lowest = lowest_;
    for (int64_t i = 0; i < count; ++i)
      cells[i] = cells[i] == last ? top<int32_t> : cells[i] + lowest;
  }

  const int32_t* cells_ = nullptr;
  int32_t lowest_ = 0, last_ = 0;
  Buffer<int32_t> counts_;
};

}  // namespace ordstat
