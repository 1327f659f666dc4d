// About how many nanoseconds each kernel takes to select values. Only their proportions matter.
#pragma once

#include "base/tuning.hpp"
#include "lanes/short_spans.hpp"

namespace ordstat {

constexpr double never = std::numeric_limits<double>::infinity();

struct Workload {
  int lane_size;
  bool is_integer;
  int64_t rows, spans;
  double length;  // the spans' mean
  bool is_regular = false;

  int64_t lanes() const { return sizeof(Vec<double>) / lane_size; }

  // Only AVX-512 has a minimum of int64 in one step.
  double slowness() const { return is_integer && lane_size == 8 && lanes() < 8 ? 2.5 : 1; }
};

// Some neighbouring ranks, from `rank` on, of every window of the rows.
inline double cost_on_lanes(const Workload& work, int64_t rank, int ranks, const Tuning& tuning) {
  const double cells = double(rank + ranks + 2) * (work.length - rank + 2);  // for one block
  if (cells > tuning.lane_memory) return never;
  const double blocks = std::ceil((work.rows - work.length + 1) / (work.lanes() * work.length));
  return cells * (blocks + 0.5) * 0.36 * (2 + ranks) * work.slowness() + 0.1 * ranks * work.rows;
}

// On lanes, ranks that fall by this share for each missing value.
inline double cost_of_varying_ranks(const Workload& work, double share, const Tuning& tuning) {
  const int ranks = share == 0 || share == 1 ? 1 : share == 0.5 ? 3 : 4;
  const int64_t rank = std::max<int64_t>(0, int64_t(share * work.length) - ranks / 2);
  return cost_on_lanes(work, rank, ranks, tuning) + work.rows;
}

inline double cost_of_short_spans(const Workload& work, int64_t selections, const Tuning& tuning) {
  if (work.length > std::min(tuning.short_span, max_short_span)) return never;
  const double size = network_size(int64_t(std::ceil(work.length)));
  const double sort = size * (0.045 * size * work.slowness() + 0.6) / work.lanes();
  return (sort + 1.2 + 0.5 * selections) * work.spans + 0.2 * work.rows + 100;
}

// For lines that each have so many rows.
inline double cost_of_sorted_windows(const Workload& work, int64_t rows, int64_t selections,
                                     const Tuning& tuning) {
  const int64_t lines = work.rows / rows;
  if (lines < 2 || work.length > tuning.sorted_width) return never;
  const double steps = double(rows) * ((lines - 1) / work.lanes() + 1);
  const double length = std::min(work.length, rows - work.length / 2);
  return steps * (0.55 * length * work.slowness() + 6) + 0.7 * selections * work.spans +
         0.3 * work.rows + 200;
}

inline double cost_of_histogram(const Workload& work, int64_t selections) {
  return (1.5 * work.rows + (work.is_regular ? 1.5 : 6) * work.spans) * ((selections + 1) / 2) +
         300;
}

inline double cost_on_tiles(const Workload& work, int64_t selections, const Tuning& tuning) {
  const double rows = std::min<double>(work.rows, work.length * work.spans);
  return tuning.tile_cost * (0.5 * rows + (0.2 + 0.3 * selections) * work.spans) + 500;
}

// A position takes another pass over its span.
inline double cost_of_quickselect(const Workload& work, int64_t selections, bool finds_positions,
                                  const Tuning& tuning) {
  if (!tuning.copied_span) return never;
  const double passes = 1 + std::bit_width(uint64_t(selections)) + finds_positions * selections;
  return (work.length * passes * (0.1 + 2.0 / work.lanes()) + 10 + 8 * selections) * work.spans +
         600;
}

// Spans that lanes have answered as if they were full: finding them, and selecting in each.
inline double cost_of_answering_again(const Workload& work, int64_t selections,
                                      const Tuning& tuning) {
  if (!work.spans) return 0;
  return 3 * work.spans + std::min(cost_of_short_spans(work, selections, tuning),
                                   cost_on_tiles(work, selections, tuning));
}

}  // namespace ordstat
