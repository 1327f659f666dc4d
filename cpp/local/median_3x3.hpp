// The classic 3x3 median: with each row of a window sorted, it is the middle one of the highest
// low, the middle middle and the lowest high. It is so quick that a pass over the tile would show,
// so it compares values as they are, and writes each row where it belongs.
#pragma once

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

  // Takes the next row of windows. It waits, in case the one after it lies just below.
  void add_row(int64_t corner, int64_t windows, void* out) {
    if (outs_[0] && corner == corner_ + down_) {
      outs_[1] = static_cast<char*>(out);
      return answer<2>();
    }
    finish();
    corner_ = corner, windows_ = windows, outs_[0] = static_cast<char*>(out);
  }

  void finish() {
    if (outs_[0]) answer<1>();
  }

 private:
  static constexpr int lanes = Vec<T>::lanes;

  template <int Rows>
  ORDSTAT_LOOP void answer() {
    const T* const cells = cells_ + corner_;
    const int64_t across = across_, down = down_, windows = windows_;
    char* const outs[]{std::exchange(outs_[0], nullptr), outs_[1]};
    const auto find = [=](int64_t at, auto put) {
      Vec<T> low[Rows + 2], middle[Rows + 2], high[Rows + 2];
      unrolled<Rows + 2>([&](int i) {
        const T* row = cells + at + i * down;
        low[i] = Vec<T>::load(row), middle[i] = Vec<T>::load(row + across);
        high[i] = Vec<T>::load(row + 2 * across);
        order(low[i], middle[i]), order(middle[i], high[i]), order(low[i], middle[i]);
      });
      unrolled<Rows>([&](int i) {
        put(i, middle_of(max(max(low[1], low[2]), low[3 * i]),
                         middle_of(middle[1], middle[2], middle[3 * i]),
                         min(min(high[1], high[2]), high[3 * i])));
      });
    };
    if (windows < lanes)
      return find(0,
                  [=](int i, Vec<T> found) { std::memcpy(outs[i], &found, windows * sizeof(T)); });
    for (int64_t next = 0; next < windows; next += lanes) {
      const int64_t at = lesser(next, windows - lanes);
      find(at, [=](int i, Vec<T> found) { found.store(outs[i] + at * sizeof(T)); });
    }
  }

  static Vec<T> middle_of(Vec<T> a, Vec<T> b, Vec<T> c) {
    order(a, b);
    return max(a, min(b, c));
  }

  const T* cells_;
  int64_t across_, down_, corner_ = 0, windows_ = 0;
  char* outs_[2]{};  // of the rows that wait
};

}  // namespace ordstat::local
