// The ranks of the rows in their buckets, by one sort, by counting or by comparing.

#include "base/search.hpp"
#include "base/threads.hpp"
#include "base/tries.hpp"
#include "loops/groups.hpp"
#include "select/buckets.hpp"
#include "sort/ranker.hpp"

namespace ordstat {
namespace {

// Writes the ranks of the rows that have the ranks [begin, end), which cut no run of equal values.
// Each is first taken to be alone, and the runs are found meanwhile, 64 ranks at a time.
template <class Positions>
ORDSTAT_LOOP void share_ties(const Series span, const Positions positions, int64_t begin,
                             int64_t end, double tie_share, double* __restrict out) {
  int64_t run = begin;  // where the latest began
  const auto end_run = [&](int64_t stop) {
    const double rank = double(run + 1) + double(stop - 1 - run) * tie_share;
    for (int64_t r = run; r < stop; ++r) out[positions[r]] = rank;
  };
  uint64_t was_tied = 0;
  for (int64_t first = begin; first < end; first += 64) {
    const int size = int(lesser<int64_t>(64, end - first));
    uint64_t ties = 0;  // with the rank before
    span.typed([&](auto* values) {
      auto before = values[positions[first - (first > begin)]];
      for (int i = 0; i < size; ++i) {
        const auto value = values[positions[first + i]];
        ties |= uint64_t(std::exchange(before, value) == value) << i;
      }
    });
    ties &= ~uint64_t(first == begin);
    for (int i = 0; i < size && ~ties; ++i) out[positions[first + i]] = double(first + i + 1);
    each_bit(ties ^ (ties << 1 | was_tied), [&](int i) {
      if (ties >> i & 1) run = first + i - 1;
      else end_run(first + i);
    });
    was_tied = ties >> 63;
  }
  if (was_tied) end_run(end);
}

// Each rank is one more than the last, unless it is `dense` and the values are equal.
template <class Positions>
ORDSTAT_LOOP void count_up(const Series span, const Positions positions, int64_t present,
                           bool dense, double* __restrict out) {
  span.typed([&](auto* values) {
    int64_t rank = 0;
    interruptibly(present, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) {
        rank += !dense || !r || values[positions[r]] != values[positions[r - 1]];
        out[positions[r]] = double(rank);
      }
    });
  });
}

// Each row of a span of up to N is compared with all the others.
template <int N>
ORDSTAT_LOOP void compare_rows(const Series span, Ties ties, double* __restrict out) {
  Key keys[N];
  uint32_t present = 0, firsts = 0;  // of their runs of equal values
  std::fill_n(keys, N, highest_key);
  span.scan(0, span.size, [&](int64_t i, Key key, bool absent) {
    keys[i] = key, present |= uint32_t(!absent) << i;
  });
  const auto under = [&](Key limit) {
    if constexpr (N > 4) return uint32_t(mask_below<N>(keys, limit)) & present;
    uint32_t marks = 0;  // a vector would wait for the keys to be stored
    unrolled<N>([&](int j) { marks |= uint32_t(keys[j] < limit) << j; });
    return marks & present;
  };
  uint32_t below[N];
  for (int64_t i = 0; i < span.size; ++i) {
    below[i] = under(keys[i]);
    const uint32_t equal = (keys[i] == highest_key ? present : under(keys[i] + 1)) & ~below[i];
    const int earlier = std::popcount(equal & ((1u << i) - 1));
    firsts |= uint32_t(!earlier) << i;
    out[i] = 1 + std::popcount(below[i]) +
             (ties.kind == Ties::ordinal ? earlier : (std::popcount(equal) - 1) * ties.share);
  }
  for (int64_t i = 0; i < span.size && ties.kind == Ties::dense; ++i)
    out[i] = 1 + std::popcount(below[i] & firsts);
  each_bit(~present & ((uint64_t(1) << span.size) - 1),
           [&](int i) { out[i] = gap_mark<double>(); });
}

