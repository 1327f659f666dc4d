#include "select/buckets.hpp"

#include "base/threads.hpp"
#include "passes/pass.hpp"
#include "passes/summing.hpp"
#include "questions/deviation.hpp"
#include "windows/selector.hpp"

namespace ordstat {
namespace {

// Calls work(first, stop) for runs of spans whose rows stay in cache, or for one longer span.
template <class Work>
void in_batches(const Spans& spans, const Tuning& tuning, Work work) {
  Pacer pacer;
  for (int64_t first = 0, stop; first < spans.size; first = stop) {
    const int64_t start = spans.starts[first];
    stop = first_where(first + 1, std::min(spans.size, first + 1 + tuning.cached_batch / 4),
                       [&](int64_t i) { return spans.stops[i] - start > tuning.cached_batch; });
    work(first, stop);
    pacer.spend(spans.stops[stop - 1] - start + stop - first);
  }
}

// A missing value is further away than any other.
template <class Distance, class Distances>
ORDSTAT_LOOP void measure(const Series values, const Distances distances,
                          Distance* __restrict out) {
  values.scan_values(0, values.size, [=]<class T>(int64_t i, T value, bool absent) {
    if constexpr (!std::is_same_v<DistancesOf<T>, Distances>) return;
    else if constexpr (std::is_floating_point_v<T>)
      out[i] = absent ? top<double> : distances.to(value);
    else if constexpr ((sizeof(T) == 8) == (sizeof(Distance) == 8))
      out[i] = absent ? top<Distance> : Distance(distances.to(key_of(value)));
  });
}

template <class Distance, class Distances>
void find_deviations(const Buckets& self, Type type, const Spans& spans, IntSequence counts,
                     const Series& lows, const Series& highs, uint64_t* out) {
  const auto selector = Selector::make(self.tuning);
  const auto around = [&](int64_t i) {
    return Distances::around(Distances::value_of(lows.key(i)), Distances::value_of(highs.key(i)));
  };
  Scratch<Distance> copy;
  Buffer<Distance> found;
  Buffer<int64_t> numbers;
  in_batches(spans, self.tuning, [&](int64_t first, int64_t stop) {
    const int64_t size = stop - first, start = spans.starts[first];
    const int64_t rows = spans.stops[stop - 1] - start;
    Distance *distances = copy.reserve(rows), *near = found.reserve(2 * size), *far = near + size;
    int64_t *starts = numbers.reserve(4 * size), *stops = starts + size;
    int64_t *lower = stops + size, *upper = lower + size;
    for (int64_t j = 0, reached = 0; j < size; reached = stops[j++]) {
      const int64_t i = first + j, length = spans.stops[i] - spans.starts[i];
      starts[j] = reached, stops[j] = reached + length;
      lower[j] = counts[i] > 0 ? (counts[i] - 1) / 2 : 0, upper[j] = counts[i] / 2;
      const auto piece = [&](int64_t begin, int64_t end) {
        measure(self.series.slice(spans.starts[i] + begin, spans.starts[i] + end), around(i),
                distances + reached + begin);
      };
      if (length < self.tuning.shared_values) piece(0, length);
      else share_rows(self.threads, length, piece);
    }
    selector->select_separately(
        {type, distances, nullptr, stops[size - 1]}, {{starts}, {stops}, size},
        {{{lower}, near, distances, sizeof(Distance)}, {{upper}, far, distances, sizeof(Distance)}},
        self.threads);
    for (int64_t j = 0; j < size; ++j) {
      const Distances middle = around(first + j);
      auto deviation = middle.middle(near[j], far[j]);
      if constexpr (std::is_floating_point_v<Distance>)
        if (is_missing(middle.median)) deviation = middle.median;
      out[first + j] = counts[first + j] ? std::bit_cast<uint64_t>(deviation) : 0;
    }
  });
}

// Of a span's values: the total of those strictly between two, and how many are above the lower.
template <class Lane>
struct Between {
  typename Summing<Lane>::Total total{};
  int64_t above = 0;

