// Exact means of whole spans, with or without weights. Nothing has to be sorted for them.
//
// Two exact sums follow the spans: one of the weights, and one of the products. They slide from a
// span to the next, or begin afresh, or begin from totals that were kept along the series.
#pragma once

#include <array>
#include <vector>

#include "base/spans.hpp"
#include "questions/exact_sum.hpp"
#include "simd/vec.hpp"
#include "weights/amount.hpp"

namespace ordstat {

class Means {
 public:
  // Without bits, every weight is 1. Keeping totals makes any span as quick as a short one.
  Means(const Series& series, Weights weights, bool keeps_totals)
      : series_(series), weights_(weights) {
    Totals totals;
    for (int64_t row = 0; keeps_totals && row <= series.size; row += rows_apart) {
      kept_.push_back({{totals.products.saved(), totals.weights.saved()}, totals.infinities});
      add(totals, row, std::min(series.size, row + rows_apart), 1);
      if (row % work_between_checkpoints == 0) checkpoint();
    }
  }

  const Series& series() const { return series_; }
  int64_t bytes() const {
    int64_t total = kept_.capacity() * sizeof(SavedSums);
    for (const SavedSums& kept : kept_) total += kept.sums[0].bytes() + kept.sums[1].bytes();
    return total;
  }

  bool covers(int64_t start, int64_t stop) const {
    return stop <= series_.size && stop - start <= max_length;
  }

  // Writes the bits of a double, or the ticks of a time. A span without weight gets 0.
  void find(const Spans& spans, uint64_t* out) const {
    Totals totals;
    Pacer pacer;
    for (int64_t i = 0, start = 0, stop = 0; i < spans.size; ++i) {
      const int64_t new_start = spans.starts[i], new_stop = spans.stops[i];
      const int64_t moves = std::abs(new_start - start) + std::abs(new_stop - stop);
      const bool jumps = !kept_.empty() && new_stop - new_start > 2 * rows_apart;
      if (moves > (jumps ? 2 * rows_apart : new_stop - new_start)) {
        totals.clear();
        start = stop = new_start;
        if (jumps) start = add_kept(totals, new_start, -1), stop = add_kept(totals, new_stop, 1);
      }
      add(totals, std::min(start, new_start), std::max(start, new_start),
          start < new_start ? -1 : 1);
      add(totals, std::min(stop, new_stop), std::max(stop, new_stop), stop < new_stop ? 1 : -1);
      start = new_start, stop = new_stop;
      out[i] = mean_of(totals);
      pacer.spend(tree_step + std::min(moves, stop - start));
    }
  }

 private:
  static constexpr int64_t rows_apart = 128;
  static constexpr int least_exponent = -1074, exponent_of_infinity = 972;

  using Infinities = std::array<int64_t, 2>;  // how many values are +inf, and how many -inf

  struct Totals {
    ExactSum products, weights;  // in units of the least float: squared, and as it is
    Infinities infinities = {};

    void clear() { products.clear(), weights.clear(), infinities = {}; }
  };

  struct SavedSums {
    ExactSum::Saved sums[2];
    Infinities infinities;
  };

  // Adds the totals of the rows before one near this, and returns that.
  int64_t add_kept(Totals& totals, int64_t row, int sign) const {
    const SavedSums& kept = kept_[row / rows_apart];
    totals.products.add(kept.sums[0], sign);
    totals.weights.add(kept.sums[1], sign);
    for (const int side : {0, 1}) totals.infinities[side] += sign * kept.infinities[side];
    return row - row % rows_apart;
  }

  void add(Totals& totals, int64_t start, int64_t stop, int sign) const {
    constexpr int64_t piece = 256;
    for (int64_t first = start; first < stop; first += piece) {
      Key keys[piece];
      uint64_t weights[piece];
      const int64_t size = std::min(piece, stop - first);
      series_.scan(first, first + size, [&](int64_t i, Key key, bool absent) {
        keys[i - first] = key, weights[i - first] = !absent;
      });
      for (int64_t i = 0; weights_.bits && i < size; ++i) weights[i] *= weights_.bits[first + i];
      if (weights_.bits || !add_alike(totals, keys, weights, size, sign))
        add_each(totals, keys, weights, size, sign);
      if ((first - start + piece) % work_between_checkpoints == 0) checkpoint();
    }
  }

