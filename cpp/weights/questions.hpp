// Quantiles and the MAD of weighted spans. A value of weight w stands for w units, laid end to end
// in the order of the values, and each question is written once against a span that has:
//
//   total()                        how many units it has
//   rank_at(unit, mark)            the rank of the value that has this unit, counted from 0
//   rank_after(rank, unit)         the same, where the last call with mark 0 gave this rank or less
//   weight_below(rank, mark)       how many units come before that rank
//   weight_at_most(key)            how many units have at most this key
//   position(rank), key(rank)      of a rank
//
// Ranks are those of the whole structure, so not each is in the span. A structure may keep a few
// marks, so that a question near the last one with the same mark is quick. One that does not sort
// has no ranks, and gives in their place the units [below, through) of all the rows of one value.
#pragma once

#include "questions/deviation.hpp"
#include "weights/amount.hpp"

namespace ordstat {

// The whole part of a number of units, and whether that is all of it.
template <class A>
struct Units {
  A whole;
  bool is_whole;
};

// q of a total that is not 0. If it `may_round`, the total alone decides that, and not its unit.
template <int Words, class A = Amount<Words>>
ORDSTAT_INLINE Units<A> share_of(Amount<Words> total, double q, bool may_round) {
  if (q == 0.5) return {total >> 1, total.word[0] % 2 == 0};
  const int zeros = total.trailing_zeros();
  const A odd = total >> zeros;
  if (may_round && odd < A{{uint64_t(1) << 53}}) {  // a double, so as in NumPy
    Binary product = Binary::of_double(std::bit_cast<uint64_t>(q * double(int64_t(odd.word[0]))));
    product.exponent += zeros;
    return {A::of(product),
            !product.mantissa || product.exponent + std::countr_zero(product.mantissa) >= 0};
  }
  constexpr uint32_t billion = 1'000'000'000;
  const Amount<Words + 1> wide = total.template resized<Words + 1>();
  if (const int64_t decimals = int64_t(q * billion + 0.5); double(decimals) / billion == q) {
    Amount<Words + 1> product = wide * decimals;
    const bool is_whole = !product.template divide<billion>();
    return {product.template resized<Words>(), is_whole};
  }
  const Binary factor = Binary::of_double(std::bit_cast<uint64_t>(q));
  const Amount<Words + 1> product = wide * factor.mantissa;
  return {(product >> -factor.exponent).template resized<Words>(),
          product.trailing_zeros() >= -factor.exponent};
}

// Asks for two positions in each span, which are -1 if it has no weight. They are those of a repeat
// of whole weights and of the next; or of the first values at which the weight so far reaches a
// share of the total, and passes it.
struct WeightedSelection {
  IntSequence repeats;
  const double* shares;
  int64_t share_step;  // 0 if all the spans have the same
  bool may_round;
  int64_t *low, *high;

  template <class Span>
  ORDSTAT_INLINE void answer(int64_t i, Span& span) const {
    const double given = shares ? shares[i * share_step] : 0,
                 q = given > 0 ? lesser(given, 1.0) : 0;
    if constexpr (requires { span.position_near(q); })  // a repeat is in doubt, as the share 0 is
      if (span.is_coarse()) return void(low[i] = high[i] = span.position_near(q));
    using A = decltype(span.total());
    const A total = span.total(), one{{1}};
    if (total.is_zero()) return void(low[i] = high[i] = -1);
    const Units<A> upper =
        shares ? share_of(total, q, may_round) : Units<A>{A{{uint64_t(repeats[i])}} + one, true};
    const bool is_last = !(upper.whole < total);
    const bool has_two = upper.is_whole & !upper.whole.is_zero() & !is_last;
    const A unit = is_last ? total - one : upper.whole - one.kept_if(has_two);
    const auto rank = span.rank_at(unit, 0);
    low[i] = span.position(rank);
    high[i] = span.position(span.rank_after(rank, unit + one.kept_if(has_two)));
  }
};

// As `deviation` in questions/deviation.hpp. The n units nearest to the median are neighbours, so
// the n-th distance is the least, over all runs of n, of the greater of the two at its ends.
// `start` carries the rank at which the best run began from one span to the next.
template <class Distances, class Span>
typename Distances::Distance weighted_deviation(Span& span, int64_t& start) {
  using A = decltype(span.total());
  using Distance = typename Distances::Distance;
  const A total = span.total();
  if (total.is_zero()) return 0;
  const A lower_half = (total - A{{1}}) >> 1, upper_half = total >> 1;
  const auto low = span.rank_at(lower_half, 0), high = span.rank_at(upper_half, 0);
  using Rank = decltype(low);
  const auto value = [&](Rank rank) { return Distances::value_of(span.key(rank)); };
  const auto distances =
      low == high ? Distances::around(value(low)) : Distances::around(value(low), value(high));
  const auto left = [&](Rank rank) { return rank <= low ? distances.to(value(rank)) : 0; };
  const auto of_rank = [&](A rank_of_distance) {
    constexpr Distance none = top<Distance>;
    const auto right_from = [&](A first) -> Distance {
      const A last = first + rank_of_distance;
      if (!(last < total)) return none;
      const Rank rank = span.rank_at(last, 2);
      return rank >= high ? distances.to(value(rank)) : 0;
    };
    if constexpr (std::is_integral_v<Rank>) {
      const auto right = [&](int64_t first) { return right_from(span.weight_below(first, 1)); };
      start = first_near(start, 0, low + 1, [&](Rank rank) { return left(rank) <= right(rank); });
      return lesser(right(start), start ? left(start - 1) : none);
    } else {
      A first{};
      Distance before = none;
      for (A stop = low.through; first < stop;) {
        const Rank rank = span.rank_at(first + ((stop - first) >> 1), 1);
        if (left(rank) <= right_from(rank.below)) stop = rank.below;
        else first = rank.through, before = left(rank);
      }
      return lesser(right_from(first), before);
    }
  };
  const Distance near = of_rank(lower_half);
  const Distance far = total.word[0] % 2 ? near : of_rank(upper_half);
  return distances.middle(near, far);
}

}  // namespace ordstat
