// Answers spans by cutting them into runs that only move forward, and sorting one tile per run.
//
// A tile is a few windows long, so sorting costs O(log^2 w) vector steps a value and memory follows
// the window. A span that moves backwards or jumps simply begins a new tile.
#pragma once

#include "structures/band_tile.hpp"
#include "structures/follow.hpp"
#include "structures/tile_window.hpp"

namespace ordstat {

class Sliding {
 public:
  // tuning.py explains these.
  struct Sizes {
    int32_t sort_piece, min_counted, min_tile, cached_tile, min_band_width;
    uint8_t band_sigmas;
  };

  Sliding(const Series& series, Sizes sizes) : series_(series), sizes_(sizes) {}

  // Longer tiles overlap less; in shorter ones a cursor crosses fewer empty words, and they stay in
  // cache. A tiny window gets a tile of one word, which its cursor never has to leave.
  static int64_t tile_size(int32_t width, int32_t min_tile, int32_t cached_tile) {
    const int64_t small = std::min<int64_t>(min_tile, width <= 16 ? 64 : 16 * int64_t(width));
    const int64_t roomy = width <= 16 ? 0 : std::min<int64_t>(cached_tile, 7 * int64_t(width));
    const int64_t wanted = std::max<int64_t>({1, small, roomy, 3 * int64_t(width)});
    return std::min<int64_t>(max_length, std::bit_ceil(uint64_t(wanted)));
  }

  const Series& series() const { return series_; }

  bool covers(int64_t start, int64_t stop) const {
    return stop <= series_.size && stop - start <= max_length;
  }

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) const {
    Tile tile(sizes_.sort_piece, sizes_.min_counted);
    TileWindow<Sums> window(tile);
    each_run(spans, [&](int64_t first, int64_t last) {
      tile.sort(under(spans, first, last), spans.starts[first]);
      visit_run(window, spans, first, last, visit);
    });
  }

  // Tries a band of each tile first, and sorts all of it only for the spans that this leaves.
  void select(const Spans& spans, const Selections& selections) const {
    BandFinder finder(sizes_.band_sigmas, sizes_.sort_piece);
    BandTile band_tile(sizes_.sort_piece);
    Tile tile(sizes_.sort_piece, sizes_.min_counted);
    int64_t misses = 0;  // in a row: data that drifts gets a try only at each power of two
    each_run(spans, [&](int64_t first, int64_t last) {
      const Series values = under(spans, first, last);
      const bool is_due = std::popcount(uint64_t(misses)) <= 1;
      if (const auto band =
              is_due ? guess_band(finder, values, spans, first, last, selections) : std::nullopt)
        first = follow(band_tile.sort(values, spans.starts[first], *band), spans, first, last,
                       selections);
      misses = first == last ? 0 : misses + 1;
      if (first == last) return;
      if (is_due) band_tile = BandTile(sizes_.sort_piece);  // frees it for the whole tile
      tile.sort(under(spans, first, last), spans.starts[first]);
      follow(tile.ranking(), spans, first, last, selections);
    });
  }

 private:
  Series under(const Spans& spans, int64_t first, int64_t last) const {
    return series_.slice(spans.starts[first], spans.stops[last - 1]);
  }

  // Calls work(first, last) for runs of spans that each fit into a tile.
  template <class Work>
  void each_run(const Spans& spans, Work work) const {
    Pacer pacer;
    for (int64_t first = 0, last; first < spans.size; first = last) {
      last = end_of_run(spans, first);
      work(first, last);
      pacer.spend(spans.stops[last - 1] - spans.starts[first]);
    }
  }

  int64_t end_of_run(const Spans& spans, int64_t first) const {
    constexpr int64_t max_skip = 16;  // a longer gap between spans is not worth sorting
    const IntSequence starts = spans.starts, stops = spans.stops;
    const int64_t limit = starts[first] + tile_size(int32_t(stops[first] - starts[first]),
                                                    sizes_.min_tile, sizes_.cached_tile);
    if (spans.is_regular()) return std::min(spans.size, first + limit - stops[first] + 1);
    int64_t last = first + 1;
    while (last < spans.size && stops[last] <= limit && stops[last] >= stops[last - 1] &&
           starts[last] >= starts[last - 1] && starts[last] <= stops[last - 1] + max_skip)
      ++last;
    return last;
  }

  template <class Window, class Visit>
  ORDSTAT_LOOP static void visit_run(Window& window, const Spans spans, int64_t first, int64_t last,
                                     Visit visit) {
    window.reset();
    const int64_t start = spans.starts[first];
    fill_window(start, spans.stops[first], [&](int64_t stop) { window.move_to(start, stop); });
    const auto piece = [&](int64_t begin, int64_t end) {
      for (int64_t i = first + begin; i < first + end; ++i) {
        window.move_to(spans.starts[i], spans.stops[i]);
        visit(i, window);
      }
    };
    interruptibly(last - first, piece, spans_between_checkpoints);
  }

  std::optional<Band> guess_band(BandFinder& finder, const Series& values, const Spans& spans,
                                 int64_t first, int64_t last, const Selections& selections) const {
    int64_t narrowest = values.size;
    double lowest = 1, highest = 0;
    for (const int64_t i : {first, (first + last) / 2, last - 1}) {
      const int64_t width = spans.stops[i] - spans.starts[i];
      if (width < std::max<int64_t>(1, sizes_.min_band_width)) return std::nullopt;
      narrowest = std::min(narrowest, width);
      for (const Selection& selection : selections) {
        const double share = std::clamp((double(selection.ranks[i]) + 0.5) / width, 0.0, 1.0);
        lowest = std::min(lowest, share);
        highest = std::max(highest, share);
      }
    }
    return finder.find(values, narrowest, lowest, highest);
  }

  Series series_;
  Sizes sizes_;
};

}  // namespace ordstat
