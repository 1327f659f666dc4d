// A sliding histogram of integers that lie in a small range, with a cursor on each wanted rank.
//
// A step changes two counts, and nearly always leaves the answer in its cell. Where the cells are
// too sparse for that, or the answer jumps, it gives up.
// Invariant: a cursor's `below` counts the window's values in the cells before its `cell`.
#pragma once

#include <array>

#include "base/buffer.hpp"
#include "structures/follow.hpp"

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

  // Writes the answers of one or two selections in a row, or returns false.
  template <int N>
  bool select(const Spans& spans, const Selection* selections, int32_t* answers) {
    std::array<IntSequence, N> ranks;
    bool is_steady = spans.is_regular();
    for (int j = 0; j < N; ++j) {
      ranks[j] = selections[j].ranks;
      is_steady &= ranks[j].steps_by(0) && uint64_t(ranks[j].first) < uint64_t(spans.fixed_width());
    }
    std::fill_n(counts_.reserve(last_ + 1), last_ + 1, 0);
    const bool is_done =
        is_steady ? slide<true, N>(spans, ranks, answers) : slide<false, N>(spans, ranks, answers);
    if (is_done) to_values(answers, N * spans.size);
    return is_done;
  }

 private:
  struct Cursor {
    int32_t cell = 0, below = 0;
  };

  template <bool IsSteady, int N>
  ORDSTAT_LOOP bool slide(const Spans spans, const std::array<IntSequence, N> ranks,
                             int32_t* answers) const {
    int32_t* const counts = counts_.data();
    const int32_t* const cells = cells_;
    Cursor cursors[N];
    const auto update = [&](int64_t position, int change) {
      const int32_t cell = cells[position];
      counts[cell] += change;
      for (Cursor& cursor : cursors) cursor.below += cell < cursor.cell ? change : 0;
    };
    const auto enter = [&](int64_t position) { update(position, 1); };
    const auto leave = [&](int64_t position) { update(position, -1); };

    int64_t start = spans.starts[0], stop = start;
    int64_t patience = N * (last_ + int64_t(256));  // moves allowed, beyond one for every two rows
    if (IsSteady) advance(start, stop, start, spans.stops[0] - 1, enter, leave);
    for (int64_t i = 0; i < spans.size; ++i) {
      if (IsSteady) enter(stop++);
      else if (spans.starts[i] < start || spans.stops[i] < stop) return false;
      else advance(start, stop, spans.starts[i], spans.stops[i], enter, leave);
      bool is_tired = false;
      unrolled<N>([&](int j) {
        auto& [cell, below] = cursors[j];
        const int64_t k = IsSteady ? ranks[j].first : ranks[j][i];
        if (uint64_t(k - below) >= uint64_t(counts[cell]) && uint64_t(k) < uint64_t(stop - start))
            [[unlikely]] {
          for (; k < below; --patience) below -= counts[--cell];
          for (; k >= below + counts[cell]; --patience) below += counts[cell++];
          is_tired = patience < -N * start / 2;
        }
        answers[j * spans.size + i] = cell;
      });
      if (is_tired) return false;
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
