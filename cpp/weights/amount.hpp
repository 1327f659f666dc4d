// Weights as whole numbers of one unit, so that they add and subtract without rounding.
//
// The unit is the lowest bit of any weight. One word then holds the sums of most whole weights, and
// two those of most floats. The widest amount holds any.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "base/inlining.hpp"
#include "base/series.hpp"

namespace ordstat {

// The number mantissa * 2 ** exponent.
struct Binary {
  uint64_t mantissa;
  int exponent;

  static Binary of_double(uint64_t bits) {
    constexpr uint64_t leading_one = uint64_t(1) << 52;
    const int field = int(bits >> 52 & 2047);
    return {bits % leading_one + (field ? leading_one : 0), std::max(field, 1) - 1075};
  }
};

// One weight for each row of a series, as the bits of unsigned integers or of doubles.
struct Weights {
  const uint64_t* bits;
  bool are_real;

  Binary value_of(uint64_t word) const {
    return are_real ? Binary::of_double(word) : Binary{word, 0};
  }
};

// An unsigned integer of so many words, the lowest first.
template <int Words>
struct Amount {
  uint64_t word[Words] = {};

  // The whole part of a number, which has to fit.
  static Amount of(Binary number) {
    if (number.exponent < 0)
      number = {number.exponent > -64 ? number.mantissa >> -number.exponent : 0, 0};
    const int first = number.exponent / 64, shift = number.exponent % 64;
    Amount amount;
    for (int i = 0; i < Words; ++i)
      amount.word[i] = i == first       ? number.mantissa << shift
                       : i == first + 1 ? number.mantissa >> 1 >> (63 - shift)
                                        : 0;
    return amount;
  }

  template <int Others>
  Amount<Others> resized() const {
    Amount<Others> other;
    std::copy_n(word, std::min(Words, Others), other.word);
    return other;
  }

  Amount operator+(Amount other) const {
    for (uint64_t i = 0, carry = 0; i < Words; ++i) {
      const uint64_t sum = word[i] + other.word[i];
      other.word[i] = sum + carry;
      carry = (sum < word[i]) | (other.word[i] < sum);
    }
    return other;
  }

  Amount operator-(Amount other) const {
    for (uint64_t i = 0, borrow = 0; i < Words; ++i) {
      const uint64_t difference = word[i] - other.word[i];
      other.word[i] = difference - borrow;
      borrow = (difference > word[i]) | (other.word[i] > difference);
    }
    return other;
  }

  bool operator<(const Amount& other) const {
    bool is_less = false;
    for (int i = 0; i < Words; ++i)
      is_less = (word[i] < other.word[i]) | ((word[i] == other.word[i]) & is_less);
    return is_less;
  }

  bool is_zero() const {
    uint64_t bits = 0;
    for (int i = 0; i < Words; ++i) bits |= word[i];
    return !bits;
  }

  Amount kept_if(bool keeps) const {
    Amount kept;
    for (int i = 0; i < Words; ++i) kept.word[i] = word[i] & (0 - uint64_t(keeps));
    return kept;
  }

  Amount operator>>(int bits) const {
    const auto at = [&](int i) { return i < Words ? word[i] : 0; };
    Amount moved;
    for (int i = 0, shift = bits % 64; i < Words; ++i)
      moved.word[i] = at(i + bits / 64) >> shift | at(i + bits / 64 + 1) << 1 << (63 - shift);
    return moved;
  }

  // The product has to fit.
  Amount operator*(uint64_t factor) const {
    Amount product;
    for (uint64_t i = 0, carry = 0; i < Words; ++i) {
      const Amount<2> part = product_of(word[i], factor) + Amount<2>{{carry}};
      product.word[i] = part.word[0], carry = part.word[1];
    }
    return product;
  }

  static Amount<2> product_of(uint64_t a, uint64_t b) {
    const uint64_t low = uint64_t(uint32_t(a)) * uint32_t(b);
    const uint64_t one = (a >> 32) * uint32_t(b) + (low >> 32);
    const uint64_t other = (b >> 32) * uint32_t(a) + uint32_t(one);
    return {{other << 32 | uint32_t(low), (a >> 32) * (b >> 32) + (one >> 32) + (other >> 32)}};
  }

  // Divides in place, and returns the remainder.
  template <uint32_t Divisor>
  uint64_t divide() {
    uint64_t rest = 0;
    for (int i = Words - 1; i >= 0; --i) {
      const uint64_t high = rest << 32 | word[i] >> 32;
      const uint64_t low = high % Divisor << 32 | uint32_t(word[i]);
      word[i] = high / Divisor << 32 | low / Divisor;
      rest = low % Divisor;
    }
    return rest;
  }

  // Of an amount that is not 0.
  int trailing_zeros() const {
    int i = 0;
    while (!word[i]) ++i;
    return 64 * i + std::countr_zero(word[i]);
  }
};

// The unit of some weights, and how wide their sums can be.
class WeightScale {
 public:
  WeightScale() = default;

  WeightScale(Weights weights, int64_t size) : weights_{nullptr, weights.are_real} {
    int lowest = weights.are_real ? 1024 : 0;
    uint64_t heaviest = 0;
    for (int64_t i = 0; i < size; ++i) heaviest = std::max(heaviest, magnitude_of(weights.bits[i]));
    for (int64_t i = 0; i < size && weights.are_real; ++i) {
      const Binary weight = Binary::of_double(weights.bits[i]);
      if (weight.mantissa)
        lowest = std::min(lowest, weight.exponent + std::countr_zero(weight.mantissa));
    }
    const Binary most = weights.value_of(heaviest);
    unit_ = lowest;
    bits_ =
        most.exponent + int(std::bit_width(most.mantissa) + std::bit_width(uint64_t(size))) - unit_;
  }

  template <class A>
  A amount_of(uint64_t word) const {
    const Binary weight = weights_.value_of(word);
    return A::of({weight.mantissa, weight.exponent - unit_});
  }

  bool fits_one_word() const { return bits_ <= 64; }

  // A scale on which one word does, and each weight is rounded down.
  WeightScale coarse() const {
    WeightScale scale = *this;
    scale.unit_ += bits_ - 62, scale.bits_ = 62, scale.is_coarse_ = true;
    return scale;
  }
  bool is_coarse() const { return is_coarse_; }

  // Calls work(zero) with an amount of the narrowest type that will do.
  template <class Work>
  void typed(Work work) const {
    if (fits_one_word()) work(Amount<1>());
    else if (bits_ <= 128) work(Amount<2>());
    else work(Amount<34>());
  }

 private:
  uint64_t magnitude_of(uint64_t word) const {
    return weights_.are_real ? word & highest_key : word;
  }

  Weights weights_{};
  int unit_ = 0, bits_ = 0;
  bool is_coarse_ = false;
};

}  // namespace ordstat
