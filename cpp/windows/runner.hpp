// Answers a fixed window along every line of an array: edges, gaps and all.
//
// For each batch it reads a stretch, counts the values of the windows that an edge or a missing
// value has made short, has them all answered, and marks those with too few as gaps.
#pragma once

#include "loops/move_rows.hpp"
#include "windows/answerer.hpp"
#include "windows/batches.hpp"
#include "windows/counts.hpp"
#include "windows/line_extremes.hpp"
#include "windows/running_extremes.hpp"

namespace ordstat {

// The arrays of one call. Answers lie by layer, then by line, unless the plan interleaves them.
struct WindowArrays {
  Lines values, mask;
  uint64_t pad = 0;
  uint8_t pad_is_masked = 0;
  Target target{};
};

class WindowRunner {
 public:
  bool found_gaps = false, found_missing = false;  // among all the answers, and all the values

  WindowRunner(const WindowPlan& plan, const Batches& batches, const WindowArrays& arrays)
      : plan_(plan), batches_(batches), arrays_(arrays), answerer_(plan) {}

  unsigned kernels_used() const { return kernels_used_ | answerer_.kernels_used(); }

  void run(int64_t first_batch, int64_t stop_batch) {
    Pacer pacer;
    if (plan_.interleaved > 1 && first_batch == 0 && stop_batch) leave_interleaved_ends_blank();
    for (int64_t batch = first_batch; batch < stop_batch; ++batch) {
      const int64_t line = batch / batches_.parts * batches_.lines, part = batch % batches_.parts;
      const int64_t lines = std::min(batches_.lines, plan_.lines - line);
      const int64_t first = batches_.first_of(part), stop = batches_.first_of(part + 1);
      if (first < stop) answer_batch(line, lines, first, stop);
      if (plan_.interleaved == 1) {
        const Target cells = arrays_.target.from(line * plan_.size);
        if (part == 0) leave_blank(cells, {lines, 0, first, 0});
        if (part + 1 == batches_.parts) leave_blank(cells, {lines, stop, plan_.size, 0});
      }
      pacer.spend(lines * (batches_.spans * plan_.starts.step + plan_.width));
    }
  }

 private:
  void answer_batch(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    const Windows windows{lines, first, stop, 0};
    if (batches_.lane_each && !arrays_.mask.data &&
        line_extremes_.answer(plan_, arrays_.values, line, windows, arrays_.target,
                              found_missing)) {
      kernels_used_ |= Kernel::line_extremes;
    } else if (plan_.interleaved == 1) {
      cells_ = arrays_.target.from(line * plan_.size);
      answer_lines(line, lines, first, stop);
    } else {
      cells_ = spare_target(plan_, by_line_, lines * windows.each());
      cells_.line_stride = windows.each(), cells_.first_window = first;
      answer_lines(line, lines, first, stop);
      interleave(plan_, line, windows, cells_, arrays_.target);
    }
  }

  void answer_lines(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    read({line, lines, inside(plan_.starts[first]), inside(plan_.starts[stop - 1] + plan_.width)});
    if (batches_.joins_lines) return answer(0, lines, first, stop);
    // Windows that no edge cuts are quicker on their own.
    const bool is_padded = batches_.keeps_width;
    const int64_t low = is_padded ? first : std::clamp(batches_.first_inner, first, stop);
    const int64_t high = is_padded ? stop : std::clamp(batches_.stop_inner, low, stop);
    for (int64_t l = 0; l < lines; ++l)
      for (const auto& [begin, end] : {std::pair(first, low), {low, high}, {high, stop}})
        if (begin < end) answer(l, 1, begin, end);
  }

  int64_t inside(int64_t row) const {
    return plan_.padding || batches_.keeps_width ? row : std::clamp<int64_t>(row, 0, plan_.length);
  }

