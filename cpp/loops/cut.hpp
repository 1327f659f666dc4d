// Each row against the edges of its own span: counted or clipped, in loops with no branch.
#pragma once

#include <algorithm>

#include "base/series.hpp"
#include "base/spans.hpp"

namespace ordstat {

// Many rows are compared with each of a few edges, in vectors. Otherwise each row searches them.
template <class T>
ORDSTAT_INLINE void add_edges_below(const T* values, int64_t size, const T* edges, int64_t count,
                                    int64_t apart, int64_t* __restrict out) {
  if (size >= 16 && count <= 64) {
    for (int64_t j = 0; j < count; ++j)
      for (int64_t i = 0; i < size; ++i) out[i] += edges[j * apart] < values[i];
    return;
  }
  for (int64_t i = 0; i < size; ++i) {
    int64_t below = 0;
    for (int64_t left = count; left > 1; left -= left / 2)
      below += left / 2 & -int64_t(edges[(below + left / 2) * apart] < values[i]);
    out[i] += below + (edges[below * apart] < values[i]);
  }
}

// Span i has the next lengths[i] rows, and its j-th edge is edges[j * spans + i]. Those rise, and
// have the type of the rows.
struct Cut {
  Series rows, edges;
  IntSequence lengths;
  int64_t spans;

  // Adds to each row's count how many edges lie below its value.
  void count_below(int64_t* counts) const {
    each_piece([=, each = edges.size / spans, apart = spans](auto* values, auto* own, int64_t row,
                                                             int64_t size) {
      add_edges_below(values + row, size, own, each, apart, counts + row);
    });
  }

  // Holds each value between the first two edges. A missing value or edge gives a missing one.
  void clip(void* out) const {
    each_piece(
        [=, apart = spans]<class T>(const T* values, const T* own, int64_t row, int64_t size) {
          const T low = own[0], high = own[apart], lacking = is_missing(low) ? low : high;
          T* __restrict to = static_cast<T*>(out) + row;
          if (is_missing(lacking)) return void(std::fill_n(to, size, lacking));
          for (int64_t i = 0; i < size; ++i) {
            const T value = values[row + i];
            to[i] = is_missing(value) ? value : value < low ? low : high < value ? high : value;
          }
        });
  }

 private:
  // Calls work(values, edges of the span, first row, rows).
  template <class Work>
  void each_piece(Work work) const {
    constexpr int64_t piece = 1024;  // rows that stay in the nearest cache
    Pacer pacer;
    rows.typed([&]<class T>(const T* values) {
      for (int64_t i = 0, row = 0; i < spans; ++i) {
        const int64_t stop = row + std::clamp<int64_t>(lengths[i], 0, rows.size - row);
        for (int64_t size; row < stop; row += size, pacer.spend(4 * size))
          work(values, static_cast<const T*>(edges.data) + i, row,
               size = std::min(piece, stop - row));
      }
    });
  }
};

}  // namespace ordstat
