// Slides a window through a tile, and selects from it at every step.
//
// A cursor is the quickest way, as long as the answer moves little from span to span. Data that
// jumps between two far levels, or ranks that jump, make it move often; the rest of the run is then
// left to a rank set, whose cost does not depend on the data.
#pragma once

#include <array>

#include "base/spans.hpp"
#include "structures/cursor.hpp"
#include "structures/rank_set.hpp"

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

// Both kinds of finder hold the window's ranks. Their `find` gives the ranks of one k, or of two
// that are mostly neighbours, or false to give up. Positions count from the tile's start.
template <int N>
struct CursorFinder {
  Cursor cursor;
  int64_t patience;  // moves that are allowed, beyond two for each row

  CursorFinder(const Ranking& ranking, int64_t start, int64_t stop)
      : cursor(ranking, start, stop), patience(ranking.limit / 16 + 8) {}

  template <int Change>
  void update(int64_t rank) {
    cursor.update<Change>(rank);
  }

  void remove_if(bool leaves, int64_t rank) { update<-1>(rank | int64_t(!leaves) << 40); }

  bool find(const int64_t* k, const Ranking& ranking, int64_t start, int64_t stop, int32_t* ranks) {
    const auto is_patient = [&] { return --patience > -2 * stop; };
    while (!cursor.holds(k[0]) || !cursor.holds(k[N - 1])) [[unlikely]] {
      if (k[N - 1] < k[0]) return false;
      if (N == 2 && !cursor.is_past(k[0]) && !cursor.can_rise(k[0])) {
        Cursor scout = cursor;  // the two lie far apart
        while (!scout.holds(k[N - 1]))
          if (!is_patient() || !scout.rise(ranking, start, stop)) return false;
        ranks[0] = int32_t(cursor.rank(k[0])), ranks[N - 1] = int32_t(scout.rank(k[N - 1]));
        return true;
      }
      if (!is_patient() || !(cursor.is_past(k[0]) ? cursor.fall(ranking, start, stop)
                                                  : cursor.rise(ranking, start, stop)))
        return false;
    }
    unrolled<N>([&](int j) { ranks[j] = int32_t(cursor.rank(k[j])); });
    return true;
  }
};

template <int N>
struct CountingFinder {
  RankSet set;
  int64_t older[N] = {}, newer[N] = {};  // the last two words of each k, which are tried first

  CountingFinder(const Ranking& ranking, int64_t start, int64_t stop) {
    set.reset(ranking.limit);
    fill_window(start, stop, [&](int64_t end) {
      while (start < end) update<1>(ranking.ranks[start++]);
    });
  }

  template <int Change>
  void update(int64_t rank) {
    set.update<Change>(rank);
  }

  void remove_if(bool leaves, int64_t rank) {
    if (leaves) update<-1>(rank);
  }

  bool find(const int64_t* ks, const Ranking& ranking, int64_t, int64_t, int32_t* ranks) {
    for (int j = 0; j < N; ++j) {
      int64_t k = ks[j];
      const int64_t word = set.holds(older[j], k)   ? older[j]
                           : set.holds(newer[j], k) ? newer[j]
                                                    : set.word_of(k);
      if (word != newer[j]) older[j] = std::exchange(newer[j], word);
      if (!ranking.is_ranked(word)) return false;
      ranks[j] = int32_t(set.select_in(word, k));
    }
    return true;
  }
};

// How much the loop may take for granted.
enum class Pace {
  any,
  regular,  // each span is the one before it, moved on by one
  steady,   // and the ranks are constant, and within the spans
};

// Writes the answers at these ranks, which lie N apart. A negative one is lacking.
template <int N>
ORDSTAT_INLINE void write_found(const Ranking& ranking, const int32_t* ranks, int64_t first,
                                int64_t stop, const Selection selection) {
  selection.sized([&](auto sized) {
    for (int64_t i = first; i < stop; ++i, ranks += N)
      if (*ranks < 0) [[unlikely]] sized.lacking(i);
      else sized.found(i, ranking.position(*ranks));
  });
}