  void read(const Stretch stretch) {
    stretch_ = stretch;
    const void* values = values_.read(arrays_.values, stretch, plan_.padding, &arrays_.pad);
    const void* mask =
        arrays_.mask.data ? mask_.read(arrays_.mask, stretch, plan_.padding, &arrays_.pad_is_masked)
                          : nullptr;
    series_ = {plan_.type, values, static_cast<const uint8_t*>(mask),
               stretch.lines * stretch.rows()};
    const bool takes_extremes = plan_.takes_extremes();
    const bool needs_all_flags =
        takes_extremes ? Extremes::gains_from_narrowing(series_)
                       : !plan_.keeps_totals() && !(plan_.ranks_rows() && series_.is_real());
    flags_ = needs_all_flags ? scan_flags(series_) : scan_flags<true>(series_);
    found_missing |= has_holes_ = flags_.has_missing;
    // The padding that keeps windows wide repeats their own values, which changes no extreme.
    if (plan_.padding || stretch.is_inside(plan_.length) || (takes_extremes && !has_holes_)) return;
    if (plan_.type == Type::f64) values_.blank_padding<double>(stretch, plan_.length);
    else if (plan_.type == Type::f32) values_.blank_padding<float>(stretch, plan_.length);
    else series_.mask = mask_.mask_padding(series_.mask, stretch, plan_.length);
    flags_.is_constant &= !series_.is_real();
    flags_.has_missing = true;
  }

  // Answers the windows [first, stop) of some lines, which count from the stretch's first.
  void answer(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    const int64_t rows = stretch_.rows(), step = plan_.starts.step;
    const int64_t start = inside(plan_.starts[first]),
                  end = inside(plan_.starts[stop - 1] + plan_.width);
    const Series series = series_.slice(line * rows + start - stretch_.start,
                                        (line + lines - 1) * rows + end - stretch_.start);
    const Target first_line = cells_.from(line * cells_.line_stride);

    const bool is_cut = first < batches_.first_inner || stop > batches_.stop_inner;
    if (is_cut && batches_.runs_from_edges) return run_from_edge(series, first_line, first, stop);
    const bool is_regular = batches_.keeps_width || (lines == 1 && !is_cut);
    const Windows windows{lines, first, stop, is_regular ? rows : stop - first};
    const Spans spans =
        is_regular ? Spans{{nullptr, 0, step}, {nullptr, plan_.width, step}, windows.spans()}
                   : listed(windows, start, end);
    // Extremes and totals need counts only to find their gaps. If one value will do, the extremes
    // themselves show whether there can be any.
    const bool takes_extremes = plan_.takes_extremes();
    const bool only_for_gaps = takes_extremes || plan_.keeps_totals();
    const bool counts_later = takes_extremes && has_holes_ && plan_.needs_one_value();
    const bool ignores_holes =
        counts_later || (only_for_gaps && has_holes_ && Counts::are_all_enough(plan_, series));
    if (only_for_gaps ? has_holes_ && !ignores_holes : has_holes_ || is_cut)
      counts_.count(plan_, series, has_holes_, spans, windows);
    else counts_.take_as_full(plan_);
    if (counts_.most < plan_.fewest()) return leave_blank(first_line, windows);

    // What lies between the windows of two lines may be written over, since it is left blank later.
    const bool is_direct = lines == 1 || windows.apart == cells_.line_stride;
    const Target cells = first_line.from_window(first),
                 target = is_direct ? cells : spare_target(plan_, spare_, spans.size);
    const bool are_few =
        batches_.suits_lanes && is_regular && plan_.are_few(counts_.shorts, spans.size);
    const int32_t* counts = counts_.shorts && !are_few ? counts_.each : nullptr;
    Flags flags = flags_;
    flags.has_missing &= counts || ignores_holes;  // or else no span with one needs a right answer
    answerer_.answer(series, flags, spans, counts, target,
                     step == 1 ? Repeats{lines, rows, windows.each()} : Repeats{});
    if (counts_.shorts && are_few) answer_short_again(series, spans, target);
    if (counts_later && answerer_.may_lack_extremes())
      counts_.count(plan_, series, true, spans, windows);
    if (plan_.gives == Gives::positions) locate(windows, start, target);
    if (!is_direct) copy_back(plan_, windows, target, cells);
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer) {
      if (counts_.fewest >= plan_.layers[layer].fewest) continue;
      mark_gaps(plan_, first_line, layer, windows, counts_.each);
      found_gaps = true;
    }
  }