  void add(const Between& other) {
    total = Summing<Lane>::join(total, other.total), above += other.above;
  }
};

// A missing value counts as the lower.
template <class Lane>
ORDSTAT_APART void read_lanes(const Series values, Lane low, Lane* __restrict out) {
  values.scan_values(0, values.size, [=]<class T>(int64_t i, T value, bool absent) {
    if constexpr (std::is_same_v<PassLane<T>, Lane>) out[i] = absent ? low : in_pass_lane(value);
  });
}

template <class Lane>
ORDSTAT_LOOP Between<Lane> between(const Summing<Lane> fold, const Series span, Lane low,
                                   Lane high) {
  using V = Vec<Lane>;
  constexpr int64_t piece = 1024;
  const bool is_native = !span.mask && is_pass_lane(span.type);
  const V lows = broadcast(low), highs = broadcast(high);
  Lane copy[piece], kept[piece + V::lanes];
  Between<Lane> found;
  for (int64_t first = 0; first < span.size; first += piece) {
    const int64_t size = lesser(piece, span.size - first);
    if (!is_native) read_lanes(span.slice(first, first + size), low, copy);
    const Lane* values = is_native ? static_cast<const Lane*>(span.data) + first : copy;
    Lane* end = kept;
    int64_t above = 0, i = 0;
    for (; i + V::lanes <= size; i += V::lanes) {
      const V some = V::load(values + i);
      const uint32_t over = less(lows, some), inside = over & less(some, highs);
      marked_first(some, inside).store(end);
      above += std::popcount(over), end += std::popcount(inside);
    }
    for (; i < size; ++i)
      *end = values[i], above += low < values[i], end += (low < values[i]) & (values[i] < high);
    found.add({fold.total(fold.along({}, kept, end - kept, 0)), above});
    if ((first + piece) % work_between_checkpoints == 0) checkpoint();
  }
  return found;
}

// `low` and `high` are the values of the ranks `first` and `stop - 1`, among `count`.
template <class Lane>
ORDSTAT_APART bool sum_of_ranks(const Buckets& self, const Series& span, Lane low, Lane high,
                                int64_t first, int64_t stop, int64_t count, bool mean,
                                uint64_t& out) {
  const double largest = greater(std::abs(double(low)), std::abs(double(high)));
  const Summing<Lane> fold{span.type, FixedPoint(largest)};
  Between<Lane> found;
  if (const int64_t parts = threads_for(span.size, self.threads, self.tuning); parts > 1) {
    std::vector<Between<Lane>> each(parts);
    share_evenly(parts, 0, span.size, [&](int64_t part, int64_t begin, int64_t end) {
      each[part] = between(fold, span.slice(begin, end), low, high);
    });
    for (const Between<Lane>& part : each) found.add(part);
  } else {
    found = between(fold, span, low, high);
  }
  const auto add = [&](Lane value, int64_t times) {
    auto total = fold.total(fold.step({}, value, 0));
    total.sum = total.sum.times(times), total.count = times;
    found.total = fold.join(found.total, total);
  };
  add(low, std::clamp<int64_t>(count - found.above - first, 0, stop - first));
  add(high, greater<int64_t>(0, stop - first - found.total.count));
  return fold.sum_or_mean(found.total, mean, out);
}

}  // namespace

void Buckets::count(const Spans& spans, int64_t* out) const {
  const std::ptrdiff_t length = series.size, stride = series.item_size(), one = 1;
  const Lines values{static_cast<const char*>(series.data), &length, &stride, 1, 0, stride};
  const Lines mask{reinterpret_cast<const char*>(series.mask), &length, &one, 1, 0, 1};
  const Pass pass{series.type,
                  values,
                  mask,
                  0,
                  1,
                  {nullptr, 0, 1},
                  spans,
                  nullptr,
                  threads,
                  tuning,
                  reinterpret_cast<char*>(out),
                  8,
                  spans.size};
  if (spans.size) pass.count();
}

unsigned Buckets::select(const Spans& spans, const Selections& selections) const {
  const auto selector = Selector::make(tuning);
  selector->select_separately(series, spans, selections, threads);
  return selector->kernels_used;
}

void Buckets::deviations(const Spans& spans, IntSequence counts, const Series& lows,
                         const Series& highs, uint64_t* out) const {
  const auto find = [&]<class Distance, class Distances>(Type type) {
    find_deviations<Distance, Distances>(*this, type, spans, counts, lows, highs, out);
  };
  if (series.is_real()) find.template operator()<double, RealDistances>(Type::f64);
  else if (series.item_size() == 8) find.template operator()<uint64_t, WholeDistances>(Type::u64);
  else find.template operator()<uint32_t, WholeDistances>(Type::u32);
}

bool Buckets::sums(const Spans& spans, IntSequence counts, IntSequence firsts, IntSequence stops,
                   bool mean, uint64_t* out) const {
  const auto selector = Selector::make(tuning);
  const int item_size = series.item_size();
  Buffer<int64_t> numbers;
  bool is_done = true;
  in_batches(spans, tuning, [&](int64_t first, int64_t stop) {
    const int64_t size = stop - first, start = spans.starts[first];
    int64_t *starts = numbers.reserve(6 * size), *ends = starts + size, *lowest = ends + size;
    int64_t *highest = lowest + size, *lows = highest + size, *highs = lows + size;
    for (int64_t j = 0, i = first; j < size; ++j, ++i) {
      starts[j] = spans.starts[i] - start, ends[j] = spans.stops[i] - start;
      const int64_t from = firsts[i], to = stops[i];
      const bool has_ranks = 0 <= from && from < to && to <= lesser(counts[i], ends[j] - starts[j]);
      lowest[j] = has_ranks ? from : -1, highest[j] = has_ranks ? to - 1 : -1;
    }
    const Series some = series.slice(start, spans.stops[stop - 1]);
    selector->select_separately(
        some, {{starts}, {ends}, size},
        {{{lowest}, lows, some.data, item_size}, {{highest}, highs, some.data, item_size}},
        threads);
    some.typed([&]<class T>(const T*) {
      const auto lane = [](const int64_t* found, int64_t j) {
        T value;
        std::memcpy(&value, reinterpret_cast<const char*>(found) + j * sizeof(T), sizeof(T));
        return in_pass_lane(value);
      };
      for (int64_t j = 0; j < size; ++j) {
        out[first + j] = 0;
        if (lowest[j] < 0) continue;
        is_done &=
            sum_of_ranks(*this, some.slice(starts[j], ends[j]), lane(lows, j), lane(highs, j),
                         lowest[j], highest[j] + 1, counts[first + j], mean, out[first + j]);
      }
    });
  });
  return is_done;
}

}  // namespace ordstat
