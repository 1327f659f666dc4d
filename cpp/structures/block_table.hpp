// Running totals by block of positions and by bucket, for the grid.
//
// Invariant: cell (row, bucket) is the total amount of that bucket's positions before
// row * block_size. An amount is 1 for counts, and a value's term for sums.
#pragma once

#include <algorithm>
#include <vector>

#include "base/interrupt.hpp"

namespace ordstat {

template <class T>
class BlockTable {
 public:
  using Ids = std::vector<uint16_t>;

  bool empty() const { return cells_.empty(); }
  bool operator==(const BlockTable&) const = default;

  template <class Amount>
  void build(const Ids& bucket_of, int64_t block_size, int64_t buckets, Amount amount) {
    block_size_ = block_size;
    columns_ = buckets;
    rows_ = int64_t(bucket_of.size()) / block_size + 1;
    std::vector<T> cells;
    make_blank(cells, rows_ * columns_);
    for (int64_t r = 1; r < rows_; ++r) {
      T* row = &cells[r * columns_];
      std::copy_n(row - columns_, columns_, row);
      for (int64_t i = (r - 1) * block_size; i < r * block_size; ++i)
        row[bucket_of[i]] += amount(i);
      row[0] = T{};
      checkpoint();
    }
    cells_ = std::move(cells);
  }

  void add(int64_t position, int64_t bucket, T amount) {
    for (int64_t r = position / block_size_ + 1; r < rows_; ++r) cell(r, bucket) += amount;
  }

  // Records that some positions have gone from one bucket to another.
  template <class Amount>
  void move(const std::vector<int32_t>& positions, int64_t from, int64_t to, Amount amount) {
    std::vector<T> by_block(rows_);
    for (const int32_t position : positions) by_block[position / block_size_] += amount(position);
    T moved{};
    for (int64_t r = 1; r < rows_; ++r) {
      moved += by_block[r - 1];
      cell(r, from) = cell(r, from) - moved;
      cell(r, to) += moved;
    }
  }

  // The totals of the first `buckets` buckets over the positions [start, stop).
  template <class Amount>
  void between(int64_t start, int64_t stop, const Ids& bucket_of, Amount amount, int64_t buckets,
               std::vector<T>& result) const {
    const int64_t first = nearest_row(start), last = nearest_row(stop);
    result.resize(buckets);
    T* totals = result.data();
    const T *low = &cells_[first * columns_], *high = &cells_[last * columns_];
    for (int64_t b = 0; b < buckets; ++b) totals[b] = high[b] - low[b];
    const auto correct = [&](int64_t from, int64_t to) {
      for (int64_t i = from; i < to; ++i) totals[bucket_of[i]] += amount(i);
      for (int64_t i = to; i < from; ++i) totals[bucket_of[i]] = totals[bucket_of[i]] - amount(i);
    };
    if (first == last) return correct(start, stop);
    correct(start, first * block_size_);
    correct(last * block_size_, stop);
  }

 private:
  T& cell(int64_t row, int64_t bucket) { return cells_[row * columns_ + bucket]; }

  int64_t nearest_row(int64_t position) const {
    return std::min(rows_ - 1, (position + block_size_ / 2) / block_size_);
  }

  std::vector<T> cells_;
  int64_t block_size_ = 1, rows_ = 0, columns_ = 0;
};

}  // namespace ordstat
