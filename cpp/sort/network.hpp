// Sorts 64-bit words with a bitonic network: no branch depends on the data.
//
// The words are laid out as rows of one vector each, and the sorted order runs down the first
// lane, then down the second, and so on. Nearly every comparison is then between two whole rows.
// Only the last few merges cross lanes, and one transposition restores the usual layout.
//
// Words must lie in [min_word, max_word), where they order the same as integers and as doubles.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "base/buffer.hpp"
#include "base/interrupt.hpp"
#include "simd/vec.hpp"

namespace ordstat {

constexpr uint64_t min_word = uint64_t(1) << 61, max_word = uint64_t(1) << 62;

namespace network {

using Row = Vec<SortLane>;
constexpr int lanes = Row::lanes;
constexpr int held = 8;               // rows kept in registers: three stages for one trip to memory
constexpr int64_t cached_rows = 256;  // rows that fit well into the first-level cache

// Merges N rows in registers. They are bitonic, or two sorted halves if `Mirror`.
template <int N, bool Mirror>
ORDSTAT_INLINE void merge_held(Row* rows) {
  if constexpr (N > 1) {
    unrolled<N / 2>([&](int i) { order(rows[i], rows[Mirror ? N - 1 - i : N / 2 + i]); });
    merge_held<N / 2, false>(rows);
    merge_held<N / 2, false>(rows + N / 2);
  }
}

template <int N>
ORDSTAT_INLINE void sort_held(Row* rows) {
  if constexpr (N > 1) {
    sort_held<N / 2>(rows);
    sort_held<N / 2>(rows + N / 2);
    merge_held<N, true>(rows);
  }
}

// The first log2(N) stages of merging each run of rows, which leave N bitonic parts in order.
template <int N, bool Mirror>
ORDSTAT_LOOP void split_runs(Row* rows, int64_t count, int64_t run) {
  const int64_t part = run / N;
  for (Row* first = rows; first < rows + count; first += run) {
    for (int64_t i = 0; i < part; ++i) {
      Row* lower = first + i;
      Row* upper = Mirror ? first + part - 1 - i : lower;
      Row group[N];
      unrolled<N>([&](int j) { group[j] = (j < N / 2 ? lower : upper)[j * part]; });
      merge_held<N, Mirror>(group);
      unrolled<N>([&](int j) { (j < N / 2 ? lower : upper)[j * part] = group[j]; });
    }
  }
}

// Merges each run of rows, lane by lane.
template <bool Mirror>
void merge_runs(Row* rows, int64_t count, int64_t run) {
  if (run == 2) return split_runs<2, Mirror>(rows, count, 2);
  if (run == 4) return split_runs<4, Mirror>(rows, count, 4);
  if (run == held) return split_runs<held, Mirror>(rows, count, held);
  const int64_t piece = std::min(count, std::max(run, cached_rows));
  for (Row* first = rows; first < rows + count; first += piece) {
    split_runs<held, Mirror>(first, piece, run);
    merge_runs<false>(first, piece, run / held);
  }
}

ORDSTAT_LOOP inline void sort_short_runs(Row* rows, int64_t count) {
  for (Row* first = rows; first < rows + count; first += held) {
    Row group[held];
    unrolled<held>([&](int j) { group[j] = first[j]; });
    sort_held<held>(group);
    unrolled<held>([&](int j) { first[j] = group[j]; });
  }
}

inline void sort_each_lane(Row* rows, int64_t count) {
  if (count > cached_rows) {
    sort_each_lane(rows, count / 2);
    sort_each_lane(rows + count / 2, count / 2);
    return merge_runs<true>(rows, count, count);
  }
  sort_short_runs(rows, count);
  for (int64_t run = 2 * held; run <= count; run *= 2) merge_runs<true>(rows, count, run);
}

// The stages of a merge that compare lanes `Gap` or fewer apart within one row.
template <int Gap>
ORDSTAT_INLINE Row merge_within(Row row) {
  if constexpr (Gap == 0) {
    return row;
  } else {
    const Row other = swap_lanes<Gap>(row);
    return merge_within<Gap / 2>(blend_lanes<Gap>(min(row, other), max(row, other)));
  }
}

// Merges sorted groups of `Group` lanes in pairs, until all lanes are one group.
template <int Group>
void merge_lanes(Row* rows, int64_t count) {
  if constexpr (Group < lanes) {
    constexpr int mirror = 2 * Group - 1;
    for (Row *top = rows, *bottom = rows + count - 1; top < bottom; ++top, --bottom) {
      Row low = *top, high = swap_lanes<mirror>(*bottom);
      order(low, high);
      *top = merge_within<Group / 2>(blend_lanes<Group>(low, high));
      *bottom = merge_within<Group / 2>(swap_lanes<mirror>(blend_lanes<Group>(high, low)));
    }
    merge_runs<false>(rows, count, count);
    merge_lanes<2 * Group>(rows, count);
  }
}

// Transposes the rows back into the usual order.
ORDSTAT_LOOP inline void write_out(const Row* rows, int64_t count, uint64_t* words, int64_t size) {
  for (int64_t i = 0; i < count; i += lanes) {
    Row square[lanes];
    unrolled<lanes>([&](int j) { square[j] = rows[i + j]; });
    transpose(square);
    unrolled<lanes>([&](int lane) {
      const int64_t at = lane * count + i;
      if (at + lanes <= size) {
        square[lane].store(words + at);
      } else if (at < size) {
        const Row last = square[lane];
        std::memcpy(words + at, &last, (size - at) * sizeof(uint64_t));
      }
    });
  }
}

inline void sort(uint64_t* words, int64_t size, Buffer<Row>& scratch) {
  const int64_t count = std::max<int64_t>(held, std::bit_ceil(uint64_t(size)) / lanes);
  Row* rows = scratch.reserve(count);
  const int64_t whole_rows = size / lanes;
  for (int64_t i = 0; i < whole_rows; ++i) rows[i] = Row::load(words + i * lanes);
  std::fill(rows + whole_rows, rows + count, broadcast(std::bit_cast<SortLane>(max_word)));
  std::memcpy(rows + whole_rows, words + whole_rows * lanes, size % lanes * sizeof(uint64_t));

  sort_each_lane(rows, count);
  merge_lanes<1>(rows, count);
  write_out(rows, count, words, size);
}

}  // namespace network

// Sorts words, keeping its working memory from one call to the next.
class WordSorter {
 public:
  // A network sorts up to `piece` words at once. Longer inputs are merged from such pieces.
  explicit WordSorter(int64_t piece) : piece_(piece) {}

