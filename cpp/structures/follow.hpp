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

// Both kinds of finder hold the window's ranks. Their `find` gives the k-th, or false to give up.
template <class Cursors>
struct CursorFinder {
  Cursors cursors;  // one for each selection
  uint64_t* bits;
  int64_t patience;  // words that may be crossed, beyond two for each step

  size_t size() const { return cursors.size(); }

  template <int Change>
  void update(uint64_t rank) {
    bits[rank / 64] ^= uint64_t(1) << rank % 64;
    for (Cursor& cursor : cursors) Change > 0 ? cursor.added(rank) : cursor.removed(rank);
  }

  bool find(size_t which, int64_t k, const Ranking& ranking, int64_t steps, int64_t& rank) {
    Cursor& cursor = cursors[which];
    while (!cursor.rests_on(bits, k)) [[unlikely]] {
      if (!cursor.step(bits, k, ranking) || --patience < -2 * steps) return false;
    }
    rank = cursor.rank(bits, k);
    return true;
  }
};

struct CountingFinder {
  RankSet set;
  std::vector<std::array<int64_t, 2>> recent;  // each selection's last two words, oldest first

  size_t size() const { return recent.size(); }

  template <int Change>
  void update(uint64_t rank) {
    set.update<Change>(rank);
  }

  bool find(size_t which, int64_t k, const Ranking& ranking, int64_t, int64_t& rank) {
    auto& [older, newer] = recent[which];
    const int64_t word = set.holds(older, k) ? older : set.holds(newer, k) ? newer : set.word_of(k);
    if (word != newer) older = std::exchange(newer, word);
    if (!ranking.is_ranked(word)) return false;
    rank = set.select_in(word, k);
    return true;
  }
};

// `Steady` promises regular spans, and ranks that are constant and within them.
template <bool Steady, class Finder>
ORDSTAT_LOOP int64_t follow_with(Finder finder, const Ranking ranking, const Spans spans,
                                 int64_t first, int64_t last, const Selection* __restrict selections) {
  const auto enter = [&](int64_t at) { finder.template update<1>(ranking.rank(at)); };
  const auto leave = [&](int64_t at) { finder.template update<-1>(ranking.rank(at)); };
  int64_t start = spans.starts[first], stop = start;
  if (Steady) advance(start, stop, start, spans.stops[first] - 1, enter, leave);
  for (int64_t i = first; i < last;) {
    if (i > first) checkpoint();
    for (const int64_t end = std::min(last, i + (1 << 20)); i < end; ++i) {
      if (Steady) enter(stop++);
      else advance(start, stop, spans.starts[i], spans.stops[i], enter, leave);
      for (size_t j = 0; j < finder.size(); ++j) {
        const int64_t k = Steady ? selections[j].ranks.first : selections[j].ranks[i];
        const bool exists = Steady || uint64_t(k) < uint64_t(stop - start);
        int64_t rank = 0;
        if (exists && !finder.find(j, k, ranking, i - first, rank)) return i;
        selections[j].positions[i] = exists ? ranking.position(rank) : -1;
      }
      if (Steady) leave(start++);
    }
  }
  return last;
}

// Answers the spans [first, last), up to the first whose answer has no true rank, and returns that.
inline int64_t follow(const Ranking& ranking, const Spans& spans, int64_t first, int64_t last,
                      const Selections& selections) {
  const uint64_t width = spans.stops[first] - spans.starts[first];
  bool steady = spans.is_regular();
  for (const Selection& selection : selections)
    steady &= selection.ranks.steps_by(0) && uint64_t(selection.ranks.first) < width;
  const auto run = [&](auto finder) {
    first = steady ? follow_with<true>(std::move(finder), ranking, spans, first, last, selections.data())
                   : follow_with<false>(std::move(finder), ranking, spans, first, last, selections.data());
  };

  std::vector<uint64_t> bits(ranking.limit / 64 + 1);
  const auto with_cursors = [&]<class Cursors>(Cursors cursors) {
    std::fill(cursors.begin(), cursors.end(), Cursor(ranking.first));
    run(CursorFinder<Cursors>{cursors, bits.data(), int64_t(2 * bits.size() * cursors.size())});
  };
  if (selections.size() == 1) with_cursors(std::array<Cursor, 1>());  // these live in registers
  else if (selections.size() == 2) with_cursors(std::array<Cursor, 2>());
  else with_cursors(std::vector<Cursor>(selections.size()));

  if (first < last) {
    CountingFinder finder;
    finder.recent.resize(selections.size(), {ranking.first / 64, ranking.first / 64});
    finder.set.reset(ranking.limit);
    run(std::move(finder));
  }
  return first;
}

}  // namespace ordstat
