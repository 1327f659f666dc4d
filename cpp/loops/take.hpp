// Values by position. Unlike NumPy's take, it gives 0 for the position -1 of a gap.
#pragma once

#include <cstdint>

#include "base/inlining.hpp"

namespace ordstat {

template <class T>
ORDSTAT_LOOP void take(const T* values, uint64_t length, const int64_t* positions, T* out, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    const uint64_t at = positions[i];
    out[i] = at < length ? values[at] : T{};
  }
}

}  // namespace ordstat
