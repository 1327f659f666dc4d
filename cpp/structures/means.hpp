// Exact means of whole spans, with or without weights. Nothing has to be sorted for them.
//
// Two exact sums follow the spans: one of the weights, and one of the products. They slide from a
// span to the next, or begin afresh, or begin from totals that were kept along the series.
#pragma once

#include <vector>

#include "base/spans.hpp"
#include "questions/exact_sum.hpp"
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
  static constexpr int least_exponent = -1074;

  using Infinities = std::array<int64_t, 2>;  // how many values are +inf, and how many -inf

  struct Totals {
    ExactSum products, weights;  // in units of the least float: squared, and as it is
    Infinities infinities = {};

    void clear() { products.clear(), weights.clear(), infinities = {}; }
  };

  struct Kept {
    ExactSum::Saved sums[2];
    Infinities infinities;
  };

  // Adds the totals of the rows before one near this, and returns that.
  int64_t add_kept(Totals& totals, int64_t row, int sign) const {
    const Kept& kept = kept_[row / rows_apart];
    totals.products.add(kept.sums[0], sign);
    totals.weights.add(kept.sums[1], sign);
    for (const int side : {0, 1}) totals.infinities[side] += sign * kept.infinities[side];
    return row - row % rows_apart;
  }

  ORDSTAT_LOOP void add(Totals& totals, int64_t start, int64_t stop, int sign) const {
    uint64_t rows = 0;
    const auto add_row = [&, weights = weights_]<class T>(int64_t i, T value, bool absent) {
      const Binary weight = weights.bits ? weights.value_of(weights.bits[i]) : Binary{1, 0};
      if (absent || !weight.mantissa) return;
      if (weights.bits)
        totals.weights.add_bits(weight.mantissa, weight.exponent - least_exponent, sign);
      else ++rows;
      const bool is_negative = !std::is_unsigned_v<T> && key_of(value) < 0;
      Binary size{std::is_unsigned_v<T> ? 0 : magnitude(key_of(value)), 0};
      if constexpr (std::is_unsigned_v<T>) size.mantissa = value;
      if constexpr (std::is_floating_point_v<T>) {
        if (std::isinf(value)) return void(totals.infinities[is_negative] += sign);
        size = Binary::of_double(size.mantissa);
      }
      if (!size.mantissa) return;
      const int shift = size.exponent + weight.exponent - 2 * least_exponent;
      const int side = is_negative ? -sign : sign;
      if (!weights.bits) return totals.products.add_bits(size.mantissa, shift, side);
      const Amount<2> product = Amount<2>::product_of(size.mantissa, weight.mantissa);
      totals.products.add_bits(product.word[0], shift, side);
      totals.products.add_bits(product.word[1], shift + 64, side);
    };
    interruptibly(stop - start, [&](int64_t begin, int64_t end) {
      series_.scan_values(start + begin, start + end, add_row);
    });
    if (rows) totals.weights.add_bits(rows, -least_exponent, sign);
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
  std::vector<Kept> kept_;
};

}  // namespace ordstat
