// The minimum or maximum of every window of a fixed width, or its position, at any width.
//
// An entry stands for the best of the `cover` values from its own on. Combining four entries covers
// up to four times as many, and overlaps do no harm. Wide windows then use van Herk's method on
// rows of 16 entries: a window is a suffix of one block of rows and a prefix that ends with it. All
// of that works on whole vectors as they lie in memory.
//
// Ties go to the first minimum and to the last maximum, as the order by position has it. That also
// gives each zero its own sign. NaN never wins.
#pragma once

#include "lanes/values.hpp"

namespace ordstat {

class Extremes {
 public:
  // The spans have a fixed width, and cover the series.
  void select(const Series& series, Flags flags, const Spans& spans, bool is_max,
              const Selection& selection) {
    const int64_t width = spans.fixed_width(), step = spans.starts.step;
    const int64_t windows = std::max(row, series.size - width + 1);
    values_.read(series, flags, {.copy = series.size - width < row, .ignores_nan = true});
    values_.typed([&]<class L>(L* values) {
      if (is_max && flags.has_missing && values_.is_copy())
        series.scan_values(0, series.size, [=](int64_t i, auto, bool absent) {
          values[i] = absent ? bottom<L> : values[i];
        });
      const int64_t size = windows + width - 1;
      Entries<L> entries{values, nullptr};
      if (selection.item_size) {
        L* out = values_.is_same() && spans.size == windows && step == 1 ? static_cast<L*>(selection.out) : nullptr;
        entries = is_max ? find<true, false>(entries, size, width, out)
                         : find<false, false>(entries, size, width, out);
        if (!out) values_.write(entries.values, step, spans.size, selection.out);
        return;
      }
      entries.positions = first_positions<L>(series, flags.has_missing && has_worst(series, values, is_max), is_max, size);
      entries = is_max ? find<true, true>(entries, size, width)
                       : find<false, true>(entries, size, width);
      widen(entries.positions, step, spans.size, static_cast<int64_t*>(selection.out));
    });
  }

 private:
  static constexpr int64_t row = 16;

  template <class L>
  struct Entries {
    L* values;
    LaneIndex<L>* positions;
  };

  // A vector of entries.
  template <class L, bool IsMax, bool Positions>
  struct Best {
    Vec<L> value;
    Vec<LaneIndex<L>> position;

    static Best load(Entries<L> from, int64_t i) {
      return {Vec<L>::load(from.values + i),
              Positions ? Vec<LaneIndex<L>>::load(from.positions + i) : Vec<LaneIndex<L>>{}};
    }

    void store(Entries<L> to, int64_t i) const {
      value.store(to.values + i);
      if constexpr (Positions) position.store(to.positions + i);
    }

    // This one wins a tie, and wins against NaN.
    Best against(Best other) const {
      if constexpr (IsMax)
        return {max(other.value, value), if_less(value, other.value, other.position, position)};
      else return {min(other.value, value), if_less(other.value, value, other.position, position)};
    }

    static Best of(Best earlier, Best later) {
      return IsMax ? later.against(earlier) : earlier.against(later);
    }
  };

  template <class L>
  Entries<L> spare(int which, int64_t size, bool positions) {
    const int64_t bytes = (size + 2 * row) * sizeof(L);
    return {reinterpret_cast<L*>(spare_[which].reserve(bytes)),
            reinterpret_cast<LaneIndex<L>*>(positions_[which].reserve(positions ? bytes : 0))};
  }

  // Whether a value that is present is as bad as the missing ones are made.
  template <class L>
  ORDSTAT_LOOP static bool has_worst(const Series series, const L* values, bool is_max) {
    const L worst = is_max ? bottom<L> : top<L>;
    LaneIndex<L> found = 0;
    series.scan_values(0, series.size, [&](int64_t i, auto, bool absent) { found |= !absent & (values[i] == worst); });
    return found;
  }

