// Answers a fixed window along every line of an array: edges, gaps and all.
//
// The work goes block by block: a part of one long line, or several short lines laid end to end.
// Windows that are full all want the same ranks, which lets them run on lanes. Windows that an edge
// or a missing value has made short look their ranks up by count, and go on tiles.
#pragma once

#include "windows/selector.hpp"

namespace ordstat {

// The arrays of one call. Answers lie by layer, then by line. `gaps` marks the answers that are
// lacking, in a type that has no value for that.
struct WindowArrays {
  Type type;
  Lines values, mask;
  uint64_t pad = 0;
  uint8_t pad_is_masked = 0;
  char* answers = nullptr;
  int64_t answer_size = 0;
  uint8_t* gaps = nullptr;
};

class WindowRunner {
 public:
  bool found_gaps = false, found_missing = false;  // the latter only if that propagates

  WindowRunner(const WindowPlan& window, const WindowArrays& arrays)
      : window_(window), arrays_(arrays), selector_(window, arrays.values.item_size) {}

  int64_t answered_on_lanes() const { return selector_.answered_on_lanes; }

  void run(int64_t first_block, int64_t stop_block) {
    const WindowPlan& w = window_;
    const int64_t per_line = w.blocks_per_line();
    Pacer pacer;
    for (int64_t block = first_block; block < stop_block; ++block) {
      const int64_t line = block / per_line * w.lines_per_block, part = block % per_line;
      run_block(line, std::min(w.lines_per_block, w.lines - line), w.first_of_block(part),
                w.first_of_block(part + 1));
      pacer.spend(series_.size + w.spans_per_block);
    }
  }

 private:
  static constexpr int64_t no_count = -1;  // has no place, whatever `min_count` is

  void run_block(int64_t line, int64_t lines, int64_t first, int64_t stop) {
    const WindowPlan& w = window_;
    read({line, lines, inside(w.starts[first]), inside(w.starts[stop - 1] + w.width)});
    const int64_t uncut = w.first_from(stretch_.start, first, stop);
    const int64_t cut = w.first_from(stretch_.stop - w.width + 1, first, stop);
    if (lines > 1 || uncut >= cut) return answer(listed(first, stop), first);

    const int64_t start = w.starts[uncut] - stretch_.start, step = w.starts.step;
    answer({{nullptr, start, step}, {nullptr, start + w.width, step}, cut - uncut}, uncut);
    for (const auto& [begin, end] : {std::pair(first, uncut), std::pair(cut, stop)}) {
      if (begin == end) continue;
      if (w.min_count < w.width || flags_.has_missing) answer(listed(begin, end), begin);
      else mark_gaps(cell_of(begin), end - begin, nullptr, no_count);
    }
  }

  int64_t inside(int64_t row) const {
    return window_.is_padded ? row : std::clamp<int64_t>(row, 0, window_.length);
  }

  int64_t cell_of(int64_t span) const { return stretch_.first_line * window_.size + span; }

  void read(const Stretch stretch) {
    stretch_ = stretch;
    const void* values = values_.read(arrays_.values, stretch, window_.padding, &arrays_.pad);
    const void* mask = arrays_.mask.data ? mask_.read(arrays_.mask, stretch, window_.padding,
                                                      &arrays_.pad_is_masked)
                                         : nullptr;
    series_ = {arrays_.type, values, static_cast<const uint8_t*>(mask),
               stretch.lines * stretch.rows()};
    flags_ = scan_flags(series_);
  }

  // The windows [first, stop) of each line in the stretch, cut to the rows that exist.
  Spans listed(int64_t first, int64_t stop) {
    const int64_t each = stop - first, size = each * stretch_.lines, rows = stretch_.rows();
    int64_t *starts = bounds_.reserve(2 * size), *stops = starts + size;
    for (int64_t i = 0; i < each; ++i) {
      starts[i] = inside(window_.starts[first + i]) - stretch_.start;
      stops[i] = inside(window_.starts[first + i] + window_.width) - stretch_.start;
    }
    for (int64_t at = each, offset = rows; at < size; at += each, offset += rows)
      for (int64_t i = 0; i < each; ++i)
        starts[at + i] = starts[i] + offset, stops[at + i] = stops[i] + offset;
    return {{starts}, {stops}, size};
  }

