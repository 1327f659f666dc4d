// Selects values or positions in spans that slide, one sorted tile after another.
#pragma once

#include "base/tries.hpp"
#include "sliding/band_tile.hpp"
#include "sliding/follow.hpp"
#include "sliding/sliding.hpp"

namespace ordstat {

// It keeps its working memory from one call to the next.
class TileSelector {
 public:
  explicit TileSelector(const Tuning& tuning)
      : tuning_(tuning),
        finder_(tuning.band_sigmas, tuning.sort_piece),
        band_tile_(tuning.sort_piece),
        tile_(tuning.sort_piece, tuning.min_counted) {}

  // Tries a band of each tile first, and sorts all of it only for the spans that this leaves.
  void select(const Series& series, const Spans& spans, const Selections& selections) {
    each_run(spans, tuning_, [&](int64_t first, int64_t last) {
      const Series values = under(series, spans, first, last);
      const bool is_due = band_tries_.is_due();
      if (const auto band =
              is_due ? guess_band(values, spans, first, last, selections) : std::nullopt)
        first = follow(band_tile_.sort(values, spans.starts[first], *band), spans, first, last,
                       selections);
      if (band_tries_.note(first == last)) return;
      if (is_due) band_tile_ = BandTile(tuning_.sort_piece);  // frees it for the whole tile
      tile_.sort(under(series, spans, first, last), spans.starts[first]);
      follow(tile_.ranking(), spans, first, last, selections);
    });
  }

 private:
  std::optional<Band> guess_band(const Series& values, const Spans& spans, int64_t first,
                                 int64_t last, const Selections& selections) {
    int64_t narrowest = values.size;
    double lowest = 1, highest = 0;
    for (const int64_t i : {first, (first + last) / 2, last - 1}) {
      const int64_t width = spans.stops[i] - spans.starts[i];
      if (width < std::max<int64_t>(1, tuning_.min_band_width)) return std::nullopt;
      narrowest = std::min(narrowest, width);
      for (const Selection& selection : selections) {
        const double share = std::clamp((double(selection.ranks[i]) + 0.5) / width, 0.0, 1.0);
        lowest = std::min(lowest, share);
        highest = std::max(highest, share);
      }
    }
    return finder_.find(values, narrowest, lowest, highest);
  }

  Tuning tuning_;
  BandFinder finder_;
  BandTile band_tile_;
  Tile tile_;
  Tries band_tries_;
};

}  // namespace ordstat
