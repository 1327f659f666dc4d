// Selects in each span on its own, for spans that share few rows: groups, bins and whole series.
//
// A span's values become keys, with `top` for the missing, and quickselect finds the wanted ones.
// Of a long span, only a band of keys around each answer is copied. A sample guesses the bands, and
// a wrong guess costs only time. A position is found afterwards, by counting the equal values.
#pragma once

#include <cmath>
#include <numeric>
#include <optional>

#include "base/bits.hpp"
#include "base/threads.hpp"
#include "base/tuning.hpp"
#include "loops/scan.hpp"
#include "select/quickselect.hpp"
#include "sort/sample.hpp"

namespace ordstat {

// Like `key_of`, but in 32 bits for values that have no more.
template <class T>
LaneIndex<T> lane_key(T value) {
  if constexpr (sizeof(T) == 8) {
    return key_of(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    const int32_t bits = std::bit_cast<int32_t>(value), sign = bits >> 31;
    return ((bits & top<int32_t>)^sign) - sign;
  } else {
    return int32_t(value) ^ (std::is_same_v<T, uint32_t> ? bottom<int32_t> : 0);
  }
}

template <class T, class K>
T value_with_key(K key) {
  if constexpr (std::is_floating_point_v<T>)
    return key < 0 ? -std::bit_cast<T>(0 - std::make_unsigned_t<K>(key)) : std::bit_cast<T>(key);
  else return T(std::is_unsigned_v<T> && sizeof(T) == sizeof(K) ? key ^ bottom<K> : key);
}

template <class K>
class SeparateSelector {
 public:
  explicit SeparateSelector(const Tuning& tuning) : tuning_(tuning) {}

  void select(const Series& series, std::optional<Flags> flags, const Spans& spans,
              const Selections& selections, int64_t threads) {
    threads_ = threads;
    if (const int64_t count = count_lowest(selections))
      return select_lowest(series, spans, selections, count);
    const int64_t batch =
        std::max<int64_t>(1, lesser<int64_t>(spans.size, 4096 / selections.size()));
    std::vector<K> answers(selections.size() * batch);  // they stay in cache
    for (int64_t first = 0; first < spans.size; first += batch) {
      const Spans some = spans.part(first, std::min(spans.size, first + batch));
      const Selections theirs = from(selections, first);
      for (int64_t i = 0; i < some.size; ++i)
        find(series.slice(some.starts[i], some.stops[i]), theirs, i, &answers[i], batch);
      quickselect_.finish();
      for (size_t j = 0; j < theirs.size(); ++j)
        write(series, flags, some, theirs[j], &answers[j * batch]);
    }
  }

  // If the selections ask all spans for the positions of their few lowest values: how many.
  static int64_t count_lowest(const Selections& selections) {
    int64_t count = 0;
    for (const Selection& each : selections) {
      if (each.item_size || !each.ranks.steps_by(0) || each.ranks.first < 0) return 0;
      count = greater(count, lesser(each.ranks.first, max_length) + 1);
    }
    return selections.size() > 2 && count <= 4 * std::ssize(selections) ? count : 0;
  }

 private:
  using Wanted = typename Quickselect<K>::Wanted;
  using V = Vec<K>;
  static constexpr int64_t slack = Quickselect<K>::slack, most_bands = 8;
  static constexpr int64_t piece = 1024;  // keys that are read together

  // The keys strictly between two, and how many of all are under each and are not above it.
  struct Band {
    std::span<const Wanted> wanted;
    K low = bottom<K>, high = top<K>;
    RowRank of_low = {}, of_high = {};
    std::vector<K> inside = {};

    void add(const Band& other) {
      of_low = {of_low.below + other.of_low.below, of_low.through + other.of_low.through};
      of_high = {of_high.below + other.of_high.below, of_high.through + other.of_high.through};
      inside.insert(inside.end(), other.inside.begin(), other.inside.end());
    }
  };

  void find(const Series& span, const Selections& selections, int64_t i, K* answers,
            int64_t apart) {
    wanted_.clear();
    for (const Selection& selection : selections) {
      if (uint64_t(selection.ranks[i]) < uint64_t(span.size))
        wanted_.push_back({selection.ranks[i], answers});
      answers += apart;
    }
    if (wanted_.empty()) return;
    if (!std::ranges::is_sorted(wanted_, {}, &Wanted::rank))
      std::ranges::sort(wanted_, {}, &Wanted::rank);
    if (span.size > tuning_.copied_span && find_in_bands(span)) return;
    K* keys = keys_.reserve(span.size + slack);
    interruptibly(span.size,
                  [&](int64_t begin, int64_t end) { read(span, begin, end, keys + begin); });
    quickselect_.find(keys, spare_.reserve(span.size + slack), span.size, wanted_);
    pacer_.spend(span.size);
  }

  // Only the highest rank is selected. One pass then collects the values up to it, for a sort.
  void select_lowest(const Series& series, const Spans& spans, const Selections& selections,
                     int64_t count) {
    std::vector<K> limits(spans.size, top<K>);
    const Selections highest{{{nullptr, count - 1}, nullptr}};
    for (int64_t i = 0; i < spans.size; ++i)
      find(series.slice(spans.starts[i], spans.stops[i]), highest, i, &limits[i], 0);
    quickselect_.finish();
    std::vector<std::pair<K, int64_t>> lowest;
    for (int64_t i = 0; i < spans.size; ++i) {
      const Series span = series.slice(spans.starts[i], spans.stops[i]);
      const K limit = limits[i];
      int64_t ties = 0;
      lowest.clear();
      each_word(span, [&](int64_t first, const K* keys) {
        const uint64_t at_most = ties >= count ? mask_below<64>(keys, limit) : up_to(keys, limit);
        each_bit(at_most, [&](int bit) {
          if (first + bit >= span.size || span.missing(first + bit)) return;
          lowest.emplace_back(keys[bit], first + bit), ties += keys[bit] == limit;
        });
        return false;
      });
      std::ranges::sort(lowest);
      for (const Selection& each : selections) {
        if (each.ranks.first >= std::ssize(lowest)) each.lacking(i);
        else each.found(i, spans.starts[i] + lowest[each.ranks.first].second);
      }
    }
  }

  // A mask of those among 64 keys that are not above a limit.
  ORDSTAT_INLINE static uint64_t up_to(const K* keys, K limit) {
    return limit == top<K> ? ~uint64_t(0) : mask_below<64>(keys, K(limit + 1));
  }

  ORDSTAT_LOOP static void read(const Series span, int64_t begin, int64_t end, K* __restrict keys) {
    span.scan_values(begin, end, [=](int64_t i, auto value, bool absent) {
      if constexpr (std::is_same_v<LaneIndex<decltype(value)>, K>)
        keys[i - begin] = absent ? top<K> : lane_key(value);
    });
  }

  // Returns false if the bands would be too many, or one has missed its ranks.
  bool find_in_bands(const Series& span) {
    std::vector<Band> bands = guess_bands(span);
    if (std::ssize(bands) > most_bands) return false;
    const int64_t parts = threads_for(span.size, threads_, tuning_);
    std::vector<std::vector<Band>> others(parts - 1, bands);
    share_evenly(parts, 0, span.size, [&](int64_t part, int64_t begin, int64_t end) {
      fill_bands(span.slice(begin, end), part ? others[part - 1] : bands);
    });
    for (const std::vector<Band>& other : others)
      for (size_t b = 0; b < bands.size(); ++b) bands[b].add(other[b]);
    for (Band& band : bands) {
      std::span<const Wanted> rest = band.wanted;
      if (rest.front().rank < band.of_low.below || rest.back().rank >= band.of_high.through)
        return quickselect_.finish(), false;
      for (; !rest.empty() && rest.front().rank < band.of_low.through; rest = rest.subspan(1))
        *rest.front().answer = band.low;
      for (; !rest.empty() && rest.back().rank >= band.of_high.below;
           rest = rest.first(rest.size() - 1))
        *rest.back().answer = band.high;
      if (rest.empty()) continue;
      const int64_t size = band.inside.size();
      band.inside.resize(size + slack);
      quickselect_.find(band.inside.data(), spare_.reserve(size + slack), size, rest,
                        band.of_low.through);
    }
    return true;
  }

  // Ranks whose bands would overlap share one. A band that reaches an end of the sample is open.
  std::vector<Band> guess_bands(const Series& span) {
    const int64_t size =
        std::clamp<int64_t>(std::min(span.size / 32, 5 * int64_t(std::sqrt(span.size))), 1, 16384);
    const auto end_of_band = [&](int64_t rank, int side) {
      const double share = double(rank) / double(span.size);
      const double margin = tuning_.band_sigmas * (2 * std::sqrt(size * share * (1 - share)) + 2);
      return int64_t(std::floor(share * size + side * margin));
    };
    std::vector<Band> bands;
    bands.reserve(wanted_.size());
    std::vector<Wanted> ends;
    for (size_t first = 0, stop; first < wanted_.size(); first = stop) {
      int64_t high = end_of_band(wanted_[first].rank, 1);
      for (stop = first + 1; stop < wanted_.size() && end_of_band(wanted_[stop].rank, -1) <= high;)
        high = greater(high, end_of_band(wanted_[stop++].rank, 1));
      Band& band = bands.emplace_back(Band{{&wanted_[first], stop - first}});
      if (const int64_t low = end_of_band(wanted_[first].rank, -1); low >= 0)
        ends.push_back({low, &band.low});
      if (high < size) ends.push_back({high, &band.high});
      const int64_t low = std::max<int64_t>(0, end_of_band(wanted_[first].rank, -1));
      band.inside.reserve((std::min(high, size) - std::min(low, high) + 8) * (span.size / size) *
                          5 / 4);
    }
    K* sample = keys_.reserve(size + slack);
    span.typed([&]<class T>(const T* values) {
      if constexpr (std::is_same_v<LaneIndex<T>, K>)
        for (int64_t i = 0; i < size; ++i) {
          const int64_t at = sampled_position(i, size, span.size);
          const bool absent = is_missing(values[at]) | (span.mask && span.mask[at]);
          sample[i] = absent ? top<K> : lane_key(values[at]);
        }
    });
    if (!ends.empty()) quickselect_.find(sample, spare_.reserve(size + slack), size, ends);
    quickselect_.finish();
    return bands;
  }

  // Values of a lane's type are first thinned out as they are, so that only a few become keys.
  static void fill_bands(const Series& span, std::vector<Band>& bands) {
    using Real = std::conditional_t<sizeof(K) == 8, double, float>;
    const bool is_whole = span.type == (sizeof(K) == 8 ? Type::i64 : Type::i32);
    const bool thins = !span.mask && (span.is_real() || is_whole);
    K keys[piece + V::lanes], inside[piece + V::lanes], whole[piece + V::lanes];
    Real reals[piece + V::lanes];
    Pacer pacer;
    for (int64_t first = 0; first < span.size; first += piece) {
      const Series all = span.slice(first, lesser(span.size, first + piece));
      for (Band& band : bands) {
        const Series some = !thins     ? all
                            : is_whole ? thinned(all, band, whole)
                                       : thinned(all, band, reals);
        if (thins || &band == bands.data()) read(some, 0, some.size, keys);
        std::fill_n(keys + some.size, V::lanes, top<K>);
        band.inside.insert(band.inside.end(), inside, sift(keys, some.size, band, inside));
      }
      pacer.spend(piece / 4);
    }
  }

  // Counts the values that are under a band, and copies those that are neither under nor above it.
  template <class T>
  ORDSTAT_LOOP static Series thinned(const Series all, Band& band, T* kept) {
    const auto limit = [](K key) {
      return broadcast(value_with_key<T>(std::clamp(key, lane_key(bottom<T>), lane_key(top<T>))));
    };
    const Vec<T> low = limit(band.low), high = limit(band.high);
    const T* values = static_cast<const T*>(all.data);
    const int64_t whole = all.size - all.size % V::lanes;
    V counts = broadcast(K(0));
    T* end = kept;
    for (int64_t i = 0; i < whole; i += V::lanes) {
      const Vec<T> some = Vec<T>::load(values + i);
      const uint32_t within = (less(some, low) | less(high, some)) ^ ((1u << V::lanes) - 1);
      counts = count_less(counts, some, low);
      marked_first(some, within).store(end);
      end += std::popcount(within);
    }
    end = std::copy(values + whole, values + all.size, end);
    K lanes[V::lanes];
    counts.store(lanes);
    const int64_t under = std::accumulate(lanes, lanes + V::lanes, int64_t(0));
    band.add({{}, {}, {}, {under, under}, {under, under}});
    return {all.type, kept, nullptr, end - kept};
  }

  // Counts some keys, copies those inside the band, and returns the end of the copy.
  ORDSTAT_LOOP static K* sift(const K* keys, int64_t size, Band& band, K* inside) {
    const V low = broadcast(band.low), high = broadcast(band.high);
    RowRank of_low = band.of_low, of_high = band.of_high;
    for (int64_t i = 0; i < size; i += V::lanes) {
      const V some = V::load(keys + i);
      const uint32_t over_low = less(low, some), under_high = less(some, high);
      of_low.below += std::popcount(less(some, low));
      of_low.through += V::lanes - std::popcount(over_low);
      of_high.below += std::popcount(under_high);
      of_high.through += V::lanes - std::popcount(less(high, some));
      marked_first(some, over_low & under_high).store(inside);
      inside += std::popcount(over_low & under_high);
    }
    band.of_low = of_low, band.of_high = of_high;
    return inside;
  }

  // A key does not say which zero it stands for, so that is looked up as a position is.
  void write(const Series& series, std::optional<Flags>& flags, const Spans& spans,
             const Selection& selection, const K* keys) {
    series.typed([&]<class T>(const T*) {
      if constexpr (std::is_same_v<LaneIndex<T>, K>)
        for (int64_t i = 0; selection.item_size && i < spans.size; ++i)
          static_cast<T*>(selection.out)[i] = value_with_key<T>(keys[i]);
    });
    for (int64_t i = 0; i < spans.size && (!selection.item_size || series.is_real()); ++i) {
      if (selection.item_size && keys[i]) continue;
      if (selection.item_size &&
          !(flags ? *flags : flags.emplace(scan_flags(series))).has_negative_zero)
        return;
      const Series span = series.slice(spans.starts[i], spans.stops[i]);
      const int64_t rank = selection.ranks[i];
      const int64_t at = rank < 0                            ? -1
                         : selection.item_size && !span.mask ? position_of_zero(span, rank)
                                                             : position_of(span, rank, keys[i]);
      if (at < 0) selection.lacking(i);
      else selection.found(i, spans.starts[i] + at);
    }
  }

  // Calls visit(first, keys) for 64 keys after another, until it returns true.
  template <class Visit>
  void each_word(const Series& span, Visit visit) {
    K keys[piece + 64];
    for (int64_t first = 0; first < span.size; first += piece) {
      const int64_t size = lesser(piece, span.size - first);
      read(span, first, first + size, keys);
      std::fill_n(keys + size, 64, top<K>);
      for (int64_t i = 0; i < size; i += 64)
        if (visit(first + i, keys + i)) return;
      pacer_.spend(size);
    }
  }

  // The position of the value of a rank, given its key; or -1.
  int64_t position_of(const Series& span, int64_t rank, K key) {
    each_word(span, [&](int64_t, const K* keys) {
      return rank -= std::popcount(mask_below<64>(keys, key)), false;
    });
    int64_t found = -1;
    each_word(span, [&](int64_t first, const K* keys) {
      uint64_t equal = up_to(keys, key) & ~mask_below<64>(keys, key);
      if (key == top<K>)
        each_bit(equal, [&](int i) {
          equal ^= uint64_t(first + i >= span.size || span.missing(first + i)) << i;
        });
      if (rank >= 0 && rank < std::popcount(equal)) found = first + select_bit(equal, int(rank));
      return (rank -= std::popcount(equal)) < 0;
    });
    return found;
  }

  // The same for a float that is 0, with no need for keys.
  ORDSTAT_LOOP static int64_t position_of_zero(const Series& span, int64_t rank) {
    using Real = std::conditional_t<sizeof(K) == 8, double, float>;
    const Real* values = static_cast<const Real*>(span.data);
    const auto count = [=](int64_t begin, int64_t end, auto is_counted) {
      K found = 0;
      for (int64_t i = begin; i < end; ++i) found += is_counted(values[i], Real(0));
      return found;
    };
    rank -= count(0, span.size, std::less());
    int64_t at = 0;
    for (const int64_t step : {256, 16})
      for (K zeros;
           at + step <= span.size && (zeros = count(at, at + step, std::equal_to())) <= rank;)
        rank -= zeros, at += step;
    for (; at < span.size && rank >= 0; ++at) rank -= values[at] == 0;
    return rank == -1 ? at - 1 : -1;
  }

  Tuning tuning_;
  int64_t threads_ = 1;
  Quickselect<K> quickselect_;
  std::vector<Wanted> wanted_;
  Buffer<K> keys_, spare_;
  Pacer pacer_;
};

}  // namespace ordstat
