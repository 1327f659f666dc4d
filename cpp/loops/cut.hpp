// Puts each row in a bin, by how many of its own span's edges lie below it. No loop has a branch.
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

// Adds to each row's count how many of its span's edges lie below its value. Span i has the next
// lengths[i] rows, and its j-th edge is edges[j * spans + i]. Those rise, and have the rows' type.
inline void count_edges_below(const Series& rows, IntSequence lengths, int64_t spans,
                              const Series& edges, int64_t* counts) {
  constexpr int64_t piece = 1024;  // rows that stay in the nearest cache
  Pacer pacer;
  rows.typed([&, each = edges.size / spans]<class T>(const T* values) {
    for (int64_t i = 0, row = 0; i < spans; ++i) {
      const T* own = static_cast<const T*>(edges.data) + i;
      for (const int64_t stop = row + std::clamp<int64_t>(lengths[i], 0, rows.size - row);
           row < stop;) {
        const int64_t size = std::min(piece, stop - row);
        add_edges_below(values + row, size, own, each, spans, counts + row);
        row += size, pacer.spend(4 * size);
      }
    }
  });
}

}  // namespace ordstat