  // Answers some spans, of which the first is this window of its line.
  void answer(const Spans spans, int64_t first) {
    const WindowPlan& w = window_;
    const int64_t cell = cell_of(first), *counts = count(spans);
    int64_t full = counts ? 0 : spans.size, answered = full;
    for (int64_t i = 0, width = w.width, fewest = w.min_count; counts && i < spans.size; ++i)
      full += counts[i] == width, answered += counts[i] >= fewest;
    if (!answered) return mark_gaps(cell, spans.size, nullptr, no_count);

    const Target target{arrays_.answers + cell * arrays_.answer_size, arrays_.answer_size,
                        w.lines * w.size};
    constexpr int64_t full_per_short = 3;  // or else tiles may as well answer them all
    if (full == answered) {
      selector_.select(series_, flags_, spans, nullptr, target);
    } else if (w.on_lanes && full > full_per_short * (answered - full)) {
      selector_.select(series_, flags_, spans, nullptr, target);
      select_short_again(spans, counts, target);
    } else {
      selector_.select(series_, flags_, spans, counts, target);
    }
    if (w.gives == Gives::positions) locate(spans.size, target);
    mark_gaps(cell, spans.size, counts, w.width);
  }

  // How many values each span has, or `no_count` if a missing one spoils it. Null if all are full.
  const int64_t* count(const Spans spans) {
    if (!flags_.has_missing && !spans.starts.array) return nullptr;
    int64_t* counts = counts_.reserve(spans.size);
    if (!flags_.has_missing) {
      for (int64_t i = 0; i < spans.size; ++i) counts[i] = spans.stops[i] - spans.starts[i];
      return counts;
    }
    count_present(series_, spans, counts);
    for (int64_t i = 0; window_.propagates && i < spans.size; ++i)
      if (counts[i] < spans.stops[i] - spans.starts[i]) counts[i] = no_count, found_missing = true;
    return counts;
  }

  void select_short_again(const Spans spans, const int64_t* counts, const Target target) {
    SomeSpans some;
    std::vector<int64_t> their_counts;
    for (int64_t i = 0, width = window_.width, fewest = window_.min_count; i < spans.size; ++i)
      if (counts[i] >= fewest && counts[i] != width) {
        some.add(spans, i);
        their_counts.push_back(counts[i]);
      }
    const int64_t size = their_counts.size(), layers = window_.layers.size();
    const Target spare{spare_.reserve(layers * size * arrays_.answer_size), arrays_.answer_size,
                       size};
    selector_.select(series_, flags_, some.spans(), their_counts.data(), spare);
    for (int64_t layer = 0; layer < layers; ++layer)
      typed_answers(
          [&]<class A>(A) { some.scatter(spare.layer<A>(layer), target.layer<A>(layer)); });
  }

  // Turns positions in the stretch into positions in their line.
  void locate(int64_t size, const Target target) const {
    const Stretch stretch = stretch_;
    const int64_t each = size / stretch.lines, length = window_.length;
    for (size_t layer = 0; layer < window_.layers.size(); ++layer) {
      int64_t* positions = target.layer<int64_t>(layer);
      for (int64_t line = 0; line < stretch.lines; ++line, positions += each) {
        const int64_t shift = stretch.start - line * stretch.rows();
        for (int64_t i = 0; i < each; ++i) positions[i] = int64_t(uint64_t(positions[i]) + shift);
        for (int64_t i = 0; (stretch.start < 0 || stretch.stop > length) && i < each; ++i)
          if (stretch.start <= positions[i] && positions[i] < stretch.stop)
            positions[i] = window_.padding.position(positions[i], length);
      }
    }
  }

  // Marks the spans whose count has no place. Without `counts`, they all have `count` values.
  void mark_gaps(int64_t cell, int64_t size, const int64_t* counts, int64_t count) {
    typed_answers([&]<class A>(A mark) {
      for (const PlaceTable& places : window_.layers) {
        A* answers = reinterpret_cast<A*>(arrays_.answers) + cell;
        uint8_t* gaps = arrays_.gaps ? arrays_.gaps + cell : nullptr;
        for (int64_t i = 0; i < size && (counts || places[count].low < 0); ++i) {
          if (counts && places[counts[i]].low >= 0) continue;
          answers[i] = mark;
          if (gaps) gaps[i] = 1;
          found_gaps = true;
        }
        cell += window_.lines * window_.size;
      }
    });
  }

  // Calls work(mark) with what stands in a gap, in the answers' type.
  template <class Work>
  void typed_answers(Work work) const {
    if (window_.gives == Gives::positions) return work(int64_t(-1));
    series_.typed([&]<class T>(const T*) {
      if (window_.gives == Gives::interpolated) work(gap_mark<Interpolated<T>>());
      else work(gap_mark<T>());
    });
  }

  const WindowPlan& window_;
  const WindowArrays& arrays_;
  Stretch stretch_{};
  Series series_{};  // the stretch's values
  Flags flags_{};
  StretchReader values_, mask_;
  PlaceSelector selector_;
  Buffer<int64_t> bounds_, counts_;
  Buffer<char> spare_;
};

}  // namespace ordstat
