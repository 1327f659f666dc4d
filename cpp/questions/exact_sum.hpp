// A fixed-point number wide enough for any sum of doubles or of their products,
// rounded only when it is read.
//
// Digits have 32 bits and sit in 64, so carries can wait. Only the digits in [low_, high_) are
// in use, and only they are ever touched: an ordinary sum needs about eight.
#pragma once

#include <bit>
#include <cmath>
#include <vector>

#include "base/int128.hpp"

namespace ordstat {

// A number by its first 64 bits, which are all 0 or begin with a 1.
struct LeadingBits {
  uint64_t bits = 0;
  int exponent = 0;  // of the last of them
  bool is_inexact = false, is_negative = false;

  // The nearest double, ties to even.
  double rounded() const {
    const int dropped = std::max(11, -1074 - exponent);  // more than 11 for a subnormal
    if (!bits || dropped > 64) return 0;
    const uint64_t kept = bits >> 1 >> (dropped - 1), half = uint64_t(1) << (dropped - 1);
    const bool up = bits & half && (bits & (half - 1) || is_inexact || kept % 2);
    const double value = std::ldexp(double(kept + up), exponent + dropped);
    return is_negative ? -value : value;
  }

  // The integer part, of a number that fits an int64.
  uint64_t truncated() const {
    const uint64_t size = exponent > -64 ? bits >> std::max(0, -exponent) : 0;
    return is_negative ? 0 - size : size;
  }
};

class ExactSum {
 public:
  struct Saved {
    int low;
    std::vector<int64_t> digits;

    int64_t bytes() const { return digits.size() * sizeof(int64_t); }
  };

  Saved saved() const { return {low_, {digits_ + low_, digits_ + high_}}; }
  void clear() { low_ = high_ = 0; }

  void add(const Saved& other, int sign) {
    if (other.digits.empty()) return;
    widen(other.low, other.low + int(other.digits.size()));
    for (size_t i = 0; i < other.digits.size(); ++i)
      digits_[other.low + i] += sign * other.digits[i];
  }

  // Adds sign * bits * 2 ** shift.
  void add_bits(uint64_t bits, unsigned shift, int64_t sign) {
    const int first = shift / 32 + fraction_digits;
    if (first < low_ || first + 4 > high_) widen(first, first + 4);
    const uint64_t low = bits << shift % 32;
    digits_[first] += sign * uint32_t(low);
    digits_[first + 1] += sign * int64_t(low >> 32);
    digits_[first + 2] += sign * int64_t(bits >> 1 >> (63 - shift % 32));
  }

  // Adds term * 2 ** (32 * tier). Integers all have tier 0.
  void add(Int128 term, int tier) {
    const int first = tier + fraction_digits;
    widen(tier, first + 5);
    digits_[first] += uint32_t(term.low);
    digits_[first + 1] += term.low >> 32;
    digits_[first + 2] += uint32_t(term.high);
    digits_[first + 3] += int64_t(term.high) >> 32;
  }

  // Ends the adding: takes the sign out, and divides by a count below 2 ** 31.
  void finish(uint64_t divisor) {
    negative_ = carry() < 0;
    if (negative_) {
      for (int i = low_; i < high_; ++i) digits_[i] = -digits_[i];
      carry();
    }
    trim();
    for (int i = high_ - 1; i >= low_ && divisor > 1; --i) {
      const uint64_t dividend = remainder_ << 32 | uint64_t(digits_[i]);
      digits_[i] = dividend / divisor;
      remainder_ = dividend % divisor;
    }
    trim();
  }

  // The nearest double, where tier 0 counts in units of 2 ** exponent.
  double rounded(int exponent) const { return leading_bits(exponent).rounded(); }

  // This sum times 2 ** exponent, over another; or 0 if that is 0. Neither may be finished.
  LeadingBits over(const ExactSum& other, int exponent) const {
    ExactSum rest, divisor, quotient;
    const int length = divisor.take_size(other, 0);
    const int size = rest.take_size(*this, length + quotient_digits);
    if (!length || !size) return {};
    quotient.high_ = quotient_digits;
    for (int j = quotient_digits - 1; j >= 0; --j)
      quotient.digits_[j] =
          rest.take_away(divisor, rest.high_ - length - (quotient_digits - 1 - j));
    quotient.trim();
    quotient.negative_ = rest.negative_;
    for (int i = rest.low_; i < rest.high_; ++i) quotient.remainder_ |= rest.digits_[i];
    const int shift = low_ + size - other.low_ - length - (quotient_digits - 1) + fraction_digits;
    return quotient.leading_bits(exponent + 32 * shift);
  }

