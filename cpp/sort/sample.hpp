// A few keys from all over a series, sorted, to guess how its values are spread.
//
// A sample may decide how quickly an answer is found, but never what it is.
#pragma once

#include <algorithm>
#include <functional>
#include <span>

#include "base/search.hpp"
#include "sort/ordering.hpp"

namespace ordstat {

// A position in the i-th of some equal parts, at an uneven place so that no period can hide.
inline int64_t sampled_position(int64_t i, int64_t parts, int64_t length) {
  const uint64_t part = (uint64_t(length) << 16) / parts;
  const uint64_t jitter = uint64_t(i * i) * 0x9E3779B97F4A7C15 >> 52;
  return (i * part + (part * jitter >> 12)) >> 16;
}

class Sample {
 public:
  explicit Sample(int64_t sort_piece) : ordering_(sort_piece) {}

  // A missing value gives the highest key.
  void draw(const Series& values, int64_t size) {
    size_ = size;
    Key* keys = keys_.reserve(size);
    for (int64_t i = 0; i < size; ++i) {
      const int64_t at = sampled_position(i, size, values.size);
      keys[i] = values.missing(at) ? highest_key : values.key(at);
    }
    ordering_.sort({Type::i64, keys, nullptr, size});
  }

  std::span<const Key> as_drawn() const { return {keys_.data(), size_t(size_)}; }
  Key sorted(int64_t rank) const { return keys_[ordering_.positions()[rank]]; }

  int64_t present() const {
    return first_where(0, size_, [&](int64_t rank) { return sorted(rank) == highest_key; });
  }

  bool is_in_order() const {
    return std::ranges::is_sorted(as_drawn()) || std::ranges::is_sorted(as_drawn(), std::greater());
  }

  bool has_ties() const {
    for (int64_t rank = present() - 1; rank > 0; --rank)
      if (sorted(rank) == sorted(rank - 1)) return true;
    return false;
  }

 private:
  int64_t size_ = 0;
  Buffer<Key> keys_;
  Ordering ordering_;
};

}  // namespace ordstat
