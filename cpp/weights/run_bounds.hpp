// Where runs begin and end, as keys: how long they are, and which of them an interval overlaps.
#pragma once

#include "base/spans.hpp"
#include "loops/decimals.hpp"
#include "simd/vec.hpp"

namespace ordstat {

// The bits of a double along floats, and else of an unsigned integer. Between two short decimals,
// a length is as they are written.
ORDSTAT_INLINE uint64_t length_between(Key start, Key stop, bool are_real) {
  if (!are_real) return distance(start, stop);
  constexpr Decimals decimals(52);
  const double from = real_of(start), to = real_of(stop);
  const double scale = decimals.scale_for(std::max(std::abs(from), std::abs(to)));
  const double first = std::rint(from * scale), last = std::rint(to * scale);
  const bool are_short = first / scale == from && last / scale == to;
  return std::bit_cast<uint64_t>(are_short ? (last - first) / scale : to - from);
}

// Runs that are in order within each group, and do not overlap there.
struct RunBounds {
  const Key *starts, *stops;
  int64_t size;
  bool are_real;

  ORDSTAT_LOOP void find_lengths(int64_t begin, int64_t end, uint64_t* out) const {
    const RunBounds own = *this;
    for (int64_t i = begin; i < end; ++i)
      out[i] = length_between(own.starts[i], own.stops[i], own.are_real);
  }

  // Interval i is [lows[i], highs[i]). It overlaps the runs [firsts[i], ends[i]), and covers
  // heads[i] of the first of them and tails[i] of the last.
  struct Intervals {
    const Key *lows, *highs;
    Spans groups;  // the runs that each may overlap
    int64_t *firsts, *ends;
    uint64_t *heads, *tails;
  };

  // Searches for several intervals in step, so that their cache misses overlap.
  void find_overlaps(const Intervals& intervals) const {
    const auto find_all = [&](int64_t begin, int64_t end) {
      for (; begin < end; begin += together)
        find_some(intervals, begin, int(std::min<int64_t>(together, end - begin)));
    };
    interruptibly(intervals.groups.size, find_all, spans_between_checkpoints);
  }

 private:
  static constexpr int together = 64;

  ORDSTAT_LOOP void find_some(const Intervals& asked, int64_t first, int count) const {
    int64_t left[together], lower[together], upper[together], most = 0;
    const Key *lows = asked.lows + first, *highs = asked.highs + first;
    for (int i = 0; i < count; ++i) {
      const int64_t begin = asked.groups.starts[first + i];
      left[i] = lows[i] < highs[i] ? asked.groups.stops[first + i] - begin : 0;
      lower[i] = upper[i] = left[i] ? begin : 0, most = std::max(most, left[i]);
    }
    // Each comes to the last run that starts below its bound, or else stays at the group's first.
    for (; most > 1; most -= most / 2) {
      for (int i = 0; i < count; ++i) {
        const int64_t half = left[i] / 2;
        lower[i] += half & -int64_t(starts[lower[i] + half] < lows[i]);
        upper[i] += half & -int64_t(starts[upper[i] + half] < highs[i]);
        left[i] -= half;
        prefetch(starts + lower[i] + left[i] / 2), prefetch(starts + upper[i] + left[i] / 2);
      }
    }
    for (int i = 0; i < count; ++i) prefetch(stops + lower[i]), prefetch(stops + upper[i]);
    for (int i = 0; i < count; ++i) {
      const int64_t begin = left[i] ? lower[i] + (stops[lower[i]] <= lows[i]) : 0;
      const int64_t end = left[i] ? std::max(begin, upper[i] + (starts[upper[i]] < highs[i])) : 0;
      const auto covered = [&](int64_t run) {
        return length_between(std::max(starts[run], lows[i]), std::min(stops[run], highs[i]),
                              are_real);
      };
      asked.firsts[first + i] = begin, asked.ends[first + i] = end;
      asked.heads[first + i] = begin < end ? covered(begin) : 0;
      asked.tails[first + i] = begin < end ? covered(end - 1) : 0;
    }
  }
};

}  // namespace ordstat