  void sort(uint64_t* words, int64_t size) {
    if (size <= 8) return insertion_sort(words, size);
    if (size <= piece_) {
      if (std::is_sorted(words, words + size)) return;  // either test fails at once on most data
      if (std::is_sorted(words, words + size, std::greater()))
        return std::reverse(words, words + size);
      return network::sort(words, size, rows_);
    }
    const int64_t middle = std::bit_floor(uint64_t(size - 1));
    sort(words, middle);
    checkpoint();
    sort(words + middle, size - middle);
    merge(words, middle, size);
  }

 private:
  static void insertion_sort(uint64_t* words, int64_t size) {
    for (int64_t i = 1; i < size; ++i)
      for (int64_t j = i; j > 0 && words[j] < words[j - 1]; --j) std::swap(words[j], words[j - 1]);
  }

  // Sets the second part aside, and merges from the top down.
  static void merge(uint64_t* words, int64_t middle, int64_t size) {
    int64_t left = middle, right = size - middle;
    const Buffer<uint64_t> aside(right);
    interruptibly(right, [&](int64_t begin, int64_t end) {
      std::copy(words + middle + begin, words + middle + end, aside.data() + begin);
    });
    interruptibly(size, [&](int64_t begin, int64_t end) {
      for (int64_t steps = end - begin; steps && left && right; --steps) {
        const uint64_t a = words[left - 1], b = aside[right - 1];
        words[left + right - 1] = std::max(a, b);
        left -= a > b;
        right -= a <= b;
      }
    });
    std::copy_n(aside.data(), right, words);
  }

  int64_t piece_;
  Buffer<network::Row> rows_;
};

}  // namespace ordstat
