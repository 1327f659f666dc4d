// The minimum or maximum of every window of a fixed width, or its position, at any width.
//
// An entry stands for the best of the `cover` values from its own on. Combining a few entries
// covers that many times as much, and overlaps do no harm. Wide windows then use van Herk's method
// on rows of one cache line: a window is a suffix of one block of rows, and a prefix that ends with
// it. All of that works on whole vectors as they lie in memory.
#pragma once

#include "lanes/best.hpp"
#include "lanes/values.hpp"

namespace ordstat {

template <class L, bool IsMax, bool Positions, bool Last = IsMax>
class ExtremeFinder {
 public:
  static constexpr int64_t row = 64 / sizeof(L);

  // There have to be a row's worth of windows, and the spares need room for two rows more than
  // `size`. The answers' values go to `out`, if that is given.
  static Entries<L> find(L* values, int64_t size, int64_t width, const Entries<L> (&spares)[2],
                         L* out) {
    Pacer pacer;
    Entries<L> entries{values, nullptr};
    for (int64_t cover = 1, turn = 0; !turn || cover < width; ++turn) {
      const int64_t wider = cover == row ? width : std::min(width, row == 8 ? row : 4 * cover);
      const Entries<L> room = spares[turn % 2];
      const Entries<L> next{out && wider == width ? out : room.values, room.positions};
      if (!turn) combine<true>(entries, next, size - wider + 1, cover, wider, out);
      else if (wider <= 5 * cover) combine<false>(entries, next, size - wider + 1, cover, wider);
      else join_rows(entries, room, next, size - width + 1, width);
      entries = next, cover = wider;
      pacer.spend(size);
    }
    return entries;
  }

 private:
  using Index = LaneIndex<L>;
  static constexpr int lanes = Vec<L>::lanes;

  using Best = ordstat::Best<L, IsMax, Positions, Last>;

  // The first entries are the values themselves, whose positions are counted and not stored. That
  // pass waits for memory anyway, so it also fetches `out`, which the last pass will write.
  template <bool IsFirst>
  ORDSTAT_LOOP static void combine(const Entries<L> from, const Entries<L> to, int64_t count,
                                   int64_t cover, int64_t wider, const L* out = nullptr) {
    const int64_t last = wider - cover, terms = (wider + cover - 1) / cover;
    const auto step = [&]<int Held>(int64_t i) {
      const auto term = [&](int64_t j, int h) {
        const int64_t shift = lesser(last, (Last ? terms - 1 - j : j) * cover),
                      at = i + h * lanes + shift;
        return IsFirst ? Best{Vec<L>::load(from.values + at), broadcast(Index(shift))}
                       : Best::load(from, at);
      };
      for (int64_t at = i; IsFirst && out && at < i + Held * lanes; at += row) {
        prefetch(from.values + at, 2048);
        prefetch(out + at);
      }
      Best best[Held];
      unrolled<Held>([&](int h) {
        best[h] = term(0, h);
        if (IsFirst) best[h].value = Best::without_nan(best[h].value);
      });
      for (int64_t j = 1; j < terms; ++j)
        unrolled<Held>([&](int h) { best[h] = best[h].against(term(j, h)); });
      unrolled<Held>([&](int h) {
        if (IsFirst) best[h].position = best[h].position + counting_from(Index(i + h * lanes));
        best[h].store(to, i + h * lanes);
      });
    };
    int64_t i = 0;
    for (; i + 4 * lanes <= count; i += 4 * lanes) step.template operator()<4>(i);
    for (; i < count; i += lanes) step.template operator()<1>(lesser(i, count - lanes));
  }

  // From entries that cover one row to those that cover the window. `to` may be `suffixes`.
  ORDSTAT_LOOP static void join_rows(const Entries<L> from, const Entries<L> suffixes,
                                     const Entries<L> to, int64_t count, int64_t width) {
    constexpr int vectors = row / lanes;
    const int64_t block = width / row * row, whole = count / row * row;
    const bool is_apart = to.values != suffixes.values;
    Best best[vectors];
    const auto each = [&](int64_t first, auto step) {
      unrolled<vectors>([&](int v) { step(best[v], first + v * lanes); });
    };
    const auto start = [&](Best& held, int64_t i) { held = Best::load(from, i); };
    for (int64_t first = 0; first < count; first += block) {
      const int64_t shift = is_apart ? first : 0;  // so that the suffixes stay in cache
      each(first + block - row, start);
      for (int64_t at = first + block - row; at >= first; at -= row)
        each(at, [&](Best& suffix, int64_t i) {
          (suffix = Best::of(Best::load(from, i), suffix)).store(suffixes, i - shift);
        });
      each(first + width - row, start);
      for (int64_t at = first; at < lesser(count, first + block); at += row)
        each(at, [&](Best& prefix, int64_t i) {
          prefix = Best::of(prefix, Best::load(from, i + width - row));
          const Best answer = Best::of(Best::load(suffixes, i - shift), prefix);
          at < whole ? answer.store(to, i) : answer.store(suffixes, i - shift);
        });
      if (is_apart && first + block >= count)
        std::copy_n(suffixes.values + whole - shift, count - whole, to.values + whole);
    }
  }
};

class Extremes {
 public:
  // What is written for each span: what its selection asks for, or the value as a double, or as a
  // float or double how far before the span's last row the latest extreme lies.
  enum class AnswerKind { selected, real, float_age, double_age };

