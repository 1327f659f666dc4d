// Answers a fixed window along every line of an array: edges, gaps and all.
//
// For each batch it reads a stretch, counts the values of the windows that an edge or a missing
// value has made short, has them all answered, and marks those with too few as gaps.
#pragma once

#include "loops/move_rows.hpp"
#include "windows/answerer.hpp"
#include "windows/batches.hpp"
#include "windows/line_extremes.hpp"

namespace ordstat {

// The arrays of one call. Answers lie by layer, then by line.
struct WindowArrays {
  Lines values, mask;
  uint64_t pad = 0;
  uint8_t pad_is_masked = 0;
  Target target{};
};

class WindowRunner {
 public:
  bool found_gaps = false, found_missing = false;

  WindowRunner(const WindowPlan& plan, const Batches& batches, const WindowArrays& arrays)
      : plan_(plan), batches_(batches), arrays_(arrays), answerer_(plan) {}

  unsigned kernels_used() const { return answerer_.kernels_used() | used_lane_each_ * Kernel::line_extremes; }

  void run(int64_t first_batch, int64_t stop_batch) {
    Pacer pacer;
    for (int64_t batch = first_batch; batch < stop_batch; ++batch) {
      const int64_t line = batch / batches_.parts * batches_.lines;
      const int64_t lines = std::min(batches_.lines, plan_.lines - line);
      run_batch(line, lines, batch % batches_.parts);
      pacer.spend(series_.size + lines * batches_.spans);
    }
  }

 private:
  // The windows [first, stop) of some lines in the stretch. Those of each line are `apart` spans
  // after those of the one before.
  struct Windows {
    int64_t line, lines, first, stop, apart;

    int64_t each() const { return stop - first; }
    int64_t spans() const { return (lines - 1) * apart + each(); }
  };

  // How many values the spans have: 0 if a missing one spoils a span, and -1 if it is no window.
  struct Counts {
    const int32_t* each;  // null if they need not be known
    int32_t fewest, most;
    int64_t shorts;  // how many spans are short and yet have an answer
  };

  void run_batch(int64_t line, int64_t lines, int64_t part) {
    const int64_t first = batches_.first_of(part), stop = batches_.first_of(part + 1);
    if (first < stop && !(batches_.lane_each && answer_a_line_a_lane(line, lines))) {
      read({line, lines, inside(plan_.starts[first]), inside(plan_.starts[stop - 1] + plan_.width)});
      if (batches_.joins_lines) answer(0, lines, first, stop);
      else
        for (int64_t l = 0; l < lines; ++l) answer_line(l, first, stop);
    }
    if (part == 0) leave_blank(line, lines, 0, first);
    if (part + 1 == batches_.parts) leave_blank(line, lines, stop, plan_.size);
  }

  // Returns false if the lines have to be answered in the usual way after all.
  bool answer_a_line_a_lane(int64_t line, int64_t lines) {
    if (arrays_.mask.data) return false;
    switch (plan_.type) {
      case Type::f64: return answer_with<double>(line, lines);
      case Type::f32: return answer_with<float>(line, lines);
      case Type::i64: return answer_with<int64_t>(line, lines);
      case Type::i32: return answer_with<int32_t>(line, lines);
      default: return false;
    }
  }

  template <class L>
  bool answer_with(int64_t first_line, int64_t count) {
    auto& extremes = std::get<LineExtremes<L>>(line_extremes_);
    const bool positions = plan_.gives == Gives::positions;
    if (plan_.gives == Gives::interpolated && std::is_integral_v<L>) return false;
    for (int64_t line = first_line; line < first_line + count; line += extremes.lanes) {
      const int64_t lines = std::min<int64_t>(extremes.lanes, first_line + count - line);
      found_missing |= extremes.read(arrays_.values, line, lines);
      if (positions && extremes.is_ambiguous()) return false;
      for (size_t layer = 0; layer < plan_.layers.size(); ++layer) {
        using E = LineExtremes<L>;
        const auto answer = plan_.layers[layer].share ? positions ? &E::template answer<true, true> : &E::template answer<true, false>
                                                      : positions ? &E::template answer<false, true> : &E::template answer<false, false>;
        (extremes.*answer)(plan_, batches_.first, batches_.stop, lines, arrays_.target.from(line * plan_.size).layer<void>(layer));
      }
    }
    used_lane_each_ = true;
    return true;
  }

