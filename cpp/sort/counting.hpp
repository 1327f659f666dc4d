// Ranks values that spread evenly along a scale, in a few steps a value however many there are.
//
// The scale is cut into cells that hold a couple of values each, and a counting sort deals the
// values out by cell. Each is then within `radius` places of its rank, so comparing its mark with
// that many neighbours' finds the rank, with vectors and without a branch.
//
// What this leaves unsettled goes to the network, cell by cell: a cell too crowded for the radius,
// and unequal values with one mark. Missing values have a last cell of their own, where the input
// is also padded to whole blocks.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "sort/ordering.hpp"
#include "sort/scale.hpp"

namespace ordstat {

class CountingSort {
  static constexpr int radius = 12, block = 64;
  static constexpr int lead = 2 * block;  // how far ahead of its rank a position is dealt

 public:
  // The entries that each output needs beyond one for each value.
  static constexpr int64_t spare = lead + block;

  explicit CountingSort(int64_t sort_piece) : ordering_(sort_piece) {}

  // Fills both arrays, and returns how many values are present.
  int64_t sort(const Series& values, Scale scale, int32_t* positions, int32_t* ranks) {
    values_ = values;
    positions_ = positions;
    ranks_ = ranks;
    size_ = (values.size + block - 1) / block * block;
    shift_ = Scale::bits - std::bit_width(uint64_t(values.size / 3));
    const int64_t missing_cell = missing_mark >> shift_;

    in_pieces(values.size, &CountingSort::mark, scale);
    std::fill(ranks + values.size, ranks + size_, missing_mark);
    lay_out_cells(missing_cell + 1);
    const int64_t present = ends_[missing_cell];

    marks_ = padded_marks_.reserve(radius + size_ + radius) + radius;
    std::fill_n(marks_ - radius, radius, -1);
    std::fill_n(marks_ + size_, radius, missing_mark);
    in_pieces(size_, &CountingSort::deal);
    for (const int32_t cell : crowded_cells_) level(cell);

    tied_blocks_.clear();
    in_pieces(size_, &CountingSort::nudge);
    settle(present);
    return present;
  }

 private:
  using Marks = Vec<int32_t>;
  static constexpr int32_t missing_mark = Scale::marks;

  template <class Pass, class... Arguments>
  void in_pieces(int64_t size, Pass pass, Arguments... arguments) {
    interruptibly(size,
                  [&](int64_t begin, int64_t end) { (this->*pass)(begin, end, arguments...); });
  }

  int64_t first_of(int64_t cell) const { return cell ? ends_[cell - 1] : 0; }

  // Until the ranks are known, their array holds the marks.
  ORDSTAT_LOOP void mark(int64_t begin, int64_t end, const Scale scale) {
    values_.scan_values(begin, end, [=, marks = ranks_](int64_t i, auto value, bool absent) {
      marks[i] = absent ? missing_mark : scale.mark(double(value));
    });
  }

  // Gives each cell its first place, and notes the crowded ones.
  ORDSTAT_LOOP void lay_out_cells(int64_t cells) {
    uint32_t* counts = ends_.reserve(cells);
    interruptibly(cells,
                  [=](int64_t begin, int64_t end) { std::fill(counts + begin, counts + end, 0); });
    interruptibly(size_, [=, given = ranks_, shift = shift_](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; i += 4)
        unrolled<4>([&](int j) { ++counts[uint32_t(given[i + j]) >> shift]; });
    });
    crowded_cells_.clear();
    uint32_t total = 0;
    interruptibly(cells, [&](int64_t begin, int64_t end) {
      for (int64_t cell = begin; cell < end; ++cell) {
        const uint32_t count = std::exchange(counts[cell], total);
        total += count;
        if (count > radius + 1) [[unlikely]]
          crowded_cells_.push_back(int32_t(cell));
      }
    });
  }

  // Four places are found before any is written, so that finding them need not wait for that.
  ORDSTAT_LOOP void deal(int64_t begin, int64_t end) {
    uint32_t* next = ends_.data();
    int32_t *given = ranks_, *marks = marks_, *dealt = positions_ + lead;
    const int shift = shift_;
    for (int64_t i = begin; i < end; i += 4) {
      uint32_t mark[4], place[4];
      unrolled<4>([&](int j) { mark[j] = given[i + j]; });
      unrolled<4>([&](int j) { place[j] = next[mark[j] >> shift]++; });
      unrolled<4>([&](int j) { marks[place[j]] = mark[j], dealt[place[j]] = int32_t(i + j); });
    }
  }

