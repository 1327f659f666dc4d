// Running totals by block of positions and by bucket, for the grid.
//
// Row r stands for each bucket's total amount in the blocks before block r. An amount is 1 for
// counts, and a value's term for sums. An edit would change all later rows, each a cache miss.
// Invariant: so only every 32nd row, a head, holds that total, and the rows up to the next head
// hold what they add to it.
#pragma once

#include <algorithm>
#include <vector>

#include "index/slots.hpp"

namespace ordstat {

// What a table is made from: the entries in order, and the bucket of each slot.
struct BucketedSlots {
  const Slots& slots;
  std::vector<uint16_t> bucket_of;
};

template <class T>
class BlockTable {
 public:
  explicit BlockTable(const BucketedSlots& entries) : entries_(entries), slots_(entries.slots) {}

  bool empty() const { return cells_.empty(); }
  bool equals(const BlockTable& other) const { return cells_ == other.cells_; }

  template <class Amount>
  void build(int64_t buckets, Amount amount) {
    columns_ = buckets;
    std::vector<T> cells;
    make_blank(cells, rows() * columns_);
    for (int64_t r = 1; r < rows(); ++r) {
      fill_row(&cells[r * columns_], r, amount);
      checkpoint();
    }
    cells_ = std::move(cells);
    rebase(0, -1);
  }

  // Follows the split of a block. The entry that caused it must still be in bucket 0.
  template <class Amount>
  void split(int64_t block, Amount amount) {
    if (cells_.size() + columns_ > cells_.capacity())
      cells_.reserve(cells_.size() + (rows() / 8 + 1) * columns_);
    rebase(head_of(block), 1);
    cells_.insert(cells_.begin() + (block + 1) * columns_, columns_, T{});
    fill_row(&cell(block + 1, 0), block + 1, amount);
    rebase(head_of(block), -1);
  }

  void add(int64_t position, int64_t bucket, T amount) {
    int64_t r = slots_.block_at(position) + 1;
    for (; r < rows() && r % group; ++r) cell(r, bucket) += amount;
    for (; r < rows(); r += group) cell(r, bucket) += amount;
  }

  // Records that some slots have gone from one bucket to another.
  template <class Amount>
  void move(const std::vector<int32_t>& slots, int64_t from, int64_t to, Amount amount) {
    std::vector<T> by_block(rows());
    for (const int32_t slot : slots)
      by_block[slots_.block_at(slots_.position(slot))] += amount(slot);
    T moved{}, moved_at_head{};
    for (int64_t r = 1; r < rows(); ++r) {
      moved += by_block[r - 1];
      const T change = r % group ? moved - moved_at_head : (moved_at_head = moved);
      cell(r, from) = cell(r, from) - change;
      cell(r, to) += change;
    }
  }

  // The totals of the first `buckets` buckets over the positions [start, stop).
  template <class Amount>
  void between(int64_t start, int64_t stop, Amount amount, int64_t buckets,
               std::vector<T>& result) const {
    const int64_t first = nearest_row(start), last = nearest_row(stop);
    result.resize(buckets);
    T* totals = result.data();
    const auto [low, low_rest] = parts_of(first);
    const auto [high, high_rest] = parts_of(last);
    for (int64_t b = 0; b < buckets; ++b) totals[b] = high[b] - low[b] + high_rest[b] - low_rest[b];
    const auto correct = [&, bucket_of = entries_.bucket_of.data()](int64_t from, int64_t to) {
      slots_.each(from, to, [&](int64_t i) { totals[bucket_of[i]] += amount(i); });
      slots_.each(to, from,
                  [&](int64_t i) { totals[bucket_of[i]] = totals[bucket_of[i]] - amount(i); });
    };
    if (first == last) return correct(start, stop);
    correct(start, slots_.start_of(first));
    correct(slots_.start_of(last), stop);
  }

 private:
  static constexpr int64_t group = 32;

  static int64_t head_of(int64_t row) { return row - row % group; }
  int64_t rows() const { return slots_.blocks(); }
  T& cell(int64_t row, int64_t bucket) { return cells_[row * columns_ + bucket]; }

  // Two rows that add up to this one's totals. Row 0 is all zeros.
  std::pair<const T*, const T*> parts_of(int64_t row) const {
    return {&cells_[head_of(row) * columns_], &cells_[(row % group ? row : 0) * columns_]};
  }

  // From this head on, adds each head to its rows, or with a negative sign takes it away again.
  void rebase(int64_t first, int sign) {
    const int64_t columns = columns_, stop = cells_.size() / columns;
    for (int64_t r = first; r < stop; ++r) {
      T *row = &cell(r, 0), *head = &cell(head_of(r), 0);
      for (int64_t b = 0; row != head && b < columns; ++b)
        row[b] = sign > 0 ? row[b] + head[b] : row[b] - head[b];
    }
  }

  template <class Amount>
  void fill_row(T* row, int64_t r, Amount amount) const {
    std::copy_n(row - columns_, columns_, row);
    slots_.each(slots_.start_of(r - 1), slots_.start_of(r),
                [&](int64_t slot) { row[entries_.bucket_of[slot]] += amount(slot); });
    row[0] = T{};
  }

  int64_t nearest_row(int64_t position) const {
    const int64_t row = slots_.block_at(position);
    const bool is_late = 2 * position > slots_.start_of(row) + slots_.start_of(row + 1);
    return std::min(rows() - 1, row + is_late);
  }

  const BucketedSlots& entries_;
  const Slots& slots_;
  std::vector<T> cells_;
  int64_t columns_ = 0;
};

}  // namespace ordstat
