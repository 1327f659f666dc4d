// The share of a span's weight that lies on one side of a limit: exact, and rounded once.
#pragma once

#include "base/spans.hpp"
#include "questions/exact_sum.hpp"
#include "weights/amount.hpp"

namespace ordstat {

// The double nearest to part / total, or 0 if the total is 0.
template <int Words>
double ratio_of(Amount<Words> part, Amount<Words> total) {
  if (total < Amount<Words>{{uint64_t(1) << 53}})
    return double(int64_t(part.word[0])) / double(std::max<int64_t>(1, total.word[0]));
  ExactSum dividend, divisor;
  for (int i = 0; i < Words; ++i) {
    if (part.word[i]) dividend.add_bits(part.word[i], 64 * i, 1);
    if (total.word[i]) divisor.add_bits(total.word[i], 64 * i, 1);
  }
  return dividend.over(divisor, 0).rounded();
}

// One limit for all the spans, or one for each.
struct SpanLimits {
  Series given;

  bool are_shared() const { return given.size == 1; }
  Key operator[](int64_t i) const { return given.key(are_shared() ? 0 : i); }
};

// Asks for the share of the weight whose values are not above a limit, or else `above` it.
struct ShareQuestion {
  SpanLimits limits;
  bool above;
  double* out;

  template <class A>
  void found(int64_t i, A at_most, A total) const {
    out[i] = ratio_of(above ? total - at_most : at_most, total);
  }
};

// Two running totals, of all the weights and of those up to the limit. Nothing is sorted.
// They slide from a span to the next while the limit stays the same, and else begin afresh.
template <class A>
class RunningShares {
 public:
  RunningShares(const Series& series, const uint64_t* weights, WeightScale scale)
      : series_(series), weights_(weights), scale_(scale) {}

  void answer(const Spans& spans, const ShareQuestion& question) {
    for (int64_t i = 0, start = 0, stop = 0; i < spans.size; ++i) {
      const int64_t new_start = spans.starts[i], new_stop = spans.stops[i];
      const int64_t moves = std::abs(new_start - start) + std::abs(new_stop - stop);
      const Key limit = question.limits[i];
      if (std::exchange(limit_, limit) != limit || moves > new_stop - new_start)
        at_most_ = total_ = {}, start = stop = new_start;
      change(std::min(start, new_start), std::max(start, new_start), new_start < start);
      change(std::min(stop, new_stop), std::max(stop, new_stop), stop < new_stop);
      start = new_start, stop = new_stop;
      question.found(i, at_most_, total_);
      pacer_.spend(tree_step + std::min(moves, stop - start));
    }
  }

 private:
  void change(int64_t start, int64_t stop, bool enters) {
    interruptibly(stop - start, [&](int64_t begin, int64_t end) {
      const auto [at_most, total] = weigh(start + begin, start + end);
      at_most_ = enters ? at_most_ + at_most : at_most_ - at_most;
      total_ = enters ? total_ + total : total_ - total;
    });
  }

  ORDSTAT_LOOP std::pair<A, A> weigh(int64_t start, int64_t stop) const {
    A at_most, total;
    series_.scan(start, stop, [&, *this](int64_t i, Key key, bool absent) {
      const A amount = scale_.amount_of<A>(weights_[i]).kept_if(!absent);
      at_most = at_most + amount.kept_if(key <= limit_), total = total + amount;
    });
    return {at_most, total};
  }

  Series series_;
  const uint64_t* weights_;
  WeightScale scale_;
  Key limit_ = 0;
  A at_most_, total_;
  Pacer pacer_;
};

}  // namespace ordstat
