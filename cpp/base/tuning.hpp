// The sizes at which the kernels change their ways. _engines/tuning.py sets and explains them.
#pragma once

#include <cstdint>

namespace ordstat {

constexpr int32_t most_folded_rows = 1 << 15;  // whose halves fit the words of a sum's state

struct Tuning {
  int32_t window_batch, cached_batch;
  int32_t sort_piece, min_counted, min_tile, cached_tile, min_band_width, band_sigmas;
  int32_t tile_cost, lane_memory, shortlist_steps, percent_again, short_span, sorted_width;
  int32_t histogram_cells, extreme_width, lane_line, padded_width, compared_vectors;
  int32_t running_moves, copied_span, folded_rows, shared_values;
};

}  // namespace ordstat