  // Whether values were missing, and an answer was as bad as can be, as that of no values is.
  bool met_worst = false;

  // Only AVX-512 has a minimum of int64 in one step.
  static bool gains_from_narrowing(const Series& series) {
    return Vec<int64_t>::lanes < 8 && series.type == Type::i64;
  }

  // The spans have a fixed width, and cover the series.
  void select(const Series& series, Flags flags, const Spans& spans, bool is_max,
              const Selection& selection, AnswerKind kind);

 private:
  static constexpr int64_t fewest_windows = 16;

  template <bool IsMax, class L>
  void find(L* values, const Series& series, bool has_missing, const Spans& spans,
            const Selection& selection, AnswerKind kind) {
    constexpr L worst = Best<L, IsMax, false>::worst;
    if (IsMax && has_missing && values_.is_copy())
      series.scan_values(0, series.size, [=]<class T>(int64_t i, T, bool absent) {
        if constexpr (LaneValues::can_hold<T, L>) values[i] = absent ? worst : values[i];
      });
    const int64_t width = spans.fixed_width(), step = spans.starts.step;
    const int64_t size = std::max(series.size, width - 1 + fewest_windows);
    const int64_t bytes = (size + 2 * fewest_windows + 15) / 16 * 16 * sizeof(L);
    const int64_t each = selection.item_size ? bytes : 2 * bytes;
    char* room = spares_.reserve(2 * each);
    Entries<L> spares[2];
    for (int which : {0, 1})
      spares[which] = {reinterpret_cast<L*>(room + which * each),
                       reinterpret_cast<LaneIndex<L>*>(room + which * each + bytes)};

    if (selection.item_size) {
      const bool is_direct =
          values_.is_same() && size == series.size && step == 1 && kind == AnswerKind::selected;
      L* out = is_direct ? static_cast<L*>(selection.out) : nullptr;
      const L* found =
          ExtremeFinder<L, IsMax, false>::find(values, size, width, spares, out).values;
      met_worst = has_missing && holds(found, size - width + 1, worst);
      if (kind == AnswerKind::real)
        values_.write_reals(found, step, spans.size, static_cast<double*>(selection.out));
      else if (!is_direct) values_.write(found, step, spans.size, selection.out);
      return;
    }
    const bool is_last = IsMax || kind != AnswerKind::selected;
    const Entries<L> found =
        is_last ? ExtremeFinder<L, IsMax, true, true>::find(values, size, width, spares, nullptr)
                : ExtremeFinder<L, IsMax, true>::find(values, size, width, spares, nullptr);
    met_worst = has_missing && holds(found.values, size - width + 1, worst);
    if (met_worst) pass_over_missing(series, is_last, series.size - width + 1, found.positions);
    if (kind == AnswerKind::selected)
      widen(found.positions, step, spans.size, static_cast<int64_t*>(selection.out));
    else if (kind == AnswerKind::float_age)
      to_ages(found.positions, width, spans.size, static_cast<float*>(selection.out));
    else to_ages(found.positions, width, spans.size, static_cast<double*>(selection.out));
  }

  template <class L>
  ORDSTAT_LOOP static bool holds(const L* values, int64_t count, L wanted) {
    LaneIndex<L> found = 0;
    for (int64_t i = 0; i < count; ++i) found |= -LaneIndex<L>(values[i] == wanted);
    return found;
  }

  template <class Index>
  ORDSTAT_LOOP static void widen(const Index* __restrict positions, int64_t step, int64_t count,
                                 int64_t* __restrict out) {
    with_step(step, [&](auto by) {
      for (int64_t i = 0; i < count; ++i) out[i] = positions[i * by];
    });
  }

  template <class Index, class Real>
  ORDSTAT_LOOP static void to_ages(const Index* __restrict positions, int64_t width, int64_t count,
                                   Real* __restrict out) {
    uint32_t last = uint32_t(width - 1);
    for (int64_t i = 0; i < count; ++i, ++last)
      out[i] = Real(int32_t(last - uint32_t(positions[i])));
  }

  // A missing value wins if the others are as bad as can be. The answer is then the next in line.
  template <class Index>
  ORDSTAT_LOOP static void pass_over_missing(const Series series, bool is_last, int64_t count,
                                             Index* positions) {
    series.typed([&](auto* values) {
      const auto is_absent = [&](int64_t at) {
        return uint64_t(at) < uint64_t(series.size) &&
               (is_missing(values[at]) || (series.mask && series.mask[at]));
      };
      int64_t at = is_last ? series.size : 0;
      for (int64_t i = 0; i < count; ++i) {
        Index& position = positions[is_last ? count - 1 - i : i];
        if (!is_absent(position)) [[likely]]
          continue;
        at = is_last ? lesser<int64_t>(at, position) : greater<int64_t>(at, position);
        while (is_absent(at)) at += is_last ? -1 : 1;
        position = Index(at);
      }
    });
  }

  LaneValues values_;
  Buffer<char> spares_;
};

}  // namespace ordstat