  // The integer part's low 64 bits, and whether they are all of it.
  bool truncated(bool is_signed, uint64_t& bits) const {
    const uint64_t size = digit(fraction_digits + 1) << 32 | digit(fraction_digits);
    bits = negative_ ? 0 - size : size;
    return high_ <= fraction_digits + 2 &&
           (!is_signed || size <= uint64_t(highest_key) + negative_);
  }

 private:
  static constexpr int fraction_digits = 3;  // enough for a quotient to keep 64 bits

  static constexpr int quotient_digits = 4;  // of which the first may be 0
  static constexpr int most_digits = 144;

  void trim() {
    while (high_ > low_ && !digits_[high_ - 1]) --high_;
  }

  LeadingBits leading_bits(int exponent) const {
    if (high_ == low_) return {};
    const uint64_t top = digit(high_ - 1) << 32 | digit(high_ - 2);
    const int lead = std::countl_zero(top);
    const uint64_t next = digit(high_ - 3) << lead;
    bool is_inexact = remainder_ || uint32_t(next);
    for (int i = low_; i < high_ - 3; ++i) is_inexact |= digits_[i] != 0;
    return {top << lead | next >> 32, exponent + 32 * (high_ - 2 - fraction_digits) - lead,
            is_inexact, negative_};
  }

  // Becomes the size of another sum, with so many zeros below it. Counts the digits above those.
  int take_size(const ExactSum& other, int zeros) {
    high_ = zeros + other.high_ - other.low_;
    std::copy(other.digits_ + other.low_, other.digits_ + other.high_,
              std::fill_n(digits_, zeros, 0));
    low_ = zeros;
    finish(1);
    low_ = 0;
    return high_ - zeros;
  }

  // One step of long division: subtracts the divisor, from this digit up, as often as it fits.
  // Floats guess how often, and are never too high.
  uint64_t take_away(const ExactSum& divisor, int first) {
    const int length = divisor.high_, stop = std::min(high_, first + length + 1);
    const auto leading = [](const ExactSum& sum, int last) {
      double value = 0;
      for (int i = last; i > last - 4; --i) value = value * 0x1p32 + double(int64_t(sum.digit(i)));
      return value;
    };
    const auto fits = [&] {
      int i = stop - 1;
      while (i > first && digit(i) == divisor.digit(i - first)) --i;
      return digit(i) >= divisor.digit(i - first);
    };
    uint64_t count = 0;
    const double guess = leading(*this, first + length) / leading(divisor, length) - 0x1p-8;
    for (uint64_t times = std::max<int64_t>(1, int64_t(guess)); fits(); times = 1) {
      uint64_t owed = 0;
      for (int i = first; i < stop; ++i) {
        owed += times * divisor.digit(i - first);
        const int64_t left = digits_[i] - uint32_t(owed);
        digits_[i] = uint32_t(left);
        owed = (owed >> 32) + (left < 0);
      }
      count += times;
    }
    return count;
  }

  uint64_t digit(int i) const { return i >= low_ && i < high_ ? digits_[i] : 0; }

  void widen(int low, int high) {
    if (low_ == high_) low_ = high_ = low;
    while (low_ > low) digits_[--low_] = 0;
    while (high_ < high) digits_[high_++] = 0;
  }

  // Brings every digit into [0, 2 ** 32), and returns what is left above the last.
  int64_t carry() {
    int64_t carried = 0;
    for (int i = low_; i < high_; ++i) {
      carried += digits_[i];
      digits_[i] = uint32_t(carried);
      carried >>= 32;
    }
    return carried;
  }

  int64_t digits_[2 * most_digits];  // a dividend needs room for its divisor too
  int low_ = 0, high_ = 0;
  uint64_t remainder_ = 0;
  bool negative_ = false;
};

}  // namespace ordstat