  // If a missing value can tie with others, it names the next in line of those that are present.
  template <class L>
  ORDSTAT_LOOP LaneIndex<L>* first_positions(const Series series, bool can_tie, bool is_max,
                                             int64_t size) {
    using Index = LaneIndex<L>;
    Index* positions = spare<L>(1, size, true).positions;
    for (Index i = 0; i < Index(size); ++i) positions[i] = i;
    if (!can_tie) return positions;
    const Index none = is_max ? 0 : Index(series.size - 1);
    series.scan_values(0, series.size, [=](int64_t i, auto, bool absent) {
      positions[i] = absent ? none : Index(i);
    });
    Index last = none;
    if (is_max)
      for (int64_t i = 0; i < series.size; ++i) positions[i] = last = std::max(last, positions[i]);
    else
      for (int64_t i = series.size; i--;) positions[i] = last = std::min(last, positions[i]);
    return positions;
  }

  // The last step writes its values to `out`, if that is given.
  template <bool IsMax, bool Positions, class L>
  Entries<L> find(Entries<L> entries, int64_t size, int64_t width, L* out = nullptr) {
    using B = Best<L, IsMax, Positions>;
    Pacer pacer;
    int which = 0;
    for (int64_t cover = 1; !which || cover < width; ++which) {
      const int64_t wider = cover == row && width > 4 * row ? width : std::min(width, 4 * cover);
      const Entries<L> room = spare<L>(which % 2, size, Positions);
      const Entries<L> next{out && wider == width ? out : room.values, room.positions};
      if (wider > 4 * cover) join_rows<B>(entries, room, next, size - width + 1, width);
      else combine<B, IsMax>(entries, next, size - wider + 1, cover, wider);
      entries = next, cover = wider;
      pacer.spend(size);
    }
    return entries;
  }

  template <class B, bool IsMax, class L>
  ORDSTAT_LOOP static void combine(const Entries<L> from, const Entries<L> to, int64_t count,
                                   int64_t cover, int64_t wider) {
    int64_t shifts[4];
    unrolled<4>([&](int j) { shifts[IsMax ? 3 - j : j] = std::min(j * cover, wider - cover); });
    const Vec<L> worst = broadcast(IsMax ? bottom<L> : top<L>);
    const auto step = [&](int64_t i) {
      B best = B::load(from, i + shifts[0]);
      best.value = IsMax ? max(best.value, worst) : min(best.value, worst);
      unrolled<3>([&](int j) { best = best.against(B::load(from, i + shifts[j + 1])); });
      best.store(to, i);
    };
    for (int64_t i = 0; i < count - Vec<L>::lanes; i += Vec<L>::lanes) step(i);
    step(count - Vec<L>::lanes);
  }

  // From entries that cover one row to those that cover the window. `to` may be `suffixes`.
  template <class B, class L>
  ORDSTAT_LOOP static void join_rows(const Entries<L> from, const Entries<L> suffixes,
                                     const Entries<L> to, int64_t count, int64_t width) {
    constexpr int lanes = Vec<L>::lanes, vectors = row / lanes;
    const int64_t block = width / row * row, whole = count / row * row;
    B best[vectors];
    const auto each = [](int64_t first, auto step) {
      unrolled<vectors>([&](int v) { step(v, first + v * lanes); });
    };
    for (int64_t first = 0; first < count; first += block) {
      const int64_t shift = to.values == suffixes.values ? 0 : first;  // to stay in cache
      each(first + block - row, [&](int v, int64_t i) { best[v] = B::load(from, i); });
      for (int64_t at = first + block - row; at >= first; at -= row)
        each(at, [&](int v, int64_t i) {
          (best[v] = B::of(B::load(from, i), best[v])).store(suffixes, i - shift);
        });
      each(first + width - row, [&](int v, int64_t i) { best[v] = B::load(from, i); });
      for (int64_t at = first; at < std::min(count, first + block); at += row) {
        each(at, [&](int v, int64_t i) {
          best[v] = B::of(best[v], B::load(from, i + width - row));
          const B answer = B::of(B::load(suffixes, i - shift), best[v]);
          at < whole ? answer.store(to, i) : answer.store(suffixes, i - shift);
        });
        if (at == whole && to.values != suffixes.values)
          std::copy_n(suffixes.values + at - shift, count - at, to.values + at);
      }
    }
  }

  template <class Index>
  ORDSTAT_LOOP static void widen(const Index* __restrict positions, int64_t step, int64_t count,
                                 int64_t* __restrict out) {
    with_step(step, [&](auto by) {
      for (int64_t i = 0; i < count; ++i) out[i] = positions[i * by];
    });
  }

  LaneValues values_;
  Buffer<char> spare_[2], positions_[2];
};

}  // namespace ordstat
