// One rank, or a few neighbouring ones, of every window of a fixed width, by min and max alone.
//
// The series is cut into one stretch per vector lane, and each stretch into blocks one window
// long. Every window is then a suffix of one block and a prefix of the next. Suffixes and prefixes
// are kept sorted by insertion, and the k-th of two sorted lists is the least of the maxima of
// their opposite entries. Only entries that could still become the answer are kept, which makes
// about k * (w - k) / w of them a step: one for a minimum (this is then van Herk's method), and a
// quarter of the window for a median.
//
// A NaN spoils only the windows that contain it. Which of two equal zeros comes out is not defined.
#pragma once

#include <vector>

#include "base/buffer.hpp"
#include "simd/vec.hpp"

namespace ordstat {

template <class T, int Ranks>
class Lanes {
 public:
  // Finds the ranks from `rank` to `rank + Ranks - 1`.
  Lanes(int64_t width, int64_t rank)
      : width_(width), rank_(rank), rows_((min_rows + width - 1) / width * width) {
    int64_t size = 0;
    for (int64_t length = 0; length <= width; ++length) {
      const int64_t first = std::max<int64_t>(0, rank - (width - length));
      const int64_t stop = std::min(length, rank + Ranks);
      lists_.push_back({first, stop, size + Ranks - first});
      size += Ranks + stop - first + tops;
    }
    for (Buffer<V>& table : suffixes_) {
      table.reserve(size);
      for (const List& list : lists_) {
        std::fill_n(&table[list.origin + list.first - Ranks], Ranks, broadcast(bottom<T>));
        std::fill_n(&table[list.origin + list.stop], tops, broadcast(top<T>));
      }
    }
    std::fill_n(prefix_.reserve(rank + Ranks + 1), rank + Ranks + 1, broadcast(bottom<T>));
    std::fill_n(input_.reserve(rows_ + 1), rows_ + 1, broadcast(bottom<T>));
    output_.reserve(Ranks * rows_);
  }

  // Reads count + width - 1 values, and writes `count` answers for each rank.
  void run(const T* values, int64_t count, T* const* answers) {
    if (count >= rows_) return run_stretches(values, count, answers);
    std::vector<T> padded(rows_ + width_), spare(Ranks * rows_);
    std::copy_n(values, count + width_ - 1, padded.begin());
    T* spares[Ranks];
    for (int r = 0; r < Ranks; ++r) spares[r] = &spare[r * rows_];
    run_stretches(padded.data(), rows_, spares);
    for (int r = 0; r < Ranks; ++r) std::copy_n(spares[r], count, answers[r]);
  }

 private:
  using V = Vec<T>;
  static constexpr int64_t lanes = V::lanes;
  static constexpr int64_t min_rows = 32;  // short turns keep memory busy while the lanes compute
  static constexpr int tops = std::max(1, Ranks - 1);

  // A sorted list of some length keeps its entries [first, stop). A suffix has entry j at
  // origin + j of its table, with `bottom` before the first and `top` after the last.
  struct List {
    int64_t first, stop, origin;
  };

  ORDSTAT_LOOP void run_stretches(const T* values, int64_t count, T* const* answers) {
    // Stretches overlap a little where the count does not divide evenly.
    const int64_t stretch = ((count - 1) / (lanes * rows_) + 1) * rows_;
    int64_t starts[lanes];
    for (int i = 0; i < lanes; ++i) starts[i] = i * (count - stretch) / (lanes - 1);

    V *const input = input_.data(), *older = suffixes_[0].data(), *newer = suffixes_[1].data();
    // The first block lacks its first value, which no window has.
    gather(values, starts, input + 1);
    sort_suffixes(input, older);
    for (int64_t done = 0; done < stretch; done += rows_) {
      gather(values + done + width_ - 1, starts, input);
      for (int64_t row = 0; row < rows_; row += width_) {
        run_block(input + row, older, newer, output_.data() + row);
        std::swap(older, newer);
      }
      for (int r = 0; r < Ranks; ++r)
        scatter(output_.data() + r * rows_, starts, answers[r] + done);
    }
  }

  // Answers the windows that end in a block, from its prefixes and the last block's suffixes, and
  // meanwhile sorts its own suffixes. The two chains of work overlap.
  void run_block(const V* block, const V* old_suffixes, V* new_suffixes, V* output) {
    const int64_t width = width_, rank = rank_, rows = rows_;
    const List* const lists = lists_.data();
    V* const prefix = prefix_.data() + 1;
    for (int64_t length = 1; length <= width; ++length) {
      const auto [first, stop, origin] = lists[length];
      const List rest = lists[width - length];
      const V* suffix = old_suffixes + rest.origin;
      const V* shorter = new_suffixes + lists[length - 1].origin;
      const V ahead = block[length - 1], behind = block[width - length];
      if (length == stop) prefix[length - 1] = broadcast(top<T>);
      V best[Ranks], prefix_before = prefix[first - 1], suffix_before = shorter[first - 1];
      unrolled<Ranks>([&](int r) { best[r] = suffix[std::min(rank + r, rest.stop)]; });
      for (int64_t j = first; j < stop; ++j) {
        new_suffixes[origin + j] = inserted(suffix_before, shorter[j], behind);
        const V entry = prefix[j] = inserted(prefix_before, prefix[j], ahead);
        unrolled<Ranks>(
            [&](int r) { best[r] = min(best[r], max(entry, suffix[rank + r - 1 - j])); });
      }
      unrolled<Ranks>([&](int r) { output[r * rows + length - 1] = best[r]; });
    }
  }

  void sort_suffixes(const V* block, V* suffixes) const {
    for (int64_t length = 1; length <= width_; ++length) {
      const auto [first, stop, origin] = lists_[length];
      const V *shorter = suffixes + lists_[length - 1].origin, behind = block[width_ - length];
      V before = shorter[first - 1];
      for (int64_t j = first; j < stop; ++j)
        suffixes[origin + j] = inserted(before, shorter[j], behind);
    }
  }

  // An entry of a sorted list once `value` is in it, from the old entry and the one before that.
  static V inserted(V& before, V entry, V value) {
    return max(std::exchange(before, entry), min(entry, value));
  }

  void gather(const T* values, const int64_t* starts, V* rows) const {
    transposing<T>(
        rows_, [=](int64_t row, int i) { return V::load(values + starts[i] + row); },
        [=](int64_t row, int i, V v) { rows[row + i] = v; });
  }

  void scatter(const V* rows, const int64_t* starts, T* answers) const {
    transposing<T>(
        rows_, [=](int64_t row, int i) { return rows[row + i]; },
        [=](int64_t row, int i, V v) { v.store(answers + starts[i] + row); });
  }

  int64_t width_, rank_;
  int64_t rows_;             // rows that are transposed in one turn: a whole number of blocks
  std::vector<List> lists_;  // by length
  Buffer<V> prefix_, suffixes_[2], input_, output_;
};

}  // namespace ordstat