  // Windows that no edge cuts are quicker on their own.
  void answer_line(int64_t line, int64_t first, int64_t stop) {
    if (batches_.keeps_width) return answer(line, 1, first, stop);
    const int64_t uncut = std::clamp(batches_.uncut, first, stop);
    const int64_t cut = std::clamp(batches_.cut, uncut, stop);
    for (const auto& [begin, end] : {std::pair(first, uncut), {uncut, cut}, {cut, stop}})
      if (begin < end) answer(line, 1, begin, end);
  }

  int64_t inside(int64_t row) const {
    return plan_.padding || batches_.keeps_width ? row : std::clamp<int64_t>(row, 0, plan_.length);
  }

  void read(const Stretch stretch) {
    stretch_ = stretch;
    const void* values = values_.read(arrays_.values, stretch, plan_.padding, &arrays_.pad);
    const void* mask = arrays_.mask.data
                           ? mask_.read(arrays_.mask, stretch, plan_.padding, &arrays_.pad_is_masked)
                           : nullptr;
    series_ = {plan_.type, values, static_cast<const uint8_t*>(mask), stretch.lines * stretch.rows()};
    flags_ = plan_.takes_extremes() ? scan_flags<true>(series_) : scan_flags(series_);
    found_missing |= has_holes_ = flags_.has_missing;
    // Copies of a window's own values change no extreme.
    if (!plan_.padding && !stretch.is_inside(plan_.length) && (has_holes_ || !plan_.takes_extremes()))
      mask_padding();
  }

  void mask_padding() {
    const int64_t rows = stretch_.rows(), head = std::max<int64_t>(0, -stretch_.start);
    const int64_t tail = std::min(rows, plan_.length - stretch_.start);
    uint8_t* mask = padded_mask_.reserve(series_.size);
    if (series_.mask) std::copy_n(series_.mask, series_.size, mask);
    else std::fill_n(mask, series_.size, 0);
    series_.mask = mask;
    flags_.has_missing = true;
    for (int64_t l = 0; l < stretch_.lines; ++l, mask += rows) {
      std::fill(mask, mask + head, 1);
      std::fill(mask + tail, mask + rows, 1);
    }
  }

  void answer(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    const int64_t rows = stretch_.rows(), step = plan_.starts.step;
    const int64_t start = inside(plan_.starts[first]);
    const int64_t offset = line * rows + start - stretch_.start;
    const int64_t size = (lines - 1) * rows + inside(plan_.starts[stop - 1] + plan_.width) - start;
    const Series series = series_.slice(offset, offset + size);

    const bool is_cut = first < batches_.uncut || stop > batches_.cut;
    const bool is_regular = batches_.keeps_width || (lines == 1 && !is_cut);
    const Windows windows{line, lines, first, stop, is_regular ? rows : stop - first};
    const Spans spans = is_regular
                            ? Spans{{nullptr, 0, step}, {nullptr, plan_.width, step}, windows.spans()}
                            : listed(windows);
    const Counts counts = count(series, spans, windows, is_cut);
    if (counts.most < plan_.fewest())
      return leave_blank(stretch_.first_line + line, lines, first, stop);

    const Target cells = arrays_.target.from((stretch_.first_line + line) * plan_.size + first);
    const bool is_direct = lines == 1 || windows.apart == plan_.size;
    const Target target = is_direct ? cells : spare(spare_, spans.size);
    const bool are_few = batches_.suits_lanes && is_regular && counts.shorts < spans.size / Batches::few;
    answerer_.answer(series, flags_, spans, counts.shorts && !are_few ? counts.each : nullptr, target,
        step == 1 ? Repeats{lines, rows, windows.each()} : Repeats{});
    if (counts.shorts && are_few) answer_short_again(series, spans, counts, target);
    if (plan_.gives == Gives::positions) locate(windows, start, target);
    if (!is_direct) copy_back(windows, target, cells);
    mark_gaps(windows, counts, cells);
  }

