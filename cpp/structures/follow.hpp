// Slides a window through a tile with one cursor for each wanted rank.
//
// This is the quickest way to select, as long as the answers move little from span to span. Data
// that jumps between two far levels, or ranks that jump, make a cursor cross many words a step;
// the loop then gives up, and says how far it came.
#pragma once

#include <array>
#include <vector>

#include "structures/cursor.hpp"
#include "structures/tile_window.hpp"

namespace ordstat {

struct Follower {
  Selection selection;
  Cursor cursor;
};

// `Steady` promises regular spans and ranks that are constant and within them.
template <bool Steady, class Followers>
int64_t follow_with(Followers followers, const Tile& tile, uint64_t* bits, const Spans spans,
                    int64_t first, int64_t last) {
  const Tile::Lookup lookup = tile.lookup();
  const auto enter = [&](int64_t position) {
    const uint64_t rank = lookup.rank(position);
    bits[rank / 64] ^= uint64_t(1) << rank % 64;
    for (Follower& follower : followers) follower.cursor.added(rank);
  };
  const auto leave = [&](int64_t position) {
    const uint64_t rank = lookup.rank(position);
    bits[rank / 64] ^= uint64_t(1) << rank % 64;
    for (Follower& follower : followers) follower.cursor.removed(rank);
  };
  int64_t patience = (tile.size() / 32 + 2 * (last - first)) * int64_t(followers.size());
  int64_t start = tile.start(), stop = start;
  if (Steady) advance(start, stop, start, spans.stops[first] - 1, enter, leave);
  for (int64_t i = first; i < last; ++i) {
    if (Steady) enter(stop++);
    else advance(start, stop, spans.starts[i], spans.stops[i], enter, leave);
    for (Follower& follower : followers) {
      const int64_t k = Steady ? follower.selection.ranks.first : follower.selection.ranks[i];
      const bool exists = Steady || uint64_t(k) < uint64_t(stop - start);
      follower.selection.positions[i] =
          exists ? lookup.position(follower.cursor.seek(bits, k, patience)) : -1;
    }
    if (Steady) leave(start++);
    if (patience < 0) return i + 1;
    if (i % (1 << 20) == (1 << 20) - 1) checkpoint();
  }
  return last;
}

// Answers spans from `first` on, given cleared bits, and returns the first one left unanswered.
inline int64_t follow(const Tile& tile, uint64_t* bits, const Spans& spans, int64_t first,
                      int64_t last, const Selections& selections) {
  const uint64_t width = spans.stops[first] - spans.starts[first];
  bool steady = spans.is_regular();
  for (const Selection& selection : selections)
    steady &= selection.ranks.steps_by(0) && uint64_t(selection.ranks.first) < width;
  const auto run = [&](auto followers) {
    for (size_t j = 0; j < followers.size(); ++j) followers[j].selection = selections[j];
    return steady ? follow_with<true>(followers, tile, bits, spans, first, last)
                  : follow_with<false>(followers, tile, bits, spans, first, last);
  };
  // One or two cursors live in registers.
  if (selections.size() == 1) return run(std::array<Follower, 1>{});
  if (selections.size() == 2) return run(std::array<Follower, 2>{});
  return run(std::vector<Follower>(selections.size()));
}

}  // namespace ordstat