  bool is_negative(Key key) const { return (series_.type != Type::u64) & (key < 0); }

  Binary size_of(Key key) const {
    const uint64_t bits = series_.type == Type::u64 ? uint64_t(key ^ lowest_key) : magnitude(key);
    return series_.is_real() ? Binary::of_double(bits) : Binary{bits, 0};
  }

  ORDSTAT_LOOP void add_each(Totals& totals, const Key* keys, const uint64_t* weights, int64_t size,
                             int sign) const {
    for (int64_t i = 0; i < size; ++i) {
      const Binary weight = weights_.value_of(weights[i]), value = size_of(keys[i]);
      if (!weight.mantissa) continue;
      totals.weights.add_bits(weight.mantissa, weight.exponent - least_exponent, sign);
      if (value.exponent == exponent_of_infinity) totals.infinities[keys[i] < 0] += sign;
      if (value.exponent == exponent_of_infinity || !value.mantissa) continue;
      const Amount<2> product = Amount<2>::product_of(value.mantissa, weight.mantissa);
      for (const int word : {0, 1})
        totals.products.add_bits(product.word[word],
                                 value.exponent + weight.exponent - 2 * least_exponent + 64 * word,
                                 sign * (1 - 2 * is_negative(keys[i])));
    }
  }

  // For weights of 0 or 1, with vectors. Returns false unless the values are of about one size.
  ORDSTAT_LOOP bool add_alike(Totals& totals, const Key* keys, const uint64_t* weights,
                              int64_t size, int sign) const {
    int64_t lowest = exponent_of_infinity, highest = least_exponent, rows = 0, digits[3] = {};
    for (int64_t i = 0; i < size; ++i) {
      const Binary value = size_of(keys[i]);
      const bool counts = weights[i] & (value.mantissa != 0);
      lowest = lesser<int64_t>(lowest, counts ? value.exponent : exponent_of_infinity);
      highest = greater<int64_t>(highest, counts ? value.exponent : least_exponent);
    }
    if (highest == exponent_of_infinity || highest - lowest > 63) return false;
    for (int64_t i = 0; i < size; ++i) {
      const Binary value = size_of(keys[i]);
      const uint64_t bits = value.mantissa & (0 - weights[i]),
                     shift = (value.exponent - lowest) & 63;
      const uint64_t parts[] = {uint32_t(bits << shift), bits << shift >> 32,
                                bits >> 1 >> (63 - shift)};
      const int64_t flip = -int64_t(is_negative(keys[i]));
      for (int d = 0; d < 3; ++d) digits[d] += (int64_t(parts[d]) ^ flip) - flip;
      rows += weights[i];
    }
    for (int d = 0; d < 3; ++d)
      if (digits[d])
        totals.products.add_bits(magnitude(digits[d]),
                                 unsigned(lowest - 2 * least_exponent + 32 * d),
                                 digits[d] < 0 ? -sign : sign);
    totals.weights.add_bits(rows, -least_exponent, sign);
    return true;
  }

  uint64_t mean_of(const Totals& totals) const {
    if (const auto [rising, falling] = totals.infinities; rising || falling) {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      return std::bit_cast<uint64_t>(!falling  ? infinity
                                     : !rising ? -infinity
                                               : gap_mark<double>());
    }
    const LeadingBits mean = totals.products.over(totals.weights, least_exponent);
    return series_.type == Type::ticks ? mean.truncated() : std::bit_cast<uint64_t>(mean.rounded());
  }

  Series series_;
  Weights weights_;
  std::vector<SavedSums> kept_;
};

}  // namespace ordstat
