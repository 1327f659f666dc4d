// The classic 3x3 median: with each row of a window sorted, it is the middle one of the highest
// low, the middle middle and the lowest high. It is so quick that a pass over the tile would show,
// so it compares values as they are, and writes each row where it belongs.
#pragma once

#include <array>
#include <span>

#include "local/tile.hpp"

namespace ordstat::local {

// The types that vectors compare in one step.
template <class T>
constexpr bool has_median_3x3 = std::is_floating_point_v<T> || std::is_same_v<T, uint8_t> ||
                                sizeof(T) == 2 || std::is_same_v<T, int32_t>;

inline bool is_3x3(std::span<const int32_t> offsets) {
  if (offsets.size() != 9) return false;
  for (int i = 0; i < 9; ++i)
    if (offsets[i] != int64_t(offsets[3]) * (i / 3) + offsets[1] * (i % 3)) return false;
  return true;
}

template <class T>
class Median3x3 {
 public:
  Median3x3(const T* cells, std::span<const int32_t> offsets)
      : cells_(cells), across_(offsets[1]), down_(offsets[3]) {}

  // Takes the next row of windows. It waits, in case those after it lie just below.
  void add_row(int64_t corner, int64_t windows, void* out) {
    if (rows_ == most_rows || corner != corner_ + rows_ * down_) finish();
    if (!rows_) corner_ = corner, windows_ = windows;
    outs_[rows_++] = static_cast<char*>(out);
  }

  void finish() {
    if (rows_) answer(std::exchange(rows_, 0));
  }

 private:
  static constexpr int lanes = Vec<T>::lanes;
  // A row is loaded and sorted once for so many. Eight are no quicker.
  static constexpr int most_rows = 6;

  struct Sorted {
    Vec<T> low, middle, high;
  };

  ORDSTAT_LOOP void answer(int rows) const {
    const T* const cells = cells_ + corner_;
    const int64_t across = across_, down = down_, windows = windows_;
    const auto outs = outs_;
    const auto go_down = [=](int64_t at, auto put) {
      const auto sorted = [=](int row) { return sort(cells + at + row * down, across); };
      Sorted above = sorted(0), upper = sorted(1);
      unrolled<most_rows / 2>([&](int pair) {  // as a loop, it takes a third longer
        const int row = 2 * pair;
        if (row >= rows) return;
        const Sorted lower = sorted(row + 2);
        put(outs[row], median(upper, lower, above));
        if (row + 1 == rows) return;
        const Sorted below = sorted(row + 3);
        put(outs[row + 1], median(upper, lower, below));
        above = lower, upper = below;
      });
    };
    if (windows < lanes)
      return go_down(
          0, [=](char* out, Vec<T> found) { std::memcpy(out, &found, windows * sizeof(T)); });
    for (int64_t next = 0; next < windows; next += lanes) {
      const int64_t at = lesser(next, windows - lanes);
      go_down(at, [=](char* out, Vec<T> found) { found.store(out + at * sizeof(T)); });
    }
  }

  ORDSTAT_INLINE static Sorted sort(const T* cells, int64_t step) {
    Sorted row{load_once(cells), load_once(cells + step), load_once(cells + 2 * step)};
    order(row.low, row.middle), order(row.middle, row.high), order(row.low, row.middle);
    return row;
  }

  // Two windows share the steps that take only their first two rows.
  ORDSTAT_INLINE static Vec<T> median(const Sorted& a, const Sorted& b, const Sorted& c) {
    return middle_of(max(max(a.low, b.low), c.low), middle_of(a.middle, b.middle, c.middle),
                     min(min(a.high, b.high), c.high));
  }

  static Vec<T> middle_of(Vec<T> a, Vec<T> b, Vec<T> c) {
    order(a, b);
    return max(a, min(b, c));
  }

  const T* cells_;
  int64_t across_, down_, corner_ = 0, windows_ = 0;
  int rows_ = 0;  // that wait
  std::array<char*, most_rows> outs_{};
};

}  // namespace ordstat::local
