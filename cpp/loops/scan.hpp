// Single passes over a series that tell what it holds.
#pragma once

#include "base/inlining.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"

namespace ordstat {

struct Flags {
  bool has_missing, has_negative_zero, is_constant;
};

ORDSTAT_LOOP inline Flags scan_flags(const Series series) {
  const int64_t size = series.size;
  uint8_t masked = 0;
  if (const uint8_t* mask = series.mask)
    for (int64_t i = 0; i < size; ++i) masked |= mask[i];
  return series.typed([&]<class T>(const T* values) -> Flags {
    using Flag = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;  // as wide as a value
    const T first = size ? values[0] : T{};
    Flag missing = 0, negative_zero = 0, varies = !size;
    for (int64_t i = 0; i < size; ++i) {
      missing |= -Flag(is_missing(values[i]));
      varies |= -Flag(values[i] != first);
      if constexpr (std::is_floating_point_v<T>)
        negative_zero |= -Flag(std::bit_cast<Flag>(values[i]) == std::numeric_limits<Flag>::min());
    }
    return {masked || missing, negative_zero != 0, !varies && !negative_zero};
  });
}

// How many values of each span are present. Spans that move forward share the work.
ORDSTAT_LOOP inline void count_present(const Series series, const Spans spans, int64_t* counts) {
  series.typed([&](auto* values) {
    const uint8_t shown = 0, *mask = series.mask ? series.mask : &shown;
    const int64_t stride = series.mask != nullptr;
    const auto present = [=](int64_t i) {
      return int(!is_missing(values[i])) & int(!mask[i * stride]);
    };
    int64_t start = 0, stop = 0, count = 0;
    for (int64_t i = 0; i < spans.size; ++i) {
      const int64_t new_start = spans.starts[i], new_stop = spans.stops[i];
      if (new_start < start || new_stop < stop || new_start > stop) {
        start = stop = new_start;
        count = 0;
      }
      while (stop < new_stop) count += present(stop++);
      while (start < new_start) count -= present(start++);
      counts[i] = count;
      if (!spans.is_regular()) continue;
      while (++i < spans.size) counts[i] = count += present(stop++) - present(start++);
    }
  });
}

}  // namespace ordstat
