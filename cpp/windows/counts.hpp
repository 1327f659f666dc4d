// How many values each of a fixed window's spans has, where edges or missing values make that vary.
#pragma once

#include "base/bits.hpp"
#include "loops/scan.hpp"
#include "windows/target.hpp"

namespace ordstat {

class Counts {
 public:
  // 0 where a missing value spoils a span, and -1 for one that lies across two lines.
  int32_t* each = nullptr;
  int64_t fewest = 0, most = 0;
  int64_t shorts = 0;  // how many spans are short and yet have an answer

  void take_as_full(const WindowPlan& plan) {
    each = nullptr, fewest = most = plan.width, shorts = 0;
  }

  // Whether every window that fits in the series is sure to have enough values, which is quicker
  // to tell than their counts. Each lies within two neighbouring pieces.
  ORDSTAT_LOOP static bool are_all_enough(const WindowPlan& plan, const Series series) {
    const int64_t piece = greater<int64_t>(plan.width, 128);
    const int64_t spare = plan.propagates ? 0 : plan.width - plan.fewest();
    for (int64_t first = 0, before = 0; spare && first < series.size; first += piece) {
      int64_t absent = 0;
      series.scan_values(first, lesser(series.size, first + piece),
                         [&](int64_t, auto, bool is_absent) { absent += is_absent; });
      if (std::exchange(before, absent) + absent > spare) return false;
    }
    return spare > 0;
  }

  ORDSTAT_LOOP void count(const WindowPlan& plan, const Series series, bool has_missing,
                          const Spans spans, const Windows windows) {
    int32_t* __restrict counts = each = counts_.reserve(spans.size + 64);
    if (has_missing) count_present(count_missing(series, missing_), spans, counts);
    for (int64_t at = 0; at < spans.size; at += windows.apart) {
      if (!has_missing || plan.propagates) count_rows(plan, windows, has_missing, counts + at);
      std::fill(counts + at + windows.each(), counts + lesser(spans.size, at + windows.apart), -1);
    }
    const int32_t width = int32_t(lesser<int64_t>(plan.width, top<int32_t>)),
                  needed = int32_t(plan.fewest());
    uint32_t least = width, answered = 0;
    int32_t greatest = 0;
    for (int64_t i = 0; i < spans.size; ++i) {
      least = lesser(least, uint32_t(counts[i]));
      greatest = greater(greatest, counts[i]);
      answered += (counts[i] >= needed) & (counts[i] < width);
    }
    fewest = least, most = greatest, shorts = answered;
  }

  // Calls visit(i) for each of the spans that `shorts` counts.
  template <class Visit>
  ORDSTAT_LOOP void each_short(const WindowPlan& plan, int64_t spans, Visit visit) const {
    const int64_t needed = plan.fewest(), width = plan.width;
    for (int64_t first = 0; first < spans; first += 64) {
      const uint64_t exist = ~uint64_t(0) >> greater<int64_t>(0, first + 64 - spans);
      each_bit(exist & mask_within(each + first, needed, width), [&](int i) { visit(first + i); });
    }
  }

 private:
  // For one line: how many rows each window has, or 0 if it is known to have fewer values.
  static void count_rows(const WindowPlan& plan, const Windows windows, bool are_known,
                         int32_t* __restrict counts) {
    const int64_t width = plan.width, step = plan.starts.step, size = windows.each();
    const int64_t low = plan.padding ? bottom<int64_t> : 0,
                  high = plan.padding ? top<int64_t> : plan.length;
    for (int64_t i = 0, row = plan.starts[windows.first]; i < size; ++i, row += step) {
      const int32_t rows = int32_t(lesser(high, row + width) - greater(low, row));
      counts[i] = are_known && counts[i] < rows ? 0 : rows;
    }
  }

  Buffer<int32_t> counts_;
  Buffer<uint32_t> missing_;
};

}  // namespace ordstat