  // Gives all of a cell one mark, so that it stays as it is until it is settled.
  void level(int64_t cell) {
    int32_t* marks = marks_ + first_of(cell);
    interruptibly(ends_[cell] - first_of(cell), [=, mark = *marks](int64_t begin, int64_t end) {
      std::fill(marks + begin, marks + end, mark);
    });
  }

  // Moves each value past the higher marks before it and the lower ones after it.
  ORDSTAT_LOOP void nudge(int64_t begin, int64_t end) {
    int32_t *positions = positions_, *ranks = ranks_;
    for (int64_t first = begin; first < end; first += block) {
      const int32_t *marks = marks_ + first, *dealt = positions + lead + first;
      int32_t moves[block];
      uint32_t ties = 0;
      for (int i = 0; i < block; i += Marks::lanes) {
        const Marks own = Marks::load(marks + i), above = own + broadcast(1);
        Marks back = broadcast(-radius), lower = broadcast(0), not_higher = lower;
        for (int d = 1; d <= radius; ++d) {
          const Marks later = Marks::load(marks + i + d);
          back = count_less(back, Marks::load(marks + i - d), above);
          lower = count_less(lower, later, own);
          not_higher = count_less(not_higher, later, above);
        }
        (back + lower).store(moves + i);
        ties |= less(lower, not_higher);
      }
      if (ties) tied_blocks_.push_back(int32_t(first));
      for (int i = 0; i < block; i += 4) {
        unrolled<4>([&](int j) {
          const int64_t at = dealt[i + j], rank = first + i + j + moves[i + j];
          positions[rank] = int32_t(at);
          ranks[at] = int32_t(rank);
        });
      }
    }
  }

  // Looks at the values themselves wherever marks were equal.
  void settle(int64_t present) {
    Pacer pacer;
    int64_t rank = 1;
    for (const int64_t first : tied_blocks_) {
      const int64_t stop = std::min(present, first + block + radius);
      for (rank = std::max(rank, first - radius); (rank = next_fall(rank, stop)) < stop;) {
        const int64_t cell = marks_[rank] >> shift_;
        sort_cell(first_of(cell), ends_[cell]);
        pacer.spend(ends_[cell] - first_of(cell));
        rank = ends_[cell];
      }
      pacer.spend(block);
    }
  }

  // The first rank whose value is below the one before it, or else one from `stop` on.
  ORDSTAT_LOOP int64_t next_fall(int64_t rank, int64_t stop) const {
    return values_.typed([=, at = positions_](auto* values) mutable {
      while (rank < stop && !(values[at[rank]] < values[at[rank - 1]])) ++rank;
      return rank;
    });
  }

  void sort_cell(int64_t first, int64_t stop) {
    const auto for_all = [=](auto step) {
      interruptibly(stop - first, [=](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) step(i);
      });
    };
    int32_t* positions = positions_ + first;
    int64_t* held = held_.reserve(stop - first);  // the cell's keys, and then its positions
    for_all([&](int64_t i) { held[i] = values_.key(positions[i]); });
    ordering_.sort({Type::i64, held, nullptr, stop - first});
    for_all([&](int64_t i) { held[i] = positions[ordering_.positions()[i]]; });
    for_all(
        [&](int64_t i) { positions[i] = int32_t(held[i]), ranks_[held[i]] = int32_t(first + i); });
  }

  Series values_{};
  int32_t *positions_ = nullptr, *ranks_ = nullptr;
  int32_t* marks_ = nullptr;  // as dealt
  int64_t size_ = 0;          // with the padding
  int shift_ = 0;             // from a mark to its cell
  Scratch<int32_t> padded_marks_;
  Scratch<uint32_t> ends_;  // each cell's next free place, and so its end once all are dealt
  std::vector<int32_t> crowded_cells_, tied_blocks_;
  Ordering ordering_;
  Buffer<int64_t> held_;
};

}  // namespace ordstat
