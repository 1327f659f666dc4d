#include "sort/ordering.hpp"

#include "sort/parts.hpp"

namespace ordstat {

ORDSTAT_LOOP KeyRange widen(KeyRange range, const Series series, int64_t begin, int64_t end) {
  Key lowest = range.lowest, highest = range.highest;
  uint64_t used_bits = range.used_bits;
  series.scan(begin, end, [&](int64_t, Key key, bool absent) {
    const Key keep = Key(absent) - 1;  // masks instead of branches, so that the loop vectorises
    lowest = std::min(lowest, (key & keep) | (highest_key & ~keep));
    highest = std::max(highest, (key & keep) | (lowest_key & ~keep));
    used_bits |= key & keep;
  });
  return {lowest, highest, used_bits};
}

void Ordering::sort(const Series& series) {
  if (series.size > sort_piece_) return sort_long(series, 1);
  KeyRange range;
  interruptibly(series.size,
                [&](int64_t begin, int64_t end) { range = widen(range, series, begin, end); });
  const int dropped = prepare(series, range);
  uint64_t* words = words_.data();
  interruptibly(series.size, [&](int64_t begin, int64_t end) {
    pack(series, begin, end, range.lowest, dropped, words + begin);
  });
  sorter_.sort(words, series.size);
  count_present(series);
  if (dropped > std::countr_zero(range.used_bits))
    settle({series, range.lowest, sorter_}, words, present_, dropped);
}

void Ordering::sort_long(const Series& series, int64_t threads) {
  std::vector<KeyRange> ranges(series.size / work_between_checkpoints + 1);
  share_rows(threads, series.size, [&](int64_t begin, int64_t end) {
    ranges[begin / work_between_checkpoints] = widen({}, series, begin, end);
  });
  KeyRange range;
  for (const KeyRange& part : ranges)
    range = {std::min(range.lowest, part.lowest), std::max(range.highest, part.highest),
             range.used_bits | part.used_bits};
  const int dropped = prepare(series, range);
  uint64_t* words = words_.data();
  Parts(series.size, std::max<int64_t>(1, sort_piece_ / 8), threads)
      .sort(words, [&](int64_t begin, int64_t end, uint64_t* out) {
        pack(series, begin, end, range.lowest, dropped, out);
      });
  count_present(series);
  if (dropped <= std::countr_zero(range.used_bits)) return;

  std::vector<int64_t> cuts{0};  // none inside a run of one prefix
  while (cuts.back() < present_) {
    const int64_t last = std::min(present_, cuts.back() + sort_piece_ / 4 + 1) - 1;
    cuts.push_back(first_near(last, last + 1, present_, [&](int64_t r) {
      return (words[r] ^ words[last]) > position_mask_;
    }));
  }
  share_out(threads, cuts.size() - 1, [&](int64_t i) {
    WordSorter sorter(sort_piece_);
    settle({series, range.lowest, sorter}, words + cuts[i], cuts[i + 1] - cuts[i], dropped);
  });
}

ORDSTAT_LOOP void Ordering::pack(const Series series, int64_t begin, int64_t end, Key lowest,
                                 int dropped, uint64_t* out) const {
  series.scan(begin, end, [=, shift = position_bits_](int64_t i, Key key, bool absent) {
    const uint64_t prefix = distance(lowest, key) >> dropped << shift & (missing_bit - 1);
    out[i - begin] = min_word | (absent ? missing_bit : prefix) | i;
  });
}

void Ordering::settle(const Settler& settler, uint64_t* words, int64_t size, int dropped) const {
  const uint64_t mask = position_mask_;
  const auto tied = [=](int64_t r) { return (words[r] ^ words[r - 1]) <= mask; };
  int64_t settled = 0;  // words before this may carry new prefixes
  const auto settle_some = [&](auto* values, int64_t begin, int64_t end) {
    uint64_t ties = 0;
    for (int64_t r = begin; r < end; ++r) ties |= uint64_t(tied(r)) << (r - begin);
    const auto value = [=](int64_t r) { return values + (words[r] & mask); };
    if (size > cached_values)
      each_bit(ties | ties >> 1, [&](int i) { prefetch(value(begin + i)); });
    each_bit(ties, [&](int i) {
      int64_t first = begin + i - 1, stop = first + 2;
      if (first < settled || key_of(*value(first)) <= key_of(*value(first + 1))) return;
      while (first > settled && tied(first)) --first;
      while (stop < size && tied(stop)) ++stop;
      sort_run(settler, words + first, stop - first, dropped);
      settled = stop;
    });
  };
  settler.series.typed([&](auto* values) {
    interruptibly(size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; r += 64)
        settle_some(values, std::max<int64_t>(r, 1), std::min(end, r + 64));
    });
  });
}

void Ordering::sort_run(const Settler& settler, uint64_t* words, int64_t size, int dropped) const {
  const int still_dropped = std::max(0, dropped - prefix_bits());
  settler.series.typed([&](auto* values) {
    interruptibly(size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) {
        const uint64_t at = words[r] & position_mask_;
        const uint64_t rest = distance(settler.lowest, key_of(values[at])) & low_bits(dropped);
        words[r] = min_word | rest >> still_dropped << position_bits_ | at;
      }
    });
  });
  settler.sorter.sort(words, size);
  if (still_dropped) settle(settler, words, size, still_dropped);
}

}  // namespace ordstat
