// Answers spans by cutting them into runs that only move forward, and sorting one tile per run.
//
// A tile is a few windows long, so sorting costs O(log^2 w) vector steps a value and memory follows
// the window. A span that moves backwards or jumps simply begins a new tile.
#pragma once

#include "structures/follow.hpp"
#include "structures/tile_window.hpp"

namespace ordstat {

class Sliding {
 public:
  Sliding(const Series& series, int64_t min_tile, int64_t sort_piece)
      : series_(series), min_tile_(min_tile), sort_piece_(sort_piece) {}

  // Longer tiles overlap less; shorter ones sort faster and stay in cache.
  static int64_t tile_size(int64_t width, int64_t min_tile) {
    const int64_t wanted = width < (1 << 14) ? 4 * width : 2 * width;
    return std::min<int64_t>(max_length, std::bit_ceil(uint64_t(std::max(min_tile, wanted))));
  }

  const Series& series() const { return series_; }

  bool covers(int64_t start, int64_t stop) const {
    return stop <= series_.size && stop - start <= max_length;
  }

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) const {
    Tile tile(sort_piece_);
    TileWindow<Sums> window(tile);
    each_run(spans, [&](int64_t first, int64_t last, const Series& values) {
      tile.sort(values, spans.starts[first], KeyRange(values));
      visit_run(window, spans, first, last, visit);
    });
  }

  // Selects with cursors, and falls back on counting wherever they would have to travel far.
  void select(const Spans& spans, const Selections& selections) const {
    Tile tile(sort_piece_);
    TileWindow<false> window(tile);
    Buffer<uint64_t> bits;
    each_run(spans, [&](int64_t first, int64_t last, const Series& values) {
      const KeyRange range(values);
      if (range.is_constant()) return select_among_equals(spans, first, last, selections);
      tile.sort(values, spans.starts[first], range);
      std::fill_n(bits.reserve(tile.size() / 64 + 1), tile.size() / 64 + 1, 0);
      first = follow(tile, bits.data(), spans, first, last, selections);
      if (first == last) return;
      visit_run(window, spans, first, last, [&](int64_t i, const auto& span) {
        for (const Selection& selection : selections) selection.answer(i, span);
      });
    });
  }

 private:
  // Calls work(first, last, values) for runs of spans [first, last) and the values under them.
  template <class Work>
  void each_run(const Spans& spans, Work work) const {
    int64_t unchecked = 0;
    for (int64_t first = 0, last; first < spans.size; first = last) {
      last = end_of_run(spans, first);
      const Series values = series_.slice(spans.starts[first], spans.stops[last - 1]);
      work(first, last, values);
      if ((unchecked += values.size) > (1 << 18)) unchecked = 0, checkpoint();
    }
  }

  int64_t end_of_run(const Spans& spans, int64_t first) const {
    constexpr int64_t max_skip = 16;  // a longer gap between spans is not worth sorting
    const Numbers starts = spans.starts, stops = spans.stops;
    const int64_t limit = starts[first] + tile_size(stops[first] - starts[first], min_tile_);
    if (spans.is_regular()) return std::min(spans.size, first + limit - stops[first] + 1);
    int64_t last = first + 1;
    while (last < spans.size && stops[last] <= limit && stops[last] >= stops[last - 1] &&
           starts[last] >= starts[last - 1] && starts[last] <= stops[last - 1] + max_skip)
      ++last;
    return last;
  }

  template <class Window, class Visit>
  static void visit_run(Window& window, const Spans spans, int64_t first, int64_t last, Visit visit) {
    window.reset();
    interruptibly(last - first, [&](int64_t begin, int64_t end) {
      for (int64_t i = first + begin; i < first + end; ++i) {
        window.move_to(spans.starts[i], spans.stops[i]);
        visit(i, window);
      }
    });
  }

  static void select_among_equals(const Spans spans, int64_t first, int64_t last,
                                  const Selections& selections) {
    for (const auto [ranks, positions] : selections) {
      for (int64_t i = first; i < last; ++i) {
        const int64_t start = spans.starts[i], k = ranks[i];
        positions[i] = uint64_t(k) < uint64_t(spans.stops[i] - start) ? start + k : -1;
      }
    }
  }

  Series series_;
  int64_t min_tile_, sort_piece_;
};

}  // namespace ordstat
