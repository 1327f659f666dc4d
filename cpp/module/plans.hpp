// Python's description of a statistic and of its output, for the kernels that take both whole.
#pragma once

#include <optional>

#include "module/arguments.hpp"
#include "windows/target.hpp"

namespace ordstat {

constexpr int64_t furthest = int64_t(1) << 50;  // small multiples of such numbers cannot overflow

inline bool is_positive(int64_t n, int64_t times = 1) { return 0 < n && n <= furthest / times; }

// Reads the fields of Python's `Tuning` by name.
inline Tuning read_tuning(nb::handle given) {
  const auto field = [&](const char* name) {
    return std::max(0, nb::cast<int32_t>(given.attr(name)));
  };
  return {.window_batch = field("window_batch"),
          .cached_batch = field("cached_batch"),
          .sort_piece = field("sort_piece"),
          .min_counted = field("min_counted"),
          .min_tile = field("min_tile"),
          .cached_tile = field("cached_tile"),
          .min_band_width = field("min_band_width"),
          .band_sigmas = field("band_sigmas"),
          .tile_cost = field("tile_cost"),
          .lane_memory = field("lane_memory"),
          .shortlist_steps = field("shortlist_steps"),
          .percent_again = field("percent_again"),
          .short_span = field("short_span"),
          .sorted_width = field("sorted_width"),
          .histogram_cells = field("histogram_cells"),
          .extreme_width = field("extreme_width"),
          .lane_line = field("lane_line"),
          .padded_width = field("padded_width"),
          .compared_vectors = field("compared_vectors"),
          .running_moves = field("running_moves"),
          .copied_span = field("copied_span"),
          .folded_rows = std::clamp(field("folded_rows"), 1, most_folded_rows),
          .shared_values = std::max(1, field("shared_values"))};
}

// Nearly every call brings the same tuple, and reading it takes as long as a short call's work.
inline Tuning tuning_of(nb::handle given) {
  static nb::handle last;  // holds a reference, and is guarded by the GIL
  static Tuning known;
  if (given.is(last)) return known;
  const Tuning read = known = read_tuning(given);
  std::exchange(last, given.inc_ref()).dec_ref();
  return read;
}

inline Gives gives_of(std::string_view name) {
  constexpr std::string_view names[] = {"values",        "interpolated", "averaged", "positions",
                                        "ages",          "counts",       "means",    "ranks",
                                        "percent ranks", "signed ranks"};
  const auto found = std::ranges::find(names, name);
  require(found != std::end(names), "the kernel gives no such answers");
  return Gives(found - names);
}

inline void read_places(const nb::tuple& given, int64_t most, Gives gives, Layer& layer) {
  require(given.size() == 3, "places are low ranks, high ranks and fractions");
  Arrays arrays;
  const int64_t size = std::max<int64_t>(0, most - layer.fewest + 1);
  const int64_t *low = arrays.input<int64_t>(given[0], size),
                *high = arrays.input<int64_t>(given[1], size);
  const double* fraction = arrays.input<double>(given[2], size);
  layer.places.resize(1 + size);
  for (int64_t i = 0; i < size; ++i) {
    const Place place = layer.places[1 + i] = {int32_t(low[i]), int32_t(high[i]), fraction[i]};
    require(0 <= place.low && place.low <= place.high && place.high < layer.fewest + i,
            "a rank is beyond the window");
    layer.has_fractions |= place.fraction != 0;
  }
  require(!layer.has_fractions || interpolates(gives),
          "only interpolated answers lie between two ranks");
}

// For spans of at most so many values.
inline Layer read_layer(const nb::tuple& given, int64_t most, Gives gives) {
  require(given.size() == 3, "a layer has its fewest values, a share, and places or a limit");
  Layer layer{nb::cast<int64_t>(given[0]), nb::cast<double>(given[1]), {}};
  require(
      0 < layer.fewest && layer.fewest <= 2 * max_length && 0 <= layer.share && layer.share <= 1,
      "a layer needs a value, and a share from 0 to 1");
  if (gives == Gives::counts) {
    const Series& limit = nb::cast<const HeldSeries&>(given[2]).series;
    require(limit.size == 1, "give one limit");
    layer.limit = limit.key(0);
  } else if (!nb::handle(given[2]).is_none()) {
    read_places(nb::tuple(given[2]), most, gives, layer);
  }
  return layer;
}

inline void read_layers(nb::list layers, WindowPlan& plan) {
  for (nb::handle layer : nb::tuple(layers))
    plan.layers.push_back(read_layer(nb::tuple(layer), plan.most(), plan.gives));
  require(is_positive(plan.layers.size(), plan.lines * plan.size), "too few or too many layers");
}

// The answers of all the layers and lines, and their gaps if those need an array.
struct HeldTarget {
  HeldTarget(const WindowPlan& plan, nb::handle out, nb::handle gaps)
      : answers(out, plan.answer_size(), true) {
    const int64_t cells = plan.lines * plan.size, size = plan.layers.size() * cells;
    target = {static_cast<char*>(answers.data()), nullptr, plan.answer_size(), cells, plan.size};
    if (!gaps.is_none()) target.gaps = static_cast<uint8_t*>(marks.emplace(gaps, 1, true).data());
    require(answers.size() == size && (!marks || marks->size() == size),
            "an output has the wrong size");
  }

  Table answers;
  std::optional<Table> marks;
  Target target;
};

}  // namespace ordstat
