// For a wavelet tree: the sum of a range's values below a given rank, in at most 36 bytes a value.
//
// The ranks above a leaf are read six bits at a time, in stages of three levels each. A stage holds
// the keys in the order of its first level, with the digit of each. At every few hundred places, a
// row of a table has the total so far of the terms below each digit. Two rows, corrected by a scan
// of the ragged ends, give a stage's part of the sum.
#pragma once

#include <array>
#include <vector>

#include "base/bits.hpp"
#include "base/buffer.hpp"
#include "base/int128.hpp"
#include "base/interrupt.hpp"

namespace ordstat {

class RankSums {
 public:
  static constexpr int max_stages = 5;

  struct Places {
    int64_t start, stop;
  };

  RankSums() = default;

  // position_of(rank) must lie in the series. The sums are right if it is a permutation.
  template <class PositionOf>
  RankSums(const Series& series, PositionOf position_of) : series_(series) {
    const int64_t size = series.size;
    while (node_size(stages_ - 1) < size) ++stages_;
    if (!stages_) return;
    row_shift_ = 5 + std::max(3, stages_);
    Buffer<int32_t> ranks(size);
    interruptibly(size,
                  [&](int64_t begin, int64_t end) { std::fill(&ranks[begin], &ranks[end], 0); });
    interruptibly(size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) ranks[position_of(r)] = int32_t(r);
    });
    for (int stage = stages_ - 1; stage >= 0; --stage) {
      record_digits(stage, ranks.data());
      ranks = stage ? deal(stage, ranks.data()) : Buffer<int32_t>();
      add_up(stage);
    }
  }

  int64_t bytes() const {
    int64_t total = 0;
    for (const Stage& stage : all_)
      total += stage.keys.bytes() + stage.digits.bytes() + stage.totals.bytes();
    return total;
  }

  // The sum of a range's terms in the leaves before this one. For each stage, from the last up,
  // `places` says where the range lies in the node that holds the leaf.
  Int128 below(int64_t leaf, const Places* places) const {
    Run runs[2 * max_stages];
    const Int128* rows[max_stages][2];
    int run_count = 0, row_count = 0;
    for (int stage = 0; stage < stages_; ++stage) {  // all is fetched first, so misses overlap
      const auto [start, stop] = places[stage];
      const int digit = digit_of(leaf, stage);
      if (!digit) continue;
      if (stop - start <= int64_t(1) << (row_shift_ - 1)) {
        runs[run_count++] = fetched({stage, digit, start, stop});
        continue;
      }
      const int64_t first = nearest_row(start), last = nearest_row(stop);
      const Int128* totals = all_[stage].totals.data() + digit;
      prefetch(rows[row_count][0] = totals + 64 * first);
      prefetch(rows[row_count++][1] = totals + 64 * last);
      runs[run_count++] = fetched({stage, digit, start, first << row_shift_});
      runs[run_count++] = fetched({stage, digit, last << row_shift_, stop});
    }
    Int128 total;
    for (int i = 0; i < run_count; ++i) total += scan(runs[i]);
    for (int i = 0; i < row_count; ++i) total += *rows[i][1] - *rows[i][0];
    return total;
  }

 private:
  struct Stage {
    Buffer<Key> keys;  // none at the root, which is the series itself
    Buffer<uint8_t> digits;
    Buffer<Int128> totals;
  };

  // The terms from one place up to another whose digits are below this; negated if that is back.
  struct Run {
    int stage, digit;
    int64_t from, to;
  };

  static int64_t node_size(int stage) { return int64_t(1) << 6 * (stage + 2); }
  static int digit_of(int64_t rank, int stage) { return int(rank >> 6 * (stage + 1) & 63); }

  int64_t nearest_row(int64_t place) const {
    return std::min(series_.size, place + (int64_t(1) << (row_shift_ - 1))) >> row_shift_;
  }

  // Calls work(key_at), where key_at(place) is the key at a place of the stage.
  template <class Work>
  auto with_keys(int stage, Work work) const {
    if (const Key* keys = all_[stage].keys.data()) return work([=](int64_t i) { return keys[i]; });
    return series_.typed(
        [&](auto* values) { return work([=](int64_t i) { return key_of(values[i]); }); });
  }

  void record_digits(int stage, const int32_t* ranks) {
    uint8_t* digits = all_[stage].digits.reserve(series_.size + 1);
    interruptibly(series_.size, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) digits[i] = uint8_t(digit_of(ranks[i], stage));
    });
  }

  // Fills in the keys of the stage below, and returns the ranks in its order.
  Buffer<int32_t> deal(int stage, const int32_t* ranks) {
    const int64_t size = series_.size, child = node_size(stage - 1);
    Buffer<int32_t> dealt(size);
    Key* keys = all_[stage - 1].keys.reserve(size);
    std::vector<int64_t> next(size / child + 1);
    for (size_t node = 0; node < next.size(); ++node) next[node] = node * child;
    with_keys(stage, [&](auto key_at) {
      interruptibly(
          size, [&, shift = std::countr_zero(uint64_t(child))](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) {
              const int64_t node = std::min<uint64_t>(uint32_t(ranks[i]), size - 1) >> shift;
              const int64_t to = std::min(next[node]++, size - 1);
              dealt[to] = ranks[i], keys[to] = key_at(i);
            }
          });
    });
    return dealt;
  }

  void add_up(int stage) {
    const int64_t size = series_.size, apart = int64_t(1) << row_shift_;
    Int128* row = all_[stage].totals.reserve(64 * (size / apart + 1));
    const uint8_t* digits = all_[stage].digits.data();
    std::array<Int128, 64> by_digit{};
    with_keys(stage, [&, series = series_](auto key_at) {
      interruptibly(size + 1, [&](int64_t begin, int64_t end) {
        for (int64_t first = begin; first < end; first += apart) {
          Int128 total;
          for (const Int128& part : by_digit) *row++ = std::exchange(total, total + part);
          for (int64_t i = first; i < std::min(size, first + apart); ++i)
            by_digit[digits[i]] += term_of(key_at(i), series);
        }
      });
    });
  }

  Run fetched(Run run) const {
    const Stage& stage = all_[run.stage];
    const char* keys =
        static_cast<const char*>(stage.keys.data() ? stage.keys.data() : series_.data);
    const int64_t item = stage.keys.data() ? sizeof(Key) : series_.item_size();
    const int64_t start = std::min(run.from, run.to), stop = std::max(run.from, run.to);
    for (int64_t byte = start * item; byte < stop * item; byte += 64) prefetch(keys + byte);
    prefetch(&stage.digits[start]), prefetch(&stage.digits[stop]);
    return run;
  }

  ORDSTAT_LOOP Int128 scan(Run run) const {
    constexpr int64_t chunk = 32;
    const uint8_t* digits = all_[run.stage].digits.data();
    const int64_t start = std::min(run.from, run.to), stop = std::max(run.from, run.to);
    const Key zero = series_.type == Type::u64 ? lowest_key : 0;
    TermSum sum;
    for (int64_t next = start; next < stop; next += chunk) {
      const int64_t first = std::min(next, series_.size - chunk);  // there is over a leaf's worth
      const int8_t skipped = int8_t(next - first), used = int8_t(std::min(chunk, stop - first));
      int8_t counts[chunk];
      for (int8_t i = 0; i < chunk; ++i)
        counts[i] =
            -((int8_t(digits[first + i]) < int8_t(run.digit)) & (i >= skipped) & (i < used));
      Key keys[chunk];
      with_keys(run.stage, [&](auto key_at) {
        for (int64_t i = 0; i < chunk; ++i) keys[i] = (key_at(first + i) ^ zero) & counts[i];
      });
      sum.add<chunk>(keys, series_);
    }
    return sum.total().negated_if(run.to < run.from);
  }

  Series series_{};
  int stages_ = 0, row_shift_ = 0;
  Stage all_[max_stages];
};

}  // namespace ordstat
