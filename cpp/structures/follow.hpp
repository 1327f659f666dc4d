// Slides a window through a tile, and selects from it at every step.
//
// Cursors are the quickest way, as long as the answers move little from span to span. Data that
// jumps between two far levels, or ranks that jump, make a cursor cross many words a step; the
// rest of the run is then left to a rank set, whose cost does not depend on the data.
#pragma once

#include <array>
#include <vector>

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

// Both kinds of finder hold the window's ranks, and serve N selections. Their `find` gives the
// k-th rank, or false to give up.
template <int N>
struct CursorFinder {
  uint64_t* bits;
  int64_t patience;  // words that may be crossed, beyond two for each step
  Cursor cursors[N];

  template <int Change>
  void update(uint64_t rank) {
    bits[rank / 64] ^= uint64_t(1) << rank % 64;
    for (Cursor& cursor : cursors) Change > 0 ? cursor.added(rank) : cursor.removed(rank);
  }

  void remove_if(uint64_t leaves, uint64_t rank) {
    bits[(rank & (0 - leaves)) / 64] ^= leaves << rank % 64;
    for (Cursor& cursor : cursors) cursor.removed(rank | (leaves - 1));  // or else above all ranks
  }

  bool find(int which, int64_t k, const Ranking& ranking, int64_t steps, int64_t& rank) {
    Cursor& cursor = cursors[which];
    while (!cursor.rests_on(bits, k)) [[unlikely]] {
      if (!cursor.step(bits, k, ranking) || --patience < -2 * steps) return false;
    }
    rank = cursor.rank(bits, k);
    return true;
  }
};

template <int N>
struct CountingFinder {
  RankSet set;
  int64_t older[N], newer[N];  // the last two words of each selection, which are tried first

  template <int Change>
  void update(uint64_t rank) {
    set.update<Change>(rank);
  }

  void remove_if(bool leaves, uint64_t rank) {
    if (leaves) update<-1>(rank);
  }

  bool find(int which, int64_t k, const Ranking& ranking, int64_t, int64_t& rank) {
    const int64_t word = set.holds(older[which], k)   ? older[which]
                         : set.holds(newer[which], k) ? newer[which]
                                                      : set.word_of(k);
    if (word != newer[which]) older[which] = std::exchange(newer[which], word);
    if (!ranking.is_ranked(word)) return false;
    rank = set.select_in(word, k);
    return true;
  }
};

// How much the loop may take for granted.
enum class Pace {
  any,
  regular,  // each span is the one before it, moved on by one
  steady,   // and the ranks are constant, and within the spans
};

template <Pace pace, int N, class Finder>
ORDSTAT_LOOP int64_t follow_with(Finder finder, const Ranking ranking, const Spans spans,
                                 int64_t first, int64_t last,
                                 const std::array<Selection, N> selections) {
  const auto enter = [&](int64_t at) { finder.template update<1>(ranking.rank(at)); };
  const auto leave = [&](int64_t at) { finder.template update<-1>(ranking.rank(at)); };
  int64_t start = spans.starts[first], stop = start;
  fill_window(start, spans.stops[first] - (pace != Pace::any),
              [&](int64_t end) { advance(start, stop, start, end, enter, leave); });
  for (int64_t i = first; i < last;) {
    if (i > first) checkpoint();
    for (const int64_t end = std::min(last, i + work_between_checkpoints); i < end; ++i) {
      if (pace == Pace::any) {
        const int64_t new_start = spans.starts[i];
        advance(start, stop, start, spans.stops[i], enter, leave);
        // No branch can foresee how many values leave, so the first few leave without one.
        unrolled<3>([&](int) {
          finder.remove_if(start < new_start, ranking.rank(start));
          start += start < new_start;
        });
        advance(start, stop, new_start, stop, enter, leave);
      } else {
        enter(stop++);
      }
      const auto answer = [&](int j) {
        const int64_t k = pace == Pace::steady ? selections[j].ranks.first : selections[j].ranks[i];
        int64_t rank;
        if (pace != Pace::steady && uint64_t(k) >= uint64_t(stop - start)) selections[j].lacking(i);
        else if (finder.find(j, k, ranking, i - first, rank))
          selections[j].found(i, ranking.position(rank));
        else return false;
        return true;
      };
      if (!answer(0) || (N == 2 && !answer(N - 1))) return i;
      if (pace != Pace::any) leave(start++);
    }
  }
  return last;
}

template <int N>
int64_t follow_together(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                        const std::array<Selection, N>& selections) {
  const uint64_t width = spans.stops[first] - spans.starts[first];
  const bool regular = spans.is_regular() && width > 0;
  bool steady = regular;
  for (const Selection& selection : selections)
    steady &= selection.ranks.steps_by(0) && uint64_t(selection.ranks.first) < width;

  std::vector<uint64_t> bits(ranking.limit / 64 + 1);
  CursorFinder<N> cursors{bits.data(), int64_t(2 * N * bits.size()), {}};
  std::fill_n(cursors.cursors, N, Cursor(ranking.first));
  first = steady ? follow_with<Pace::steady, N>(cursors, ranking, spans, first, last, selections)
          : regular
              ? follow_with<Pace::regular, N>(cursors, ranking, spans, first, last, selections)
              : follow_with<Pace::any, N>(cursors, ranking, spans, first, last, selections);
  if (first == last) return last;

  CountingFinder<N> counting{};
  counting.set.reset(ranking.limit);
  return steady ? follow_with<Pace::steady, N>(std::move(counting), ranking, spans, first, last,
                                               selections)
                : follow_with<Pace::any, N>(std::move(counting), ranking, spans, first, last,
                                            selections);
}

// Answers the spans [first, last), up to the first whose answer has no true rank, and returns that.
// Selections go two at a time, which is as many as there are registers for.
inline int64_t follow(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                      const Selections& selections) {
  for (size_t j = 0; j < selections.size() && first < last; j += 2) {
    if (j) checkpoint();
    last = j + 1 < selections.size()
               ? follow_together<2>(ranking, spans, first, last, {selections[j], selections[j + 1]})
               : follow_together<1>(ranking, spans, first, last, {selections[j]});
  }
  return last;
}

}  // namespace ordstat