// Answers a few spans, and returns the first that it could not. [start, stop) is the window before.
template <Pace pace, int N, class Finder>
ORDSTAT_LOOP int64_t follow_piece(Finder& kept, const Ranking ranking, const Spans spans,
                                  int64_t first, int64_t last, int64_t start, int64_t stop,
                                  const std::array<IntSequence, N> wanted, int32_t* found) {
  Finder finder = std::move(kept);  // into registers
  const auto enter = [&](int64_t at) { finder.template update<1>(ranking.ranks[at]); };
  const auto leave = [&](int64_t at) { finder.template update<-1>(ranking.ranks[at]); };
  int64_t i = first;
  for (; i < last; ++i, found += N) {
    if (pace == Pace::any) {
      const int64_t new_start = spans.starts[i] - ranking.start;
      advance(start, stop, start, spans.stops[i] - ranking.start, enter, leave);
      // No branch can foresee how many values leave, so the first few leave without one.
      unrolled<2>([&](int) {
        finder.remove_if(start < new_start, ranking.ranks[start]);
        start += start < new_start;
      });
      advance(start, stop, new_start, stop, enter, leave);
    } else {
      enter(stop++);
    }
    int64_t k[N];
    unrolled<N>([&](int j) { k[j] = pace == Pace::steady ? wanted[0].first + j : wanted[j][i]; });
    const auto has = [&](int j) { return uint64_t(k[j]) < uint64_t(stop - start); };
    if (pace == Pace::steady || (has(0) && has(N - 1))) [[likely]] {
      if (!finder.find(k, ranking, start, stop, found)) break;
    } else {
      const bool has_first = has(0), has_last = has(N - 1);
      std::fill_n(k, N, int64_t(k[has_first ? 0 : N - 1]));
      if ((has_first || has_last) && !finder.find(k, ranking, start, stop, found)) break;
      if (!has_first) found[0] = -1;
      if (!has_last) found[N - 1] = -1;
    }
    if (pace != Pace::any) leave(start++);
  }
  kept = std::move(finder);
  return i;
}

template <Pace pace, int N, class Finder>
int64_t follow_with(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                    const Selection* selections) {
  constexpr int64_t piece = 512;
  const auto window_before = [&](int64_t i) {
    const int64_t held = pace == Pace::any ? std::max(first, i - 1) : i;
    return std::pair(spans.starts[held] - ranking.start,
                     spans.stops[held] - ranking.start - (pace != Pace::any));
  };
  Finder finder(ranking, window_before(first).first, window_before(first).second);
  std::array<IntSequence, N> wanted;
  for (int j = 0; j < N; ++j) wanted[j] = selections[j].ranks;
  Pacer pacer;
  for (int64_t i = first; i < last; i += piece) {
    int32_t found[N * piece];
    const int64_t end = std::min(last, i + piece);
    const auto [start, stop] = window_before(i);
    const int64_t done =
        follow_piece<pace, N>(finder, ranking, spans, i, end, start, stop, wanted, found);
    for (int j = 0; j < N; ++j) write_found<N>(ranking, found + j, i, done, selections[j]);
    if (done < end) return done;
    pacer.spend(piece);
  }
  return last;
}

template <int N>
int64_t follow_together(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                        const Selection* selections) {
  const uint64_t width = spans.is_regular() ? spans.fixed_width() : 0;
  bool steady = true;
  for (int j = 0; j < N; ++j)
    steady &= selections[j].ranks.steps_by(0) && uint64_t(selections[j].ranks.first) < width;

  using Quick = CursorFinder<N>;
  first = steady  ? follow_with<Pace::steady, N, Quick>(ranking, spans, first, last, selections)
          : width ? follow_with<Pace::regular, N, Quick>(ranking, spans, first, last, selections)
                  : follow_with<Pace::any, N, Quick>(ranking, spans, first, last, selections);
  if (first == last) return last;
  using Sure = CountingFinder<N>;
  return steady ? follow_with<Pace::steady, N, Sure>(ranking, spans, first, last, selections)
                : follow_with<Pace::any, N, Sure>(ranking, spans, first, last, selections);
}

// Answers the spans [first, last), up to the first whose answer has no true rank, and returns that.
inline int64_t follow(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                      const Selections& selections) {
  Pacer pacer;
  for (size_t j = 0; j < selections.size() && first < last; ++j) {
    pacer.spend(ranking.limit);
    const Selection* selection = &selections[j];
    if (is_pair(selections, j, first)) last = follow_together<2>(ranking, spans, first, last, selection), ++j;
    else last = follow_together<1>(ranking, spans, first, last, selection);
  }
  return last;
}

}  // namespace ordstat
