// A fixed-point number wide enough for any sum of doubles, rounded only when it is read.
//
// Digits have 32 bits and sit in 64, so carries can wait. Only the digits in [low_, high_) are
// in use, and only they are ever touched: an ordinary sum needs about eight.
#pragma once

#include <bit>
#include <cmath>

#include "base/int128.hpp"

namespace ordstat {

class ExactSum {
 public:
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
    while (high_ > low_ && !digits_[high_ - 1]) --high_;
    for (int i = high_ - 1; i >= low_ && divisor > 1; --i) {
      const uint64_t dividend = remainder_ << 32 | uint64_t(digits_[i]);
      digits_[i] = dividend / divisor;
      remainder_ = dividend % divisor;
    }
    while (high_ > low_ && !digits_[high_ - 1]) --high_;
  }

  // The nearest double, ties to even, where tier 0 counts in units of 2 ** exponent.
  double rounded(int exponent) const {
    if (high_ == low_) return 0;
    const uint64_t top = digit(high_ - 1) << 32 | digit(high_ - 2);
    const int lead = std::countl_zero(top);
    const uint64_t next = digit(high_ - 3) << lead, bits = top << lead | next >> 32;
    bool inexact = remainder_ || uint32_t(next);
    for (int i = low_; i < high_ - 3; ++i) inexact |= digits_[i] != 0;

    exponent += 32 * (high_ - 2 - fraction_digits) - lead;
    const int dropped = std::max(11, -1074 - exponent);  // more than 11 for a subnormal
    if (dropped > 64) return 0;
    const uint64_t kept = bits >> 1 >> (dropped - 1), half = uint64_t(1) << (dropped - 1);
    const bool up = bits & half && (bits & (half - 1) || inexact || kept % 2);
    const double value = std::ldexp(double(kept + up), exponent + dropped);
    return negative_ ? -value : value;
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

  int64_t digits_[64 + fraction_digits + 6];
  int low_ = 0, high_ = 0;
  uint64_t remainder_ = 0;
  bool negative_ = false;
};

}  // namespace ordstat
