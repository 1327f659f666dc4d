#include "loops/scan.hpp"

namespace ordstat {

static_assert(std::endian::native == std::endian::little, "count_marked reads bytes as words");

template <bool MissingOnly>
ORDSTAT_LOOP Flags scan_flags(const Series series) {
  const int64_t size = series.size;
  uint8_t masked = 0;
  if (const uint8_t* mask = series.mask)
    for (int64_t i = 0; i < size; ++i) masked |= mask[i];
  return series.typed([&]<class T>(const T* values) -> Flags {
    constexpr bool is_real = std::is_floating_point_v<T>;
    using Flag = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;  // as wide as a value
    const T first = size ? values[0] : T{};
    Flag missing = 0, negative_zero = 0, varies = !size;
    constexpr Key reach = Key(1) << 31;
    const Key middle = std::clamp(key_of(first), lowest_key + reach, highest_key - reach);
    uint64_t spread = 0;
    for (int64_t i = 0; i < size; ++i) {
      const Flag absent = -Flag(is_missing(values[i]));
      missing |= absent;
      varies |= -Flag(values[i] != first);
      if constexpr (is_real)
        negative_zero |= -Flag(std::bit_cast<Flag>(values[i]) == std::numeric_limits<Flag>::min());
      else if constexpr (sizeof(T) == 8)
        spread |= distance(middle - reach, key_of(values[i])) & ~absent;
    }
    if (MissingOnly) return {masked || missing, false, false, false, 0};
    return {masked || missing, negative_zero != 0, !varies && !negative_zero,
            !is_real && spread >> 32 == 0, middle};
  });
}

template Flags scan_flags<false>(Series);
template Flags scan_flags<true>(Series);

ORDSTAT_LOOP bool is_sorted(const Series series) {
  constexpr int64_t piece = 4096;
  return series.typed([size = series.size]<class T>(const T* values) {
    for (int64_t first = 1; first < size; first += piece) {
      LaneIndex<T> falls = 0;
      for (int64_t i = first, stop = lesser(size, first + piece); i < stop; ++i)
        falls |= -LaneIndex<T>(!(values[i] >= values[i - 1]));
      if (falls) return false;
    }
    return true;
  });
}

// The running count of the values that mark(piece, bytes) gives a 1.
template <class Mark>
ORDSTAT_INLINE const uint32_t* count_marked(const Series series, Buffer<uint32_t>& buffer,
                                            Mark mark) {
  constexpr int64_t piece = 512;
  uint32_t* __restrict before = buffer.reserve(series.size + 1);
  uint32_t total = before[0] = 0;
  for (int64_t first = 0; first < series.size; first += piece) {
    const int64_t size = lesser(piece, series.size - first);
    uint8_t bytes[piece + 8], sums[piece];
    uint32_t totals[piece];
    mark(series.slice(first, first + size), bytes);
    std::fill_n(bytes + size, 8, 0);
    for (int64_t i = 0; i < size; i += 8) {  // one product adds up the bytes of a word
      uint64_t word;
      std::memcpy(&word, bytes + i, 8);
      word *= 0x0101010101010101;
      std::memcpy(sums + i, &word, 8);
      std::fill_n(totals + i, 8, total);
      total += word >> 56;
    }
    for (int64_t i = 0; i < size; ++i) before[first + i + 1] = totals[i] + sums[i];
  }
  return before;
}

ORDSTAT_LOOP const uint32_t* count_missing(const Series series, Buffer<uint32_t>& buffer) {
  return count_marked(series, buffer, [](const Series piece, uint8_t* bytes) {
    piece.scan_values(0, piece.size, [=](int64_t i, auto, bool absent) { bytes[i] = absent; });
  });
}

ORDSTAT_LOOP const uint32_t* count_at_most(const Series series, Key limit,
                                           Buffer<uint32_t>& buffer) {
  return count_marked(
      series, buffer, [=, real = real_of(limit)](const Series piece, uint8_t* bytes) {
        piece.scan_values(0, piece.size, [=]<class T>(int64_t i, T value, bool absent) {
          if constexpr (std::is_floating_point_v<T>) bytes[i] = !absent & (value <= real);
          else bytes[i] = !absent & (key_of(value) <= limit);
        });
      });
}

ORDSTAT_LOOP void count_present(const uint32_t* __restrict missing, const Spans spans,
                                int32_t* __restrict counts) {
  spans.each([=](int64_t i, int64_t start, int64_t stop) {
    counts[i] = int32_t(uint32_t(stop - start) - (missing[stop] - missing[start]));
  });
}

ORDSTAT_LOOP void count_present(const Series series, const Spans spans, int64_t* counts) {
  series.typed([&](auto* values) {
    const uint8_t shown = 0, *mask = series.mask ? series.mask : &shown;
    const int64_t stride = series.mask != nullptr;
    const auto present = [=](int64_t i) {
      return int(!is_missing(values[i])) & int(!mask[i * stride]);
    };
    int64_t start = 0, stop = 0, count = 0;
    for (int64_t i = 0; i < spans.size; ++i) {
      const int64_t new_start = spans.starts[i], new_stop = spans.stops[i];
      if (new_start < start || new_stop < stop || new_start >= stop) {
        start = new_start, stop = new_stop, count = 0;
        for (int64_t at = start; at < stop; ++at) count += !is_missing(values[at]);
        for (int64_t at = start; stride && at < stop; ++at)
          count -= !is_missing(values[at]) & (mask[at] != 0);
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