  void run_from_edge(const Series& series, const Target line, int64_t first, int64_t stop) {
    kernels_used_ |= Kernel::running_extremes;
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      found_gaps |= RunningExtreme(plan_, series, layer, first < batches_.first_inner)
                        .answer(first, stop, line);
  }

  // The spans of windows that are cut to the rows [start, end) of each line.
  ORDSTAT_LOOP Spans listed(const Windows windows, int64_t start, int64_t end) {
    const int64_t each = windows.each(), size = windows.spans(), rows = stretch_.rows();
    const int64_t first = plan_.starts[windows.first] - start, step = plan_.starts.step,
                  width = plan_.width;
    int64_t* __restrict starts = bounds_.reserve(2 * size), * __restrict stops = starts + size;
    for (int64_t at = 0, offset = 0; at < size; at += each, offset += rows)
      for (int64_t i = 0, row = first; i < each; ++i, row += step) {
        starts[at + i] = offset + greater<int64_t>(0, row);
        stops[at + i] = offset + lesser(end - start, row + width);
      }
    return {{starts}, {stops}, size};
  }

  // All spans have been answered as if they were full, which is much quicker.
  void answer_short_again(const Series& series, const Spans spans, const Target target) {
    const int64_t size = counts_.shorts;
    int64_t *numbers = bounds_.reserve(3 * size), *starts = numbers + size, *stops = starts + size;
    int32_t* counts = short_counts_.reserve(size);
    counts_.each_short(plan_, spans.size, [=, j = 0, each = counts_.each](int64_t i) mutable {
      numbers[j] = i, starts[j] = spans.starts[i], stops[j] = spans.stops[i];
      counts[j++] = each[i];
    });
    const Target found = spare_target(plan_, short_answers_, size);
    answerer_.answer(series, flags_, {{starts}, {stops}, size}, counts, found);
    const RowMove move{numbers, size, spans.size, target.answer_size};
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      move.run<true>(found.layer<char>(layer), target.layer<char>(layer));
  }

  // Turns positions in a series, whose first row is `start`, into positions in their line.
  ORDSTAT_LOOP void locate(const Windows windows, int64_t start, const Target target) const {
    const Stretch stretch = stretch_;
    const int64_t each = windows.each(), length = plan_.length;
    const int64_t low = plan_.padding ? stretch.start : 0,
                  high = (plan_.padding ? stretch.stop : length) - 1;
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      for (int64_t l = 0; l < windows.lines; ++l) {
        int64_t* positions = target.layer<int64_t>(layer) + l * windows.apart;
        const uint64_t shift = start - l * stretch.rows();
        for (int64_t i = 0; i < each; ++i)
          positions[i] = lesser(high, greater(low, int64_t(positions[i] + shift)));
        for (int64_t i = 0; plan_.padding && !stretch.is_inside(length) && i < each; ++i)
          positions[i] = plan_.padding->position(positions[i], length);
      }
  }

  void leave_blank(const Target first_line, const Windows windows) {
    for (size_t layer = 0; layer < plan_.layers.size() && windows.each(); ++layer)
      mark_gaps(plan_, first_line, layer, windows, nullptr);
    found_gaps |= windows.each() > 0;
  }

  // Lines that are interleaved count as one here, with as many times the windows.
  void leave_interleaved_ends_blank() {
    const int64_t times = plan_.interleaved, lines = plan_.lines / times;
    Target cells = arrays_.target;
    cells.line_stride *= times;
    leave_blank(cells, {lines, 0, batches_.first * times, 0});
    leave_blank(cells, {lines, batches_.stop * times, plan_.size * times, 0});
  }

  const WindowPlan& plan_;
  const Batches& batches_;
  const WindowArrays& arrays_;
  Stretch stretch_{};
  Target cells_{};   // of its first line
  Series series_{};  // the stretch's values
  Flags flags_{};    // theirs, for which the padding that keeps windows wide may count as missing
  bool has_holes_ = false;  // whether any of the caller's own is missing
  unsigned kernels_used_ = 0;
  StretchReader values_, mask_;
  Counts counts_;
  Answerer answerer_;
  LineExtremes line_extremes_;
  Buffer<int64_t> bounds_;
  Buffer<int32_t> short_counts_;
  Buffer<char> spare_, short_answers_, by_line_;
};

}  // namespace ordstat
