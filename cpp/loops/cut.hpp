// Puts each row in a bin, by a binary search among its own span's edges that has no branch.
#pragma once

#include <vector>

#include "base/series.hpp"
#include "base/spans.hpp"

namespace ordstat {

// Adds to each row's count how many of its span's edges lie below its value. Span i has the next
// lengths[i] rows, and its j-th edge is edges[j * spans + i]. Those rise, and have the rows' type.
inline void count_edges_below(const Series& rows, IntSequence lengths, int64_t spans,
                              const Series& edges, int64_t* counts) {
  const int64_t each = edges.size / spans;
  Pacer pacer;
  rows.typed([&]<class T>(const T* values) {
    for (int64_t i = 0, row = 0; i < spans; ++i) {
      const T* own = static_cast<const T*>(edges.data) + i;
      const int64_t length = std::clamp<int64_t>(lengths[i], 0, rows.size - row);
      for (const int64_t stop = row + length; row < stop; ++row) {
        int64_t below = 0;
        for (int64_t left = each; left > 1; left -= left / 2)
          below += left / 2 & -int64_t(own[(below + left / 2) * spans] < values[row]);
        counts[row] += below + (own[below * spans] < values[row]);
        pacer.spend(4);
      }
    }
  });
}

}  // namespace ordstat
