#include "sliding/running.hpp"

#include "loops/scan.hpp"
#include "questions/fixed_point.hpp"
#include "weights/means.hpp"

namespace ordstat {
namespace {

// For each row, the sums over the rows before it. They wrap around, and their differences do not.
struct Totals {
  uint64_t *upper, *lower, *count;
  int bits;         // a value is (upper - offset) * 2 ** bits + lower
  uint64_t offset;  // for each that is present
  double unit;

  struct Sum {
    int64_t upper, lower, count;
  };

  ORDSTAT_INLINE Sum of(int64_t start, int64_t stop) const {
    const uint64_t values = count[stop] - count[start];
    return {int64_t(upper[stop] - upper[start] - (offset ? values << (bits - 1) : 0)),
            int64_t(lower[stop] - lower[start]), int64_t(values)};
  }

  ORDSTAT_INLINE uint64_t mean(Sum sum) const {
    const int64_t high = int64_t(uint64_t(sum.upper) + uint64_t(sum.lower >> bits)) >> (51 - bits);
    const uint64_t low = ((uint64_t(sum.upper) << bits) + uint64_t(sum.lower)) << 13 >> 13;
    return std::bit_cast<uint64_t>(quick_quotient(high, low, greater(exactly(sum.count), 1.0)) *
                                   unit);
  }

  ORDSTAT_LOOP void accumulate(int64_t rows) const {
    uint64_t* __restrict uppers = upper, * __restrict lowers = lower, * __restrict counts = count;
    uint64_t a = uppers[0] = 0, b = lowers[0] = 0, c = counts[0] = 0;
    for (int64_t i = 1; i <= rows; ++i)
      uppers[i] = a += uppers[i], lowers[i] = b += lowers[i], counts[i] = c += counts[i];
  }
};

ORDSTAT_LOOP void read_reals(const Series series, double* __restrict out) {
  series.scan_values(0, series.size, [=]<class T>(int64_t i, T value, bool absent) {
    if constexpr (std::is_floating_point_v<T>) out[i] = absent ? gap_mark<T>() : value;
  });
}

// Returns whether all fit the unit exactly.
ORDSTAT_LOOP bool split_reals(const double* __restrict values, int64_t size, const FixedPoint unit,
                              uint64_t* __restrict upper, uint64_t* __restrict lower,
                              uint64_t* __restrict count) {
  uint64_t misfits = 0;
  for (int64_t i = 0; i < size; ++i) {
    const FixedPoint::Halves halves = unit.split(values[i]);
    upper[i] = halves.upper, lower[i] = halves.lower, count[i] = values[i] == values[i];
    misfits |= halves.upper | halves.is_inexact;
  }
  return !(misfits >> unit.bits);
}

ORDSTAT_LOOP void split_integers(const Series series, uint64_t* __restrict upper,
                                 uint64_t* __restrict lower, uint64_t* __restrict count) {
  series.scan_values(0, series.size, [=]<class T>(int64_t i, T value, bool absent) {
    if constexpr (!std::is_floating_point_v<T>) {
      using Wide = std::conditional_t<std::is_unsigned_v<T>, uint64_t, int64_t>;
      const Wide wide = absent ? 0 : Wide(value);
      upper[i] = wide >> 32, lower[i] = uint32_t(wide), count[i] = !absent;
    }
  });
}

// By the counts, or else by 1.
template <bool ByCount>
ORDSTAT_LOOP void divide(const Totals totals, const Spans spans, int64_t start,
                         uint64_t* __restrict out) {
  constexpr int64_t piece = 256;
  int64_t upper[piece], lower[piece], count[piece];
  for (int64_t first = 0; first < spans.size; first += piece) {
    const Spans some = spans.part(first, lesser(spans.size, first + piece));
    some.each([&](int64_t i, int64_t begin, int64_t end) {
      const Totals::Sum sum = totals.of(begin - start, end - start);
      upper[i] = sum.upper, lower[i] = sum.lower, count[i] = sum.count;
    });
    for (int64_t i = 0; i < some.size; ++i)
      out[first + i] = totals.mean({upper[i], lower[i], ByCount ? count[i] : 1});
  }
}

// Sums of integers. Returns false if one may not fit, or may be the ticks of NaT.
ORDSTAT_LOOP bool join_halves(const Totals totals, const Spans spans, int64_t start,
                              bool is_unsigned, uint64_t* __restrict out) {
  const int64_t lowest = is_unsigned ? 0 : bottom<int32_t> + 1;
  const int64_t highest = is_unsigned ? top<uint32_t> : top<int32_t>;
  int64_t misfits = 0;
  spans.each([&](int64_t i, int64_t begin, int64_t end) {
    const Totals::Sum sum = totals.of(begin - start, end - start);
    const int64_t upper = sum.upper + (sum.lower >> 32);
    out[i] = (uint64_t(sum.upper) << 32) + uint64_t(sum.lower);
    misfits |= (upper - lowest) | (highest - upper);
  });
  return misfits >= 0;
}

// Long division in two steps, which ends toward zero.
ORDSTAT_LOOP void divide_ticks(const Totals totals, const Spans spans, int64_t start,
                               uint64_t* out) {
  for (int64_t i = 0; i < spans.size; ++i) {
    const Totals::Sum sum = totals.of(spans.starts[i] - start, spans.stops[i] - start);
    const int64_t count = greater<int64_t>(1, sum.count);
    const int64_t upper = sum.upper / count - (sum.upper % count < 0);
    const int64_t rest = ((sum.upper - upper * count) << 32) + sum.lower;
    const uint64_t floor = (uint64_t(upper) << 32) + rest / count;
    out[i] = floor + (int64_t(floor) < 0 && rest % count);
  }
}

// Each inexact value leaves a sum in doubt by less than a unit, which seldom changes its mean.
// The spans in which it may, and those with a value that does not fit, take the slow way.
void settle_doubts(const Series& values, const FixedPoint unit, const Totals totals,
                   const Spans& spans, int64_t start, uint64_t* out) {
  std::vector<uint64_t> doubts{0};
  for (int64_t i = 0; i < values.size; ++i) {
    const FixedPoint::Halves halves = unit.split(static_cast<const double*>(values.data)[i]);
    doubts.push_back(doubts[i] + (halves.upper >> unit.bits ? 1ull << 32 : halves.is_inexact & 1));
  }
  std::vector<int64_t> numbers, starts, stops;
  for (int64_t i = 0; i < spans.size; ++i) {
    const int64_t begin = spans.starts[i] - start, end = spans.stops[i] - start;
    const int64_t doubt = doubts[end] - doubts[begin];
    const auto [upper, lower, count] = totals.of(begin, end);
    if (doubt >> 32 || (doubt && totals.mean({upper, lower - doubt, count}) !=
                                     totals.mean({upper, lower + doubt, count})))
      numbers.push_back(i), starts.push_back(begin), stops.push_back(end);
  }
  std::vector<uint64_t> means(numbers.size());
  Means(values, {}, false).find({{starts.data()}, {stops.data()}, std::ssize(means)}, means.data());
  for (size_t j = 0; j < means.size(); ++j) out[numbers[j]] = means[j];
}

// The least key of some rows, and its row.
template <bool TakesLast>
struct Least {
  Key key;
  int64_t row;