  // All spans have been answered as if they were full, which is much quicker.
  ORDSTAT_LOOP void list_short(const Spans spans, const Counts counts, int64_t* numbers, int32_t* theirs) const {
    const int32_t needed = int32_t(plan_.fewest()), width = int32_t(plan_.width);
    for (int64_t first = 0; first < spans.size; first += 64) {
      const uint64_t exist = ~uint64_t(0) >> std::max<int64_t>(0, first + 64 - spans.size);
      each_bit(exist & mask_within(counts.each + first, needed, width), [&](int i) {
        *numbers++ = first + i;
        *theirs++ = counts.each[first + i];
      });
    }
  }

  void answer_short_again(const Series& series, const Spans spans, const Counts counts, const Target target) {
    const int64_t size = counts.shorts;
    int64_t *numbers = bounds_.reserve(3 * size), *starts = numbers + size, *stops = starts + size;
    list_short(spans, counts, numbers, short_counts_.reserve(size));
    for (int64_t j = 0; j < size; ++j) starts[j] = spans.starts[numbers[j]], stops[j] = starts[j] + plan_.width;
    const Target found = spare(short_answers_, size);
    answerer_.answer(series, flags_, {{starts}, {stops}, size}, short_counts_.data(), found);
    const RowMove move{numbers, size, spans.size, target.answer_size};
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      move.run<true>(found.layer<char>(layer), target.layer<char>(layer));
  }

  // The spans of windows that are cut to the rows that exist.
  ORDSTAT_LOOP Spans listed(const Windows windows) {
    const int64_t each = windows.each(), size = windows.spans(), rows = stretch_.rows();
    const int64_t start = inside(plan_.starts[windows.first]), width = plan_.width;
    const int64_t first = plan_.starts[windows.first] - start, step = plan_.starts.step;
    const int64_t last = stretch_.stop - start;
    int64_t *__restrict starts = bounds_.reserve(2 * size), *__restrict stops = starts + size;
    for (int64_t at = 0, offset = 0; at < size; at += each, offset += rows)
      for (int64_t i = 0, row = first; i < each; ++i, row += step) {
        starts[at + i] = offset + greater<int64_t>(0, row);
        stops[at + i] = offset + lesser(last, row + width);
      }
    return {{starts}, {stops}, size};
  }

  ORDSTAT_LOOP Counts count(const Series series, const Spans spans, const Windows windows,
                            bool is_cut) {
    const int32_t width = int32_t(lesser<int64_t>(plan_.width, top<int32_t>));
    if (!has_holes_ && (!is_cut || plan_.takes_extremes())) return {nullptr, width, width, 0};
    int32_t* __restrict counts = counts_.reserve(spans.size + 64);
    if (has_holes_) count_present(count_missing(series, missing_), spans, counts);
    for (int64_t at = 0; at < spans.size; at += windows.apart) {
      if (!has_holes_ || plan_.propagates) count_rows(windows, counts + at);
      std::fill(counts + at + windows.each(), counts + lesser(spans.size, at + windows.apart), -1);
    }
    const int32_t needed = int32_t(plan_.fewest());
    uint32_t fewest = width;
    int32_t most = 0;
    uint32_t shorts = 0;
    for (int64_t i = 0; i < spans.size; ++i) {
      fewest = lesser(fewest, uint32_t(counts[i]));
      most = greater(most, counts[i]);
      shorts += (counts[i] >= needed) & (counts[i] < width);
    }
    return {counts, int32_t(fewest), most, shorts};
  }

  // For one line: how many rows each window has, or 0 if it is known to have fewer values.
  void count_rows(const Windows windows, int32_t* __restrict counts) const {
    const int64_t width = plan_.width, step = plan_.starts.step, each = windows.each();
    const int64_t low = plan_.padding ? stretch_.start : 0;
    const int64_t high = plan_.padding ? stretch_.stop : plan_.length;
    const bool are_known = has_holes_;
    for (int64_t i = 0, row = plan_.starts[windows.first]; i < each; ++i, row += step) {
      const int32_t rows = int32_t(lesser(high, row + width) - greater(low, row));
      counts[i] = are_known && counts[i] < rows ? 0 : rows;
    }
  }

