// Answers separate spans in many lines of an array, from a rank table as a fixed window does.
//
// A batch is a few spans of a few lines. Its rows are gathered, counted and selected from while
// they are in cache, so the array is read only once, and Python has no part in it.
#pragma once

#include "windows/answerer.hpp"

namespace ordstat {

// Spans that follow one another in some rows of each line. The first is that line's span `first`.
struct BucketBlock {
  Lines values, mask;
  IntSequence rows;
  Spans spans;
  int64_t first_line, lines, first;
};

class BucketRunner {
 public:
  bool found_gaps = false, found_missing = false;

  BucketRunner(const WindowPlan& plan, const BucketBlock& block, Target target)
      : plan_(plan), block_(block), target_(target), answerer_(plan) {}

  unsigned kernels_used() const { return answerer_.kernels_used(); }

  void run() {
    const Spans& spans = block_.spans;
    const int64_t size = plan_.tuning.cached_batch;
    const int64_t side_by_side = block_.values.interleave() ? 64 / block_.values.item_size : 1;
    const int64_t most_rows = size / std::min(side_by_side, block_.lines);
    Pacer pacer;
    for (int64_t first = 0, stop; first < spans.size; first = stop) {
      const int64_t start = spans.starts[first];
      stop = first_where(first + 1, std::min(spans.size, first + most_rows / 4),
                         [&](int64_t i) { return spans.stops[i] - start > most_rows; });
      const int64_t rows = spans.stops[stop - 1] - start;
      const int64_t together = side_by_side * (size / side_by_side / (rows + 4) + 1);
      for (int64_t line = 0; line < block_.lines; line += together) {
        const int64_t lines = std::min(together, block_.lines - line);
        answer(block_.first_line + line, {lines, first, stop, stop - first}, start, rows);
        pacer.spend(lines * rows);
      }
    }
  }

 private:
  void answer(int64_t line, Windows windows, int64_t start, int64_t rows) {
    const Stretch stretch{line, windows.lines, 0, rows};
    const IntSequence positions = block_.rows.from(start);
    const void* mask = block_.mask.data ? mask_.read(block_.mask, stretch, positions) : nullptr;
    const Series series{plan_.type, values_.read(block_.values, stretch, positions),
                        static_cast<const uint8_t*>(mask), windows.lines * rows};
    const Spans spans = listed(windows, start, rows);
    int32_t* counts = counts_.reserve(spans.size);
    const int32_t fewest = count(series, spans, counts);

    const Target cells = target_.from(line * plan_.size + block_.first);
    const bool is_direct = windows.lines == 1 || windows.each() == plan_.size;
    const Target target =
        is_direct ? cells.from(windows.first) : spare_target(plan_, spare_, spans.size);
    answerer_.answer(series, {}, spans, counts, target);
    if (!is_direct) copy_back(plan_, windows, target, cells.from(windows.first));
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer) {
      if (fewest >= plan_.layers[layer].fewest) continue;
      mark_gaps(plan_, cells, layer, windows, counts);
      found_gaps = true;
    }
  }

  // The spans in lines that have been laid end to end.
  Spans listed(Windows windows, int64_t start, int64_t rows) {
    const int64_t size = windows.spans();
    int64_t *starts = bounds_.reserve(2 * size), *stops = starts + size;
    for (int64_t l = 0, at = 0; l < windows.lines; ++l) {
      for (int64_t i = windows.first; i < windows.stop; ++i, ++at) {
        starts[at] = block_.spans.starts[i] - start + l * rows;
        stops[at] = block_.spans.stops[i] - start + l * rows;
      }
    }
    return {{starts}, {stops}, size};
  }

  // Returns the lowest count. A span that a missing value spoils counts as empty.
  int32_t count(const Series& series, const Spans& spans, int32_t* counts) {
    const bool may_miss = series.mask || series.is_real() || series.type == Type::ticks;
    const bool are_long = series.size > 48 * spans.size;
    const bool has_missing = may_miss && (are_long || scan_flags<true>(series).has_missing);
    if (has_missing && are_long) {
      count_present(series, spans, present_.reserve(spans.size));
      std::copy_n(present_.data(), spans.size, counts);
    } else if (has_missing) {
      count_present(count_missing(series, missing_), spans, counts);
    }
    int32_t fewest = top<int32_t>;
    spans.each([&](int64_t i, int64_t start, int64_t stop) {
      if (!has_missing) counts[i] = int32_t(stop - start);
      else if (counts[i] < stop - start) found_missing = true, counts[i] *= !plan_.propagates;
      fewest = lesser(fewest, counts[i]);
    });
    return fewest;
  }

  const WindowPlan& plan_;
  const BucketBlock& block_;
  Target target_;
  Answerer answerer_;
  StretchReader values_, mask_;
  Buffer<int64_t> bounds_, present_;
  Buffer<int32_t> counts_;
  Buffer<uint32_t> missing_;
  Buffer<char> spare_;
};

}  // namespace ordstat
