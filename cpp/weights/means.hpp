// Exact means and sums of whole spans, with or without weights. Nothing has to be sorted for them.
//
// Two exact sums follow the spans: one of the weights, and one of the products. They slide from a
// span to the next, or begin afresh, or begin from totals that were kept along the series.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "base/spans.hpp"
#include "questions/exact_sum.hpp"
#include "simd/vec.hpp"
#include "weights/amount.hpp"

namespace ordstat {

class Means {
  using Infinities = std::array<int64_t, 2>;  // how many values are +inf, and how many -inf

 public:
  struct Totals {
    ExactSum products, weights;  // in units of the least float: squared, and as it is
    Infinities infinities = {};

    void clear() { products.clear(), weights.clear(), infinities = {}; }

    // The bits of a double, or the ticks of a time. Without weight it is 0.
    uint64_t mean(const Series& series) const {
      if (infinities[0] || infinities[1]) return infinite();
      const LeadingBits mean = products.over(weights, least_exponent);
      return series.type == Type::ticks ? mean.truncated()
                                        : std::bit_cast<uint64_t>(mean.rounded());
    }

    // The bits of a double for floats, and else of an integer if it fits. Each weight counts in
    // parts of which so many make 1.
    std::optional<uint64_t> sum(const Series& series, uint64_t parts) const {
      if (infinities[0] || infinities[1]) return infinite();
      ExactSum divisor;
      divisor.add_bits(parts, -least_exponent, 1);
      const LeadingBits sum = products.over(divisor, least_exponent);
      if (series.is_real()) return std::bit_cast<uint64_t>(sum.rounded());
      const uint64_t bits = sum.truncated();
      const bool fits = sum.exponent < 0 || !sum.bits || (!sum.exponent && series.is_unsigned()) ||
                        (!sum.exponent && sum.is_negative && Key(bits) == lowest_key &&
                         series.type != Type::ticks);
      return fits ? std::optional(bits) : std::nullopt;
    }

   private:
    uint64_t infinite() const {
      constexpr double infinity = std::numeric_limits<double>::infinity();
      const auto [rising, falling] = infinities;
      return std::bit_cast<uint64_t>(!falling  ? infinity
                                     : !rising ? -infinity
                                               : gap_mark<double>());
    }
  };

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
    each_total(spans, [&](int64_t i, const Totals& totals) { out[i] = totals.mean(series_); });
  }

  // Calls visit(i, totals) with the exact totals of each span.
  template <class Visit>
  void each_total(const Spans& spans, Visit visit) const {
    Totals totals;
    Pacer pacer;
    for (int64_t i = 0, start = 0, stop = 0; i < spans.size; ++i) {
      const int64_t new_start = spans.starts[i], new_stop = spans.stops[i];
      const int64_t moves = std::abs(new_start - start) + std::abs(new_stop - stop);
      if (moves > std::min(new_stop - new_start, most_added())) {
        totals.clear();
        add_span(totals, new_start, new_stop);
      } else {
        move(totals, start, new_start, -1), move(totals, stop, new_stop, 1);
      }
      start = new_start, stop = new_stop;
      visit(i, totals);
      pacer.spend(tree_step + std::min(moves, stop - start));
    }
  }

  void add_span(Totals& totals, int64_t start, int64_t stop) const {
    if (stop - start <= most_added()) return add(totals, start, stop, 1);
    move(totals, add_kept(totals, start, -1), start, -1);
    move(totals, add_kept(totals, stop, 1), stop, 1);
  }

  void add_value(Totals& totals, Key key, uint64_t weight) const {
    add_each(totals, &key, &weight, 1, 1);
  }

 private:
  static constexpr int64_t rows_apart = 128;
  static constexpr int least_exponent = -1074, exponent_of_infinity = 972;

  struct SavedSums {
    ExactSum::Saved sums[2];
    Infinities infinities;
  };

  // The longest span that is added row by row.
  int64_t most_added() const { return kept_.empty() ? series_.size : rows_apart; }

  // Turns the totals of the rows before one row, added with this sign, into those before another.
  void move(Totals& totals, int64_t from, int64_t to, int sign) const {
    add(totals, std::min(from, to), std::max(from, to), from < to ? sign : -sign);
  }

  // Adds the totals of the rows before one near this, and returns that.
  int64_t add_kept(Totals& totals, int64_t row, int sign) const {
    const int64_t nearest = std::min(row + rows_apart / 2, series_.size) / rows_apart;
    const SavedSums& kept = kept_[nearest];
    totals.products.add(kept.sums[0], sign);
    totals.weights.add(kept.sums[1], sign);
    for (const int side : {0, 1}) totals.infinities[side] += sign * kept.infinities[side];
    return nearest * rows_apart;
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
      const bool is_done = weights_.bits ? add_alike<true>(totals, keys, weights, size, sign)
                                         : add_alike<false>(totals, keys, weights, size, sign);
      if (!is_done) add_each(totals, keys, weights, size, sign);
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

  // For a piece, with vectors. Returns false unless the values are of about one size, and the
  // weights are small and whole. Unless it `Multiplies`, they are 0 or 1.
  template <bool Multiplies>
  ORDSTAT_LOOP bool add_alike(Totals& totals, const Key* keys, const uint64_t* weights,
                              int64_t size, int sign) const {
    if (Multiplies && (weights_.are_real || size < 4)) return false;
    constexpr int places = 3 + Multiplies;
    int64_t lowest = exponent_of_infinity, highest = least_exponent, rows = 0, digits[places] = {};
    uint64_t weight_bits = 0;
    for (int64_t i = 0; i < size; ++i) {
      const Binary value = size_of(keys[i]);
      const bool counts = (weights[i] != 0) & (value.mantissa != 0);
      weight_bits |= weights[i];
      lowest = lesser<int64_t>(lowest, counts ? value.exponent : exponent_of_infinity);
      highest = greater<int64_t>(highest, counts ? value.exponent : least_exponent);
    }
    if (highest == exponent_of_infinity || highest - lowest > 63 || weight_bits >> 22) return false;
    for (int64_t i = 0; i < size; ++i) {
      const Binary value = size_of(keys[i]);
      const uint64_t bits = Multiplies ? value.mantissa : value.mantissa & (0 - weights[i]);
      const uint64_t shift = (value.exponent - lowest) & 63, high = bits >> 1 >> (63 - shift);
      uint64_t parts[] = {uint32_t(bits << shift), bits << shift >> 32,
                          Multiplies ? uint32_t(high) : high, high >> 32};
      for (int d = 0; Multiplies && d < places; ++d)
        parts[d] = uint64_t(uint32_t(parts[d])) * uint32_t(weights[i]);
      const int64_t flip = -int64_t(is_negative(keys[i]));
      for (int d = 0; d < places; ++d) digits[d] += (int64_t(parts[d]) ^ flip) - flip;
      rows += weights[i];
    }
    for (int d = 0; d < places; ++d)
      if (digits[d])
        totals.products.add_bits(magnitude(digits[d]),
                                 unsigned(lowest - 2 * least_exponent + 32 * d),
                                 digits[d] < 0 ? -sign : sign);
    totals.weights.add_bits(rows, -least_exponent, sign);
    return true;
  }

  Series series_;
  Weights weights_;
  std::vector<SavedSums> kept_;
};

}  // namespace ordstat