  Target spare(Buffer<char>& buffer, int64_t size) const {
    const int64_t answer_size = arrays_.target.answer_size;
    return {buffer.reserve(plan_.layers.size() * size * answer_size), nullptr, answer_size, size};
  }

  void copy_back(const Windows windows, const Target from, const Target to) const {
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      for (int64_t l = 0; l < windows.lines; ++l)
        std::memcpy(to.from(l * plan_.size).layer<void>(layer),
                    from.from(l * windows.apart).layer<void>(layer), windows.each() * to.answer_size);
  }

  // Turns positions in the series, whose first row is `start`, into positions in their line.
  ORDSTAT_LOOP void locate(const Windows windows, int64_t start, const Target target) const {
    const Stretch stretch = stretch_;
    const int64_t each = windows.each(), length = plan_.length;
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer)
      for (int64_t l = 0; l < windows.lines; ++l) {
        int64_t* positions = target.layer<int64_t>(layer) + l * windows.apart;
        const uint64_t shift = start - l * stretch.rows();
        const int64_t low = plan_.padding ? stretch.start : 0;
        const int64_t high = (plan_.padding ? stretch.stop : length) - 1;
        for (int64_t i = 0; i < each; ++i)
          positions[i] = lesser(high, greater(low, int64_t(positions[i] + shift)));
        for (int64_t i = 0; plan_.padding && !stretch.is_inside(length) && i < each; ++i)
          positions[i] = plan_.padding->position(positions[i], length);
      }
  }

  void mark_gaps(const Windows windows, const Counts counts, const Target cells) {
    for (size_t layer = 0; layer < plan_.layers.size(); ++layer) {
      const int64_t needed = plan_.layers[layer].fewest;
      if (counts.fewest >= needed) continue;
      for (int64_t l = 0; l < windows.lines; ++l)
        mark(cells.from(l * plan_.size), layer, windows.each(),
             counts.each ? counts.each + l * windows.apart : nullptr, needed);
    }
  }

  void leave_blank(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    for (size_t layer = 0; layer < plan_.layers.size() && first < stop; ++layer)
      for (int64_t l = line; l < line + lines; ++l)
        mark(arrays_.target.from(l * plan_.size + first), layer, stop - first, nullptr, 0);
  }

  // Marks the answers that have fewer values than are needed, or without `counts` all of them.
  ORDSTAT_LOOP void mark(const Target target, int64_t layer, int64_t size,
                         const int32_t* __restrict counts, int64_t needed) {
    found_gaps = true;
    const int32_t limit = int32_t(lesser<int64_t>(needed, top<int32_t>));
    const auto put = [=]<class A>(A* __restrict out, A mark) {
      if (!counts) std::fill_n(out, size, mark);
      else
        for (int64_t i = 0; i < size; ++i) out[i] = counts[i] < limit ? mark : out[i];
    };
    if (target.gaps) put(target.gaps + layer * target.layer_stride, uint8_t(1));
    if (plan_.gives == Gives::positions) return put(target.layer<int64_t>(layer), int64_t(-1));
    if (plan_.ranks_rows()) return put(target.layer<double>(layer), gap_mark<double>());
    Series{plan_.type, nullptr, nullptr, 0}.typed([&]<class T>(const T*) {
      using Real = Interpolated<T>;
      if (plan_.gives == Gives::values) put(target.layer<T>(layer), gap_mark<T>());
      else put(target.layer<Real>(layer), gap_mark<Real>());
    });
  }

  const WindowPlan& plan_;
  const Batches& batches_;
  const WindowArrays& arrays_;
  Stretch stretch_{};
  Series series_{};  // the stretch's values
  Flags flags_{};
  bool has_holes_ = false;  // whether any of them is missing, the padding aside
  StretchReader values_, mask_;
  Answerer answerer_;
  std::tuple<LineExtremes<double>, LineExtremes<float>, LineExtremes<int64_t>, LineExtremes<int32_t>> line_extremes_;
  bool used_lane_each_ = false;
  Buffer<int64_t> bounds_;
  Buffer<int32_t> counts_, short_counts_;
  Buffer<uint32_t> missing_;
  Buffer<uint8_t> padded_mask_;
  Buffer<char> spare_, short_answers_;
};

}  // namespace ordstat
