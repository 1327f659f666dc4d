// One rank, or two neighbouring ones, of every window of a fixed width, by min and max alone.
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

#include <limits>
#include <vector>

#include "base/buffer.hpp"
#include "simd/vec.hpp"

namespace ordstat {

template <class T, int Ranks>
class Lanes {
 public:
  // Finds the ranks from `rank` to `rank + Ranks - 1`.
  Lanes(int64_t width, int64_t rank) : width_(width), rank_(rank), prefix_(rank + Ranks + 1) {
    int64_t size = 0;
    for (int64_t length = 0; length <= width; ++length) {
      const int64_t first = std::max<int64_t>(0, rank - (width - length));
      const int64_t stop = std::min(length, rank + Ranks);
      lists_.push_back({first, stop, size + 2 - first});
      size += stop - first + 3;
    }
    std::fill_n(suffixes_.reserve(size), size, broadcast(bottom));
    for (const List& list : lists_) suffixes_[list.origin + list.stop] = broadcast(top);
  }

  // Reads count + width - 1 values, and writes `count` answers for each rank.
  void run(const T* values, int64_t count, T* const* answers) {
    const int64_t blocks = std::min((count - 1) / (lanes * width_), 256 / width_) + 1;
    const int64_t stretch = ((std::max(blocks * width_, lanes) - 1) / width_ + 1) * width_;
    const int64_t round = lanes * stretch;
    input_.reserve(stretch + width_);
    output_.reserve(Ranks * stretch);
    int64_t done = 0;
    for (; done + round <= count; done += round) run_round(values + done, stretch, answers, done);
    if (done == count) return;

    std::vector<T> padded(round + width_), spare(Ranks * round);
    std::copy(values + done, values + count + width_ - 1, padded.begin());
    T* const spares[] = {spare.data(), spare.data() + (Ranks - 1) * round};
    run_round(padded.data(), stretch, spares, 0);
    for (int r = 0; r < Ranks; ++r) std::copy_n(spares[r], count - done, answers[r] + done);
  }

 private:
  using V = Vec<T>;
  using Limits = std::numeric_limits<T>;
  static constexpr int64_t lanes = V::lanes;
  static constexpr T top = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T bottom = Limits::has_infinity ? -Limits::infinity() : Limits::min();

  // A sorted list of some length keeps its entries [first, stop). A suffix has entry j at
  // origin + j, with two `bottom` before the first and one `top` after the last.
  struct List {
    int64_t first, stop, origin;
  };

  // Calls move(row) for squares of lanes x lanes values that cover `rows` rows.
  template <class Move>
  static void each_square(int64_t rows, Move move) {
    for (int64_t row = 0; row < rows; row += lanes) move(std::min(row, rows - lanes));
  }

  void run_round(const T* values, int64_t stretch, T* const* answers, int64_t offset) {
    V *const input = input_.data(), *const output = output_.data();
    each_square(stretch + width_ - 1, [&](int64_t row) {
      V square[lanes];
      unrolled<lanes>([&](int i) { square[i] = V::load(values + i * stretch + row); });
      transpose(square);
      unrolled<lanes>([&](int i) { input[row + i] = square[i]; });
    });
    for (int64_t row = 0; row < stretch; row += width_) run_block(input + row, output + row, stretch);
    for (int r = 0; r < Ranks; ++r) {
      each_square(stretch, [&, to = answers[r] + offset](int64_t row) {
        V square[lanes];
        unrolled<lanes>([&](int i) { square[i] = output[r * stretch + row + i]; });
        transpose(square);
        unrolled<lanes>([&](int i) { square[i].store(to + i * stretch + row); });
      });
    }
  }

  ORDSTAT_INLINE void run_block(const V* input, V* output, int64_t stretch) {
    const int64_t width = width_, rank = rank_;
    const List* const lists = lists_.data();
    V *const suffixes = suffixes_.data(), *const prefix = prefix_.data() + 1;

    for (int64_t length = 1; length <= width; ++length) {
      const auto [first, stop, origin] = lists[length];
      const V value = input[width - length];
      const V* shorter = suffixes + lists[length - 1].origin;
      V before = shorter[first - 1];
      for (int64_t j = first; j < stop; ++j) {
        const V entry = shorter[j];
        suffixes[origin + j] = max(before, min(entry, value));
        before = entry;
      }
    }

    prefix[-1] = broadcast(bottom);
    for (int64_t length = 0; length < width; ++length) {
      const auto [first, stop, origin] = lists[length];
      const List other = lists[width - length];
      const V* suffix = suffixes + other.origin;
      const V value = input[width - 1 + length];
      V best[Ranks], before = prefix[first - 1];
      unrolled<Ranks>([&](int r) { best[r] = suffix[std::min(rank + r, other.stop)]; });
      for (int64_t j = first; j < stop; ++j) {
        const V entry = prefix[j], sorted = max(before, min(entry, value));
        prefix[j] = sorted;
        before = entry;
        unrolled<Ranks>([&](int r) { best[r] = min(best[r], max(sorted, suffix[rank + r - 1 - j])); });
      }
      if (length < rank + Ranks) prefix[length] = broadcast(top);
      unrolled<Ranks>([&](int r) { output[r * stretch + length] = best[r]; });
    }
  }

  int64_t width_, rank_;
  std::vector<List> lists_;  // by length
  Buffer<V> prefix_, suffixes_, input_, output_;
};

}  // namespace ordstat
