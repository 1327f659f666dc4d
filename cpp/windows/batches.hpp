// How the windows of a plan are cut into batches, whose working arrays should stay in cache.
//
// A batch is a part of each of a few long lines, or many short lines that are joined end to end.
// Lanes need windows of one width, so they get lines with padding where an edge cuts windows short,
// and also answer the windows that lie across two lines, which are thrown away.
#pragma once

#include "sliding/sliding.hpp"
#include "windows/costs.hpp"
#include "windows/plan.hpp"

namespace ordstat {

struct Batches {
  int64_t first, stop;              // the windows that have enough rows for an answer
  int64_t first_inner, stop_inner;  // those among them that no edge cuts
  bool lane_each;                   // extremes are found with one line in each lane
  bool runs_from_edges;             // the other windows' extremes are found as running ones
  bool suits_lanes;                 // lanes are likely to select the values
  bool keeps_width;                 // lines are padded, so that all windows are equally wide
  bool joins_lines;                 // a batch's lines are answered as one series
  int64_t lines, spans;             // in one batch
  int64_t parts, count;             // batches along a line, and in all

  // `side_by_side` is how many lines share their cache lines, and so are best read together.
  Batches(const WindowPlan& plan, int64_t side_by_side) {
    const int64_t step = plan.starts.step;
    const bool are_cut_extremes = plan.takes_extremes() && !plan.padding;
    // A few rows are compared where they lie in less time than it takes to turn lines into lanes.
    const bool are_few_rows = side_by_side == 1 && plan.interleaved == 1 && plan.width < 8 &&
                              3 * plan.width <= plan.length && plan.fewest() >= plan.width;
    lane_each = are_cut_extremes && plan.lines >= 8 && step == 1 &&
                plan.length <= plan.tuning.lane_line && !are_few_rows;
    runs_from_edges = are_cut_extremes && !lane_each && plan.most() > plan.tuning.padded_width;
    find_windows(plan);

    const int64_t each = std::max<int64_t>(1, stop - first), rows = (each - 1) * step + plan.width;
    const bool needs_width = plan.ranks_rows() || plan.keeps_totals() || plan.takes_extremes();
    suits_lanes = !needs_width && lanes_may_win(plan, each, rows);
    const int64_t wanted = rows_per_batch(plan, needs_width, suits_lanes);
    const bool are_short = 4 * (each - 1) * step < wanted;
    joins_lines = lane_each || (are_short && !runs_from_edges && (step == 1 || !needs_width));
    keeps_width = needs_width ? !runs_from_edges : suits_lanes && joins_lines && step == 1;
    spans = joins_lines ? each : (wanted + step - 1) / step;
    parts = std::max<int64_t>(1, (stop - first_inner + spans - 1) / spans);

    const int64_t taken = std::min(rows, spans * step + plan.width);
    const int64_t together = std::min(side_by_side, 2 * int64_t(plan.tuning.window_batch) / taken);
    lines = std::max<int64_t>({1, together, wanted / taken / side_by_side * side_by_side});
    // Fill the lanes with a line in each, unless so many would be far more than is wanted.
    if (lane_each || (joins_lines && 4 * lines > most_lanes)) lines += -lines & (most_lanes - 1);
    count = (plan.lines + lines - 1) / lines * parts;
  }

  // A part is a whole number of tiles. The first also takes the windows that the start cuts.
  int64_t first_of(int64_t part) const {
    return part ? std::min(stop, first_inner + part * spans) : first;
  }

 private:
  static constexpr int64_t most_lanes = 16;

  void find_windows(const WindowPlan& plan) {
    const int64_t fewest = plan.fewest();
    first = plan.padding ? 0 : plan.first_from(fewest - plan.width);
    stop = plan.padding ? plan.size : plan.first_from(plan.length - fewest + 1);
    if (fewest > plan.most()) stop = first;
    first_inner = first, stop_inner = stop;
    if (plan.padding) return;
    // A running extreme also takes the window that just touches the start.
    first_inner = std::clamp(plan.first_from(runs_from_edges ? 1 : 0), first, stop);
    stop_inner = std::clamp(plan.first_from(plan.length - plan.width + 1), first_inner, stop);
  }

  // The values can still turn out to suit another kernel better.
  bool lanes_may_win(const WindowPlan& plan, int64_t each, int64_t rows) const {
    if (plan.finds_positions()) return false;
    const Series series = plan.no_values();
    const int64_t many = std::min<int64_t>(plan.lines, 64), layers = plan.layers.size();
    const Workload work{LaneValues::lane_size(series, !series.is_real()), !series.is_real(),
                        rows * many, each * many, double(plan.width)};
    const int64_t cut = each - (stop_inner - first_inner);
    const bool answers_again = plan.are_few(cut, rows);
    Workload again = work;
    again.rows = again.spans = cut * many;
    double cost = answers_again ? cost_of_answering_again(again, 2 * layers, plan.tuning) : 0;
    for (const Layer& layer : plan.layers) {
      const Place place = layer.at(plan.width);
      const int ranks = 1 + (place.high > place.low);
      cost += answers_again ? cost_on_lanes(work, std::max(0, place.low), ranks, plan.tuning)
                            : cost_of_varying_ranks(work, layer.share, plan.tuning);
    }
    Workload listed = work;
    listed.rows = std::min(rows, plan.padding ? rows : plan.length) * many;
    listed.length = double(plan.most()) * (1 - 0.5 * cut / each);
    const double of_sorted =
        plan.starts.step == 1 && each < plan.tuning.cached_batch / 4
            ? cost_of_sorted_windows(listed, listed.rows / many, 2 * layers, plan.tuning)
            : never;
    return cost < std::min({cost_of_short_spans(listed, 2 * layers, plan.tuning),
                            cost_on_tiles(listed, 2 * layers, plan.tuning), of_sorted});
  }

  // So many windows' worth that the rows which two batches share cost little.
  static int64_t rows_per_batch(const WindowPlan& plan, bool needs_width, bool suits_lanes) {
    const Tuning& tuning = plan.tuning;
    const int64_t width = plan.most(), layers = plan.layers.size();
    if (needs_width) return std::max<int64_t>({1, tuning.cached_batch / 2, 4 * width});
    const int64_t wanted =
        std::min<int64_t>(tuning.window_batch / layers,
                          std::max<int64_t>(tuning.cached_batch, (suits_lanes ? 256 : 16) * width));
    const int64_t per_tile = tile_size(width, tuning) - width + 1;
    return std::max<int64_t>(1, wanted / per_tile) * per_tile;
  }
};

}  // namespace ordstat
