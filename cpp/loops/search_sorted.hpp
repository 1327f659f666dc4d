// Where each row's window ends along sorted coordinates.
#pragma once

#include <algorithm>
#include <bit>
#include <utility>

#include "base/search.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "simd/vec.hpp"

namespace ordstat {

// For each i, the first place in [lows[i], highs[i]) whose key is not below needles[i], or else
// highs[i]. Needles mostly creep forward, so four at a time are compared with the 16 keys that
// follow the last answer, which needs no branch; any other needle is searched for from there,
// or if the one before was searched for too, from as far again.
// The keys have to be sorted only within each pair of limits.
ORDSTAT_LOOP inline void search_sorted(const Key* keys, int64_t size, const Key* needles,
                                       const Spans limits, int64_t* out) {
  int64_t base = 0, last_far = 0, stride = 0;
  const auto find = [&](int64_t i) {
    const int64_t low = limits.starts[i], high = limits.stops[i];
    const Key needle = needles[i];
    if (low <= base && base < high && base + 16 <= size) {
      const uint64_t below = mask_below<16>(keys + base, needle);
      if (below & 1 && below != 0xFFFF) return std::min(high, base + std::countr_one(below));
    }
    const int64_t guess = last_far >= base ? last_far + stride : base;
    const int64_t found =
        first_near(guess, low, high, [&](int64_t at) { return keys[at] >= needle; });
    stride = found - std::max(base, std::exchange(last_far, found));
    return found;
  };
  for (int64_t i = 0; i < limits.size;) {
    int64_t found = 0;
    for (const int64_t end = std::min(limits.size, i + 4); i < end; ++i) out[i] = found = find(i);
    base = std::max<int64_t>(0, found - 1);
  }
}

}  // namespace ordstat
