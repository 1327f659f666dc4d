// Where each row's window ends along sorted coordinates.
#pragma once

#include <algorithm>
#include <bit>

#include "base/search.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "simd/vec.hpp"

namespace ordstat {

// For each i, the first place in [lows[i], highs[i]) whose key is not below needles[i], or else
// highs[i]. Needles mostly creep forward, so four at a time are compared with the 16 keys that
// follow the last answer, which needs no branch; any other needle is searched for from there.
ORDSTAT_LOOP inline void reach(const Key* keys, int64_t size, const Key* needles,
                               const Spans limits, int64_t* out) {
  int64_t base = 0;
  for (int64_t i = 0; i < limits.size; ++i) {
    const int64_t low = limits.starts[i], high = limits.stops[i];
    const Key needle = needles[i];
    int64_t found = high + 1;
    if (base >= low && base + 16 <= size) {
      const uint64_t below = mask_below<16>(keys + base, needle);
      if (below & 1 && below != 0xFFFF) found = std::min(high, base + std::countr_one(below));
    }
    if (found > high) {
      found = first_near(base, low, high, [&](int64_t at) { return keys[at] >= needle; });
      base = std::max(low, found - 1);
    } else if (i % 4 == 3) {
      base = std::max(low, found - 1);
    }
    out[i] = found;
  }
}

}  // namespace ordstat
