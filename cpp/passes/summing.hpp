// The exact sum or mean as a fold (see folds.hpp). Floats are added in one fixed-point unit.
#pragma once

#include "base/tuning.hpp"
#include "passes/folds.hpp"
#include "weights/means.hpp"

namespace ordstat {

template <class T>
struct Summing {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  struct State {
    uint64_t upper, lower, count;
    uint64_t upper_bits, is_inexact;  // of all the values together
  };
  struct Total {
    Int128 sum;
    int64_t count;
    bool is_inexact, is_too_large;

    // So that `sum_or_mean` can take it as a span.
    Int128 sum_of_lowest(int64_t values) const { return values ? sum : Int128{}; }
  };

  Type type;
  FixedPoint unit;
  uint64_t* out = nullptr;

  static State start(int64_t) { return {}; }

  State step(State state, T value, int64_t) const {
    if constexpr (is_real) {
      const FixedPoint::Halves halves = unit.split(value);
      return {state.upper + halves.upper, state.lower + halves.lower,
              state.count + (double(value) == double(value)), state.upper_bits | halves.upper,
              state.is_inexact | halves.is_inexact};
    } else {  // the sum wraps around, and that of the upper halves tells how often
      const uint64_t upper = sizeof(T) == 8 ? uint64_t(value ^ lowest_key) >> 32 : 0;
      return {state.upper + upper, state.lower + uint64_t(value), state.count + 1, 0, 0};
    }
  }

  State along(State state, const T* values, int64_t size, int64_t) const {
    return step_through(*this, state, values, size);
  }

  Total total(State state) const {
    const auto wide = [](uint64_t number, int shift) {
      return Int128{number << shift, uint64_t(int64_t(number) >> 1 >> (63 - shift))};
    };
    const int64_t count = state.count;
    if (is_real)
      return {wide(state.upper - count * unit.offset(), unit.bits) + wide(state.lower, 0), count,
              state.is_inexact != 0, state.upper_bits >> unit.bits != 0};
    if (sizeof(T) == 4) return {wide(state.lower, 0), count, false, false};
    const uint64_t signs = state.count << 31, upper = state.upper - signs;
    const Int128 lower = wide(state.lower - (upper << 32), 0);
    return {wide(type == Type::u64 ? state.upper : upper, 32) + lower, count, false, false};
  }

  static Total join(Total a, Total b) {
    return {a.sum + b.sum, a.count + b.count, a.is_inexact || b.is_inexact,
            a.is_too_large || b.is_too_large};
  }

  // As `sum_or_mean` gives it. A float is lacking if values that did not fit leave it in doubt.
  ORDSTAT_INLINE std::optional<uint64_t> answer(Total found, bool mean) const {
    if (!found.count) return 0;
    const auto rounded = [&](Int128 sum) {
      return std::bit_cast<uint64_t>(
          quotient(sum, is_real ? unit.exponent : 0, mean ? found.count : 1));
    };
    if (!is_real && (!mean || type == Type::ticks)) return whole(found, mean);
    if (found.is_too_large) return std::nullopt;
    return found.is_inexact ? beyond_doubt(found, rounded) : rounded(found.sum);
  }

  bool finish(int64_t cell, Total found) const {
    const std::optional<uint64_t> mean = answer(found, true);
    return out[cell] = mean.value_or(0), mean.has_value();
  }

  // Tries a unit that suits these values alone, and then takes the slow way.
  ORDSTAT_APART void repair(int64_t cell, const T* values, int64_t size) const {
    const Summing own{type, FixedPoint(largest_finite(values, size)), out};
    Total found{};
    const auto add = [&](int64_t begin, int64_t end) {
      found = join(found, own.total(own.along({}, values + begin, end - begin, 0)));
    };
    interruptibly(size, add, most_folded_rows);
    if (own.finish(cell, found)) return;
    Means({type, values, nullptr, size}, {}, false).find({{}, {nullptr, size}, 1}, out + cell);
  }

 private:
  ORDSTAT_APART std::optional<uint64_t> whole(Total found, bool mean) const {
    return whole_sum_or_mean(found, Series{type, nullptr, nullptr, 0}, 0, found.count, mean);
  }

  template <class Rounded>
  ORDSTAT_APART static std::optional<uint64_t> beyond_doubt(Total found, Rounded rounded) {
    const Int128 doubt{uint64_t(found.count), 0};
    const uint64_t bits = rounded(found.sum - doubt);
    return bits == rounded(found.sum + doubt) ? std::optional(bits) : std::nullopt;
  }
};

}  // namespace ordstat