// Floats as int32, and which are missing. Returns whether all the others are such whole numbers.
ORDSTAT_LOOP bool read_whole(const Series reals, int32_t* __restrict whole,
                             uint8_t* __restrict absent) {
  int32_t are_whole = 1;
  reals.scan_values(0, reals.size, [&]<class T>(int64_t i, T value, bool is_absent) {
    if constexpr (std::is_floating_point_v<T>) {
      whole[i] = int32_t(std::abs(value) < T(0x1p30) ? value : T(0)), absent[i] = is_absent;
      are_whole &= is_absent | (T(whole[i]) == value);
    }
  });
  return are_whole;
}

// Whole numbers that lie closer together than there are of them are counted, and not sorted.
class CountedRanks {
 public:
  // Returns false for any other values.
  bool write(Series span, Ties ties, double* out) {
    if (span.is_real()) {
      int32_t* whole = whole_.reserve(span.size);
      uint8_t* absent = absent_.reserve(span.size);
      for (int64_t first = 0, size = 16; first < span.size; first += size, size = 2048)
        if (!read_whole(span.slice(first, lesser(span.size, first + size)), whole + first,
                        absent + first))
          return false;
      span = {Type::i32, whole, absent, span.size};
    }
    uint32_t* groups = groups_.reserve(span.size);
    const std::vector<int64_t> sizes = count_groups(span, groups);
    if (sizes.empty()) return false;
    double* ranks = ranks_.reserve(sizes.size());
    for (int64_t i = 0, below = 0; i < std::ssize(sizes); ++i) {
      ranks[i] = double(below + 1) + double(sizes[i] - 1) * ties.share;
      below += ties.kind == Ties::dense ? sizes[i] > 0 : sizes[i];
    }
    const uint32_t last = uint32_t(sizes.size() - 1);
    ranks[last] = gap_mark<double>();
    if (ties.kind == Ties::ordinal)
      for (int64_t i = 0; i < span.size; ++i) out[i] = ranks[lesser(groups[i], last)]++;
    else
      for (int64_t i = 0; i < span.size; ++i) out[i] = ranks[lesser(groups[i], last)];
    return true;
  }

 private:
  Scratch<int32_t> whole_;
  Scratch<uint8_t> absent_;
  Scratch<uint32_t> groups_;
  Buffer<double> ranks_;
};

template <class Positions>
void write_ranks(const Buckets& self, const Series& span, Positions positions, int64_t present,
                 Ties ties, double* out) {
  const auto end_of_ties = [&](int64_t rank) {
    if (!rank || rank == present) return rank;
    const Key key = span.key(positions[rank - 1]);
    return first_near(rank, rank, present, [&](int64_t r) { return span.key(positions[r]) > key; });
  };
  const auto piece = [&](int64_t begin, int64_t end) {
    begin = end_of_ties(begin), end = end_of_ties(end);
    if (begin < end) share_ties(span, positions, begin, end, ties.share, out);
  };
  if (ties.kind == Ties::shared)
    share_rows(self.threads, present, piece, self.tuning.shared_values);
  else count_up(span, positions, present, ties.kind == Ties::dense, out);
  for (int64_t r = present; r < span.size; ++r) out[positions[r]] = gap_mark<double>();
}

}  // namespace

void Buckets::ranks(const Spans& spans, Ties ties, double* out) const {
  Ranker ranker(tuning.sort_piece, tuning.min_counted);
  Ordering ordering(tuning.sort_piece);
  CountedRanks counted;
  Tries tries;
  Pacer pacer;
  for (int64_t i = 0; i < spans.size; ++i) {
    const Series span = series.slice(spans.starts[i], spans.stops[i]);
    pacer.spend(4 * span.size + 1);
    double* own = out + spans.starts[i];
    if (span.size <= lesser<int64_t>(tuning.short_span, 32)) {
      if (span.size <= 4) compare_rows<4>(span, ties, own);
      else if (span.size <= 16) compare_rows<16>(span, ties, own);
      else compare_rows<32>(span, ties, own);
      continue;
    }
    const bool may_count = tuning.histogram_cells && tries.is_due();
    if (may_count && tries.note(counted.write(span, ties, own))) continue;
    if (span.size >= tuning.min_counted && span.size <= tuning.sort_piece / 4) {
      ranker.rank(span);
      write_ranks(*this, span, ranker.positions(), ranker.present(), ties, own);
    } else {
      ordering.sort(span, threads);
      write_ranks(*this, span, ordering.positions(), ordering.present(), ties, own);
    }
  }
}

}  // namespace ordstat
