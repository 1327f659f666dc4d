// Slides a window through a tile, and selects from it at every step.
//
// A cursor is the quickest way, as long as the answer moves little from span to span. Data that
// jumps between two far levels, or ranks that jump, make it move often; a rank set, whose cost does
// not depend on the data, then takes a turn of a few windows' length.
#pragma once

#include <array>

#include "base/spans.hpp"
#include "sliding/cursor.hpp"
#include "sliding/rank_set.hpp"

namespace ordstat {

// Moves [start, stop) forward, calling enter(position) and leave(position) for what changes.
template <class Enter, class Leave>
ORDSTAT_INLINE void advance(int64_t& start, int64_t& stop, int64_t new_start, int64_t new_stop,
                            Enter enter, Leave leave) {
  while (stop < new_stop) enter(stop++);
  while (start < new_start) leave(start++);
}

// Calls extend(stop) with stops that rise to `last`, so that filling a long window can be stopped.
template <class Extend>
ORDSTAT_INLINE void fill_window(int64_t start, int64_t last, Extend extend) {
  interruptibly(last - start, [&](int64_t, int64_t end) { extend(start + end); });
}

// Does a cursor's job with a rank set.
template <int N>
class CountingFinder {
 public:
  int64_t start, stop;

  CountingFinder(const Ranking& ranking, int64_t first, int64_t end) : start(first), stop(first) {
    set_.reset(ranking.limit);
    fill_window(first, end, [&](int64_t until) {
      while (stop < until) update<1>(ranking.ranks[stop++]);
    });
  }

  template <int Change>
  void update(int32_t rank) {
    set_.update<Change>(rank);
  }

  bool find(const Ranking& ranking, const int64_t* ks, int32_t* found) {
    for (int j = 0; j < N; ++j) {
      int64_t k = ks[j];
      const int64_t word = set_.holds(older_[j], k)   ? older_[j]
                           : set_.holds(newer_[j], k) ? newer_[j]
                                                      : set_.word_of(k);
      if (word != newer_[j]) older_[j] = std::exchange(newer_[j], word);
      if (!ranking.is_ranked(word)) return false;
      found[j] = ranking.positions[set_.select_in(word, k)];
    }
    return true;
  }

 private:
  RankSet set_;
  int64_t older_[N] = {}, newer_[N] = {};  // the last two words of each rank, which are tried first
};

// Finds positions in the tile for some spans, N for each and -1 for a rank that one lacks. Returns
// the first span at which the finder gave up.
template <int N, class Finder>
ORDSTAT_LOOP int64_t find_each(Finder& finder, const Ranking ranking, const Spans spans,
                               int64_t first, int64_t last, const std::array<IntSequence, N> wanted,
                               int32_t* found) {
  for (int64_t i = first; i < last;) {
    advance(
        finder.start, finder.stop, spans.starts[i] - ranking.start, spans.stops[i] - ranking.start,
        [&](int64_t at) { finder.template update<1>(ranking.ranks[at]); },
        [&](int64_t at) { finder.template update<-1>(ranking.ranks[at]); });
    const int64_t low = wanted[0][i], high = wanted[N - 1][i];
    const auto has = [&](int64_t k) { return uint64_t(k) < uint64_t(finder.stop - finder.start); };
    const int64_t ks[2] = {has(low) ? low : high, has(high) ? high : low};
    int32_t* its = found + N * (i - first);
    if (has(ks[0]) && !finder.find(ranking, ks, its)) return i;
    if (!has(low)) its[0] = -1;
    if (!has(high)) its[N - 1] = -1;
    ++i;
    if constexpr (std::is_same_v<Finder, Cursor<N>>)
      if (has(low) && has(high)) i = finder.hurry(ranking, spans, i, last, wanted, its + N);
  }
  return last;
}

// Writes the answers at these positions in the tile, which lie N apart.
template <int N>
ORDSTAT_LOOP void write_found(const int32_t* found, int64_t tile_start, int64_t count,
                              const Selection selection) {
  const auto copy = [&]<int Size>() {
    const char* values = static_cast<const char*>(selection.values) + tile_start * Size;
    char* out = static_cast<char*>(selection.out);
    const auto one = [&](int64_t i) {
      std::memcpy(out + i * Size, values + int64_t(found[N * i]) * Size, Size);
    };
    int64_t i = 0;
    for (; i + 4 <= count; i += 4) unrolled<4>([&](int j) { one(i + j); });
    for (; i < count; ++i) one(i);
  };
  int32_t lacking = 0;
  for (int64_t i = 0; i < N * count - (N - 1); ++i) lacking |= found[i];
  if (lacking >= 0 && selection.item_size == 8) return copy.template operator()<8>();
  if (lacking >= 0 && selection.item_size == 4) return copy.template operator()<4>();
  for (int64_t i = 0; i < count; ++i)
    if (found[N * i] < 0) selection.lacking(i);
    else selection.found(i, tile_start + found[N * i]);
}

template <int N, class Finder>
int64_t follow_with(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                    const Selection* selections) {
  constexpr int64_t piece = 512;
  Finder finder(ranking, spans.starts[first] - ranking.start, spans.stops[first] - ranking.start);
  std::array<IntSequence, N> wanted;
  for (int j = 0; j < N; ++j) wanted[j] = selections[j].ranks;
  Pacer pacer;
  for (int64_t i = first; i < last; i += piece) {
    int32_t found[N * piece];
    const int64_t end = std::min(last, i + piece);
    const int64_t done = find_each<N>(finder, ranking, spans, i, end, wanted, found);
    for (int j = 0; j < N; ++j)
      write_found<N>(found + j, ranking.start, done - i, selections[j].from(i));
    if (done < end) return done;
    pacer.spend(piece);
  }
  return last;
}

template <int N>
int64_t follow_together(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                        const Selection* selections) {
  while ((first = follow_with<N, Cursor<N>>(ranking, spans, first, last, selections)) < last) {
    const int64_t turn =
        std::min(last, first + 64 + 4 * (spans.stops[first] - spans.starts[first]));
    first = follow_with<N, CountingFinder<N>>(ranking, spans, first, turn, selections);
    if (first < turn || first == last) break;
  }
  return first;
}

// Answers the spans [first, last), up to the first whose answer has no true rank, and returns that.
inline int64_t follow(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                      const Selections& selections) {
  Pacer pacer;
  for (size_t j = 0; j < selections.size() && first < last; ++j) {
    pacer.spend(ranking.limit);
    const Selection* selection = &selections[j];
    if (is_pair(selections, j, last - 1))
      last = follow_together<2>(ranking, spans, first, last, selection), ++j;
    else last = follow_together<1>(ranking, spans, first, last, selection);
  }
  return last;
}

}  // namespace ordstat
