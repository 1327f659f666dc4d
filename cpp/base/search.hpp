// Searches over whole numbers for the first one at which a condition starts to hold.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ordstat {

// The first i in [low, high) for which holds(i), or else `high`.
template <class Condition>
int64_t first_where(int64_t low, int64_t high, Condition holds) {
  while (low < high) {
    const int64_t middle = low + (high - low) / 2;
    if (holds(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

// How many items, from the first on, pass a test. Its outcomes are not branched on.
template <class T, class Test>
int64_t count_leading(const T* items, int64_t size, Test passes) {
  if (!size) return 0;
  const T* base = items;
  for (; size > 1; size -= size / 2) base += size / 2 & -int64_t(passes(base[size / 2]));
  return base - items + passes(*base);
}

// As `first_where`, in time that follows the logarithm of the answer's distance from `guess`.
template <class Condition>
int64_t first_near(int64_t guess, int64_t low, int64_t high, Condition holds) {
  guess = std::clamp(guess, low, high);
  int64_t stride = 1;
  if (guess < high && !holds(guess)) {
    for (; guess + stride < high && !holds(guess + stride); stride *= 2) guess += stride;
    return first_where(guess + 1, std::min(high, guess + stride), holds);
  }
  for (; guess - stride >= low && holds(guess - stride); stride *= 2) guess -= stride;
  return first_where(std::max(low, guess - stride + 1), guess, holds);
}

}  // namespace ordstat
