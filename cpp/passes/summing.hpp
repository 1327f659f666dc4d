// The exact sum or mean as a fold (see folds.hpp). Floats are added in one fixed-point unit.
#pragma once

#include <stdexcept>

#include "base/tuning.hpp"
#include "passes/folds.hpp"
#include "weights/means.hpp"

namespace ordstat {

// The sum of floats of any sizes, without those that are NaN.
template <class T>
double exact_total(const T* values, int64_t size) {
  constexpr int least_exponent = -1074;
  ExactSum sum;
  double infinite = 0;
  interruptibly(size, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const Binary part = Binary::of_double(std::bit_cast<uint64_t>(double(values[i])));
      if (std::isinf(values[i])) infinite += values[i];
      else if (!is_missing(values[i]) && part.mantissa)
        sum.add_bits(part.mantissa, part.exponent - least_exponent, values[i] < 0 ? -1 : 1);
    }
  });
  sum.finish(1);
  return infinite != 0 ? infinite : sum.rounded(least_exponent);
}

// Unless it `Checks`, it takes every value to be inexact. That is quicker, and leaves a long span
// in doubt only if its mean is 0 or lies on a tie.
template <class T, bool Checks = true>
struct Summing {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  struct State {
    uint64_t upper, lower, count;
    uint64_t upper_bits, is_inexact;  // of all the values together
  };
  struct Total {
    Int128 sum;
    int64_t count;
    uint32_t is_inexact, is_too_large;

    // So that `whole_sum_or_mean` can take it as a span.
    Int128 sum_of_lowest(int64_t values) const { return values ? sum : Int128{}; }
  };

  Type type;
  FixedPoint unit;
  bool gives_mean = true;

  static State start(int64_t) { return {}; }

  State step(State state, std::conditional_t<is_real, double, T> value, int64_t) const {
    if constexpr (is_real) {
      const FixedPoint::Halves halves = unit.split(value);
      return {state.upper + halves.upper, state.lower + halves.lower,
              state.count + (value == value), state.upper_bits | halves.upper,
              Checks ? state.is_inexact | halves.is_inexact : 0};
    } else {  // the sum wraps around, and that of the upper halves tells how often
      const uint64_t upper = sizeof(T) == 8 ? uint64_t(value ^ lowest_key) >> 32 : 0;
      return {state.upper + upper, state.lower + uint64_t(value), state.count + 1, 0, 0};
    }
  }

  State along(State state, const T* values, int64_t size, int64_t) const {
    if constexpr (std::is_same_v<T, float>) {  // a loop of two widths runs out of registers
      constexpr int64_t piece = 256;
      for (double wide[piece]; size > 0; values += lesser(piece, size), size -= piece) {
        std::copy_n(values, lesser(piece, size), wide);
        state = step_through(*this, state, wide, lesser(piece, size));
      }
      return state;
    } else {
      return step_through(*this, state, values, size);
    }
  }

  Total total(State state) const {
    const auto wide = [](uint64_t number, int shift) {
      return Int128{number << shift, uint64_t(int64_t(number) >> 1 >> (63 - shift))};
    };
    const int64_t count = state.count;
    if (is_real)
      return {wide(state.upper - count * unit.offset(), unit.bits) + wide(state.lower, 0), count,
              !Checks || state.is_inexact, state.upper_bits >> unit.bits != 0};
    if (sizeof(T) == 4) return {wide(state.lower, 0), count, false, false};
    const uint64_t signs = state.count << 31, upper = state.upper - signs;
    const Int128 lower = wide(state.lower - (upper << 32), 0);
    return {wide(type == Type::u64 ? state.upper : upper, 32) + lower, count, false, false};
  }

  static Total join(Total a, Total b) {
    return {a.sum + b.sum, a.count + b.count, a.is_inexact | b.is_inexact,
            a.is_too_large | b.is_too_large};
  }

  // As `sum_or_mean` gives it. Returns false if an integer does not fit, or if floats that did not
  // fit the unit leave it in doubt.
  ORDSTAT_INLINE bool sum_or_mean(Total found, bool mean, uint64_t& bits) const {
    bits = 0;
    if (!found.count) return true;
    if (!is_real && !mean && !found.sum.high && int64_t(found.sum.low) >= 0)
      return bits = found.sum.low, true;
    if (!is_real && (!mean || type == Type::ticks)) return whole(found, mean, bits);
    if (found.is_too_large) return false;
    const Int128 doubt{found.is_inexact ? uint64_t(found.count) : 0, 0};
    bits = rounded(found.sum - doubt, mean ? found.count : 1);
    if (!found.is_inexact) return true;
    const uint64_t other = rounded(found.sum + doubt, mean ? found.count : 1);
    return mean ? in_own_type(bits) == in_own_type(other) : bits == other;
  }

  ORDSTAT_INLINE bool answer(int64_t, Total found, uint64_t& bits) const {
    const bool is_settled = sum_or_mean(found, gives_mean, bits);
    if (!is_real && !is_settled) throw std::overflow_error("a sum does not fit its type");
    return bits = in_own_type(bits), is_settled;
  }

  // Tries a unit that suits these values alone, and then takes the slow way.
  ORDSTAT_APART uint64_t from_values(const T* values, int64_t size) const
    requires is_real
  {
    const Summing<T> own{type, FixedPoint(largest_finite(values, size)), gives_mean};
    typename Summing<T>::Total found{};
    const auto add = [&](int64_t begin, int64_t end) {
      found = own.join(found, own.total(own.along({}, values + begin, end - begin, 0)));
    };
    interruptibly(size, add, most_folded_rows);
    uint64_t bits = 0;
    if (own.answer(0, found, bits)) return bits;
    if (!gives_mean) return std::bit_cast<uint64_t>(exact_total(values, size));
    Means({type, values, nullptr, size}, {}, false).find({{}, {nullptr, size}, 1}, &bits);
    return in_own_type(bits);
  }

 private:
  // A mean has the type of the values, and a sum is a double.
  uint64_t in_own_type(uint64_t bits) const {
    if (!std::is_same_v<T, float> || !gives_mean) return bits;
    return std::bit_cast<uint32_t>(float(std::bit_cast<double>(bits)));
  }

  ORDSTAT_INLINE uint64_t rounded(Int128 sum, int64_t divisor) const {
    return std::bit_cast<uint64_t>(quotient(sum, is_real ? unit.exponent : 0, divisor));
  }

  ORDSTAT_APART bool whole(Total found, bool mean, uint64_t& bits) const {
    const auto fitting =
        whole_sum_or_mean(found, Series{type, nullptr, nullptr, 0}, 0, found.count, mean);
    return bits = fitting.value_or(0), fitting.has_value();
  }
};

}  // namespace ordstat