  ORDSTAT_INLINE static Least of(Least earlier, Least later) {
    const int64_t wins = -int64_t(TakesLast ? later.key <= earlier.key : later.key < earlier.key);
    return {lesser(earlier.key, later.key), earlier.row ^ ((earlier.row ^ later.row) & wins)};
  }
};

// Overwrites the keys. An empty span gets the row -1.
template <bool TakesLast>
ORDSTAT_LOOP void find_least(Key* __restrict keys, int64_t* __restrict rows, const Spans spans,
                             int64_t start, int64_t* __restrict out) {
  using Best = Least<TakesLast>;
  Best later{};
  int64_t pivot = 0, reached = 0;
  for (int64_t i = 0; i < spans.size; ++i) {
    const int64_t begin = spans.starts[i] - start, end = spans.stops[i] - start;
    if (begin >= pivot) [[unlikely]] {
      out[i] = -1;
      if (begin == end) continue;
      pivot = reached = end;
      Best best = later = {keys[end - 1], end - 1};
      for (int64_t at = end - 1; at >= begin; --at)
        best = Best::of({keys[at], at}, best), keys[at] = best.key, rows[at] = best.row;
    }
    for (; reached < end; ++reached) later = Best::of(later, {keys[reached], reached});
    out[i] = Best::of({keys[begin], rows[begin]}, later).row;
  }
}

// A missing value has the highest key, and so can win a tie. The answer is then the next in line.
void pass_over_missing(const Series& series, const Spans& spans, int64_t start, bool takes_last,
                       int64_t* rows) {
  for (int64_t n = 0, at = takes_last ? series.size : 0; n < spans.size; ++n) {
    const int64_t i = takes_last ? spans.size - 1 - n : n;
    const int64_t begin = spans.starts[i] - start, end = spans.stops[i] - start;
    if (rows[i] < 0 || !series.missing(rows[i])) continue;
    at = takes_last ? lesser(at, rows[i]) : greater(at, rows[i]);
    while (begin <= at && at < end && series.missing(at)) at += takes_last ? -1 : 1;
    rows[i] = begin <= at && at < end ? at : -1;
  }
}

}  // namespace

ORDSTAT_LOOP void Running::count_at_most(const Series& series, int64_t start, const Spans& spans,
                                         Key limit, int64_t* __restrict out) {
  const uint32_t* __restrict before = ordstat::count_at_most(series, limit, counts_);
  spans.each([=](int64_t i, int64_t begin, int64_t end) {
    out[i] = uint32_t(before[end - start] - before[begin - start]);
  });
}

struct Running::Added {
  Totals totals;
  FixedPoint unit;
  const double* inexact;  // floats, if some of them do not fit the unit exactly
};

std::optional<Running::Added> Running::add_up(const Series& series, const Spans& spans) {
  const int64_t rows = series.size, room = rows + 9;
  const int count_bits = std::bit_width(uint64_t(spans.fixed_width() ? spans.fixed_width() : rows));
  if (count_bits > max_quick_count_bits) return std::nullopt;
  uint64_t* words = words_.reserve(3 * room);
  Totals totals{words, words + room, words + 2 * room, 32, 0, 1};
  if (!series.is_real()) {
    split_integers(series, totals.upper + 1, totals.lower + 1, totals.count + 1);
    totals.accumulate(rows);
    return Added{totals, FixedPoint(1), nullptr};
  }
  const bool is_plain = series.type == Type::f64 && !series.mask;
  if (!is_plain) read_reals(series, reals_.reserve(rows));
  const double* values = is_plain ? static_cast<const double*>(series.data) : reals_.data();
  const int bits =
      std::min({FixedPoint::most_bits, 62 - count_bits, (max_quick_total_bits - count_bits) / 2});
  const FixedPoint unit(largest_finite(values, rows), bits);
  totals.bits = bits, totals.offset = unit.offset(), totals.unit = power_of_two(unit.exponent);
  const bool are_exact =
      split_reals(values, rows, unit, totals.upper + 1, totals.lower + 1, totals.count + 1);
  totals.accumulate(rows);
  return Added{totals, unit, are_exact ? nullptr : values};
}

void Running::means(const Series& series, int64_t start, const Spans& spans, uint64_t* out) {
  const std::optional<Added> added = add_up(series, spans);
  if (!added) {
    std::vector<int64_t> starts(spans.size), stops(spans.size);
    spans.each(
        [&](int64_t i, int64_t a, int64_t b) { starts[i] = a - start, stops[i] = b - start; });
    return Means(series, {}, false).find({{starts.data()}, {stops.data()}, spans.size}, out);
  }
  const auto [totals, unit, inexact] = *added;
  (series.type == Type::ticks ? divide_ticks : divide<true>)(totals, spans, start, out);
  if (inexact)
    settle_doubts({Type::f64, inexact, nullptr, series.size}, unit, totals, spans, start, out);
}

bool Running::sums(const Series& series, int64_t start, const Spans& spans, uint64_t* out) {
  const std::optional<Added> added = add_up(series, spans);
  if (!added || added->inexact) return false;
  if (!series.is_real()) return join_halves(added->totals, spans, start, series.is_unsigned(), out);
  return divide<false>(added->totals, spans, start, out), true;
}

ORDSTAT_LOOP void Running::extremes(const Series& series, int64_t start, const Spans& spans,
                                    bool is_max, const Selection& given) {
  const int64_t size = series.size, flip = -int64_t(is_max);
  Key* __restrict keys = reinterpret_cast<Key*>(words_.reserve(2 * size + spans.size));
  int64_t* rows = keys + 2 * size;
  int64_t has_highest = 0;
  series.scan(0, size, [&](int64_t i, Key key, bool absent) {
    keys[i] = absent ? highest_key : key ^ flip;
    has_highest |= -int64_t((key ^ flip) == highest_key) & (int64_t(absent) - 1);
  });
  (is_max ? find_least<true> : find_least<false>)(keys, keys + size, spans, start, rows);
  if (has_highest) pass_over_missing(series, spans, start, is_max, rows);
  const Selection selection = given;
  for (int64_t i = 0, count = spans.size; i < count; ++i)
    rows[i] < 0 ? selection.lacking(i) : selection.found(i, start + rows[i]);
}

}  // namespace ordstat
