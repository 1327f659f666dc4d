// Answers separate spans in many lines of an array, from a rank table as a fixed window does.
//
// A batch is a few spans of a few lines. Its rows are gathered, counted and selected from while
// they are in cache, so the array is read only once, and Python has no part in it.
#pragma once

#include "windows/answerer.hpp"
#include "windows/short_lines.hpp"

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

  unsigned kernels_used() const { return kernels_used_ | answerer_.kernels_used(); }

  void run() {
    if (has_short_lines()) return answer_short_lines();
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
  // Lines that do not lie side by side are read value by value, which pays only for the shortest.
  bool has_short_lines() const {
    if (plan_.size != 1 || block_.spans.size != 1 || block_.mask.data) return false;
    const int64_t length = block_.spans.stops[0] - block_.spans.starts[0];
    const int64_t longest = lesser<int64_t>(2 * plan_.tuning.short_span, max_short_line);
    const bool is_stack = block_.values.side_by_side(0, 64) == 64;
    return block_.lines >= 16 && block_.rows.steps_by(1) && 0 < length &&
           length <= (is_stack ? longest : longest / 8);
  }

  void answer_short_lines() {
    const int64_t start = block_.spans.starts[0], length = block_.spans.stops[0] - start;
    kernels_used_ = Kernel::short_spans;
    plan_.no_values().typed([&]<class T>(const T*) {
      const auto lines =
          std::make_unique<ShortLines<T>>(plan_, block_.values, block_.rows[start], int(length));
      lines->run(block_.first_line, block_.lines, target_);
      found_gaps = lines->found_gaps, found_missing = lines->found_missing;
    });
  }

  void answer(int64_t line, Windows windows, int64_t start, int64_t rows) {
    const Stretch stretch{line, windows.lines, 0, rows};
    const IntSequence positions = block_.rows.from(start);
    const void* mask = block_.mask.data ? mask_.read(block_.mask, stretch, positions) : nullptr;
    const Series series{plan_.type, values_.read(block_.values, stretch, positions),
                        static_cast<const uint8_t*>(mask), windows.lines * rows};
    const Target cells = target_.from(line * plan_.size + block_.first);
    if (plan_.size == 1 && is_all_missing(series)) {  // as the sea is, in a stack of maps
      for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
        mark_gaps(plan_, cells, layer, {1, 0, windows.lines, windows.lines}, nullptr);
      found_gaps = found_missing = true;
      return;
    }
    const Spans spans = listed(windows, start, rows);
    int32_t* counts = counts_.reserve(spans.size);
    const int32_t fewest = count(series, spans, counts);

    const bool is_direct = windows.lines == 1 || windows.each() == plan_.size;
    const Target target =
        is_direct ? cells.from(windows.first) : spare_target(plan_, spare_, spans.size);
    if (fewest || std::any_of(counts, counts + spans.size, std::identity())) {
      answerer_.answer(series, {}, spans, counts, target);
      if (!is_direct) copy_back(plan_, windows, target, cells.from(windows.first));
    }
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer) {
      if (fewest >= plan_.layers[layer].fewest) continue;
      mark_gaps(plan_, cells, layer, windows, counts);
      found_gaps = true;
    }
  }

  static bool is_all_missing(const Series& series) {
    if (!series.size || !series.missing(0) || !series.missing(series.size - 1)) return false;
    int64_t present;
    count_present(series, {{nullptr, 0}, {nullptr, series.size}, 1}, &present);
    return !present;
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
  unsigned kernels_used_ = 0;
  StretchReader values_, mask_;
  Buffer<int64_t> bounds_, present_;
  Buffer<int32_t> counts_;
  Buffer<uint32_t> missing_;
  Buffer<char> spare_;
};

}  // namespace ordstat
