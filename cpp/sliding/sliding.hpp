// Answers spans by cutting them into runs that only move forward, and sorting one tile per run.
//
// A tile is a few windows long, so sorting costs O(log^2 w) vector steps a value and memory follows
// the window. A span that moves backwards or jumps simply begins a new tile.
#pragma once

#include "base/tuning.hpp"
#include "sliding/running_sums.hpp"
#include "sliding/tile_window.hpp"

namespace ordstat {

// Longer tiles overlap less; in shorter ones a cursor has to move less often, and they stay in
// cache.
inline int64_t tile_size(int64_t width, const Tuning& tuning) {
  const int64_t roomy = std::min<int64_t>(tuning.cached_tile, 4 * width);
  const int64_t wanted = std::max<int64_t>({1, tuning.min_tile, roomy, 3 * width});
  return std::min<int64_t>(max_length, std::bit_ceil(uint64_t(wanted)));
}

// Whether so many spans from the i-th on overlap the one before, move forward, and end by a limit.
template <int N>
ORDSTAT_INLINE bool all_follow(const Spans& spans, int64_t i, int64_t limit) {
  const int64_t *starts = spans.starts.array, *stops = spans.stops.array;
  if (!starts || spans.stops[i + N - 1] > limit) return false;
  int64_t signs = 0;
  if (stops) {
    ORDSTAT_KEEP_LOOP
    for (int64_t j = i; j < i + N; ++j)
      signs |=
          (starts[j] - starts[j - 1]) | (stops[j] - stops[j - 1]) | (stops[j - 1] - starts[j] - 1);
  } else {
    ORDSTAT_KEEP_LOOP
    for (int64_t j = i, stop = spans.stops[i - 1]; j < i + N; ++j, stop += spans.stops.step)
      signs |= (starts[j] - starts[j - 1]) | (stop - starts[j] - 1);
  }
  return signs >= 0;
}

// Where the run of spans that share a tile with the first one ends.
ORDSTAT_LOOP inline int64_t end_of_run(const Spans spans, int64_t first, const Tuning& tuning) {
  constexpr int64_t max_skip = 16;  // a longer gap between spans is not worth sorting
  constexpr int64_t enough = 48;    // rows that are worth a tile, if the next span shares none
  const int64_t begin = spans.starts[first];
  int64_t start = begin, stop = spans.stops[first], limit = begin + tile_size(stop - start, tuning);
  if (spans.is_regular()) return std::min(spans.size, first + limit - stop + 1);
  for (int64_t i = first + 1; i < spans.size; ++i) {
    while ((i - first) % 16 == 1 && spans.size - i > 16 && all_follow<16>(spans, i, limit))
      i += 16, start = spans.starts[i - 1], stop = spans.stops[i - 1];
    const int64_t next_start = spans.starts[i], next_stop = spans.stops[i];
    if (next_start < start || next_stop < stop) return i;
    if (next_start >= stop && (next_start > stop + max_skip || stop - begin >= enough)) return i;
    if (next_stop > limit) [[unlikely]] {
      limit = begin + tile_size(next_stop - next_start, tuning);  // windows may have grown
      if (next_stop > limit) return i;
    }
    start = next_start, stop = next_stop;
  }
  return spans.size;
}

// Calls work(first, last) for runs of spans that each fit into a tile.
template <class Work>
void each_run(const Spans& spans, const Tuning& tuning, Work work) {
  Pacer pacer;
  for (int64_t first = 0, last; first < spans.size; first = last) {
    last = end_of_run(spans, first, tuning);
    work(first, last);
    pacer.spend(spans.stops[last - 1] - spans.starts[first]);
  }
}

inline Series under(const Series& series, const Spans& spans, int64_t first, int64_t last) {
  return series.slice(spans.starts[first], spans.stops[last - 1]);
}

// A series whose spans are answered on tiles, as a structure with the span interface.
class Sliding {
 public:
  Sliding(const Series& series, const Tuning& tuning) : series_(series), tuning_(tuning) {}

  const Series& series() const { return series_; }
  const Tuning& tuning() const { return tuning_; }

  bool covers(int64_t start, int64_t stop) const {
    return stop <= series_.size && stop - start <= max_length;
  }

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) const {
    Tile tile(tuning_.sort_piece, tuning_.min_counted);
    TileWindow<Sums> window(tile);
    [[maybe_unused]] RunningSums running(tile, tuning_.running_moves);
    each_run(spans, tuning_, [&](int64_t first, int64_t last) {
      tile.sort(under(series_, spans, first, last), spans.starts[first]);
      if constexpr (Sums)
        if (running.reset()) first = visit_run(running, spans, first, last, visit);
      if (first == last) return;
      window.reset(spans.starts[first]);
      visit_run(window, spans, first, last, visit);
    });
  }

 protected:
  // Returns the span at which the window gave up, or else `last`.
  template <class Window, class Visit>
  ORDSTAT_LOOP static int64_t visit_run(Window& window, const Spans spans, int64_t first,
                                        int64_t last, Visit visit) {
    return visit_in_turn(window, spans, first, last, visit);
  }

  template <class Window, class Visit>
  static int64_t visit_in_turn(Window& window, const Spans spans, int64_t first, int64_t last,
                               Visit visit) {
    const int64_t start = spans.starts[first];
    fill_window(start, spans.stops[first], [&](int64_t stop) { window.move_to(start, stop); });
    for (int64_t i = first; i < last; ++i) {
      if constexpr (requires { window.is_tired(); })
        if (window.is_tired()) return i;
      if ((i + 1) % spans_between_checkpoints == 0) checkpoint();
      window.move_to(spans.starts[i], spans.stops[i]);
      visit(i, window);
    }
    return last;
  }

 private:
  Series series_;
  Tuning tuning_;
};

}  // namespace ordstat
