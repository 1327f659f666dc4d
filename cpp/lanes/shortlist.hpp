// One rank, or two neighbouring ones, of every window of a tiny fixed width.
//
// A vector holds neighbouring windows, so their j-th values are one unaligned load. The few lowest
// or highest values so far stay sorted in registers, and the last of them is the answer. Nothing is
// shared between windows, but nothing has to be transposed or stored either.
//
// NaN and equal zeros are as in lists.hpp.
#pragma once

#include "simd/vec.hpp"

namespace ordstat {

// Writes the `Keep`-th value from one end to `outer`, and the one before it to `inner` if given.
template <int Keep, bool FromTop, class T>
ORDSTAT_LOOP void keep_shortlist(const T* values, int64_t count, int64_t width, T* outer,
                                 T* inner) {
  using V = Vec<T>;
  for (int64_t next = 0; next < count; next += V::lanes) {
    const int64_t first = std::min(next, count - V::lanes);
    V list[Keep];
    // Passes a value down the first entries of the list, and returns what falls off their end.
    const auto sift = [&](int64_t j, int entries) {
      V value = V::load(values + first + j);
      unrolled<Keep>([&](int i) {
        if (i >= entries) return;
        const V low = min(list[i], value), high = max(list[i], value);
        list[i] = FromTop ? high : low;
        value = FromTop ? low : high;
      });
      return value;
    };
    unrolled<Keep>([&](int j) { list[j] = sift(j, j); });
    for (int64_t j = Keep; j < width; ++j) sift(j, Keep);
    list[Keep - 1].store(outer + first);
    if (Keep > 1 && inner) list[std::max(0, Keep - 2)].store(inner + first);
  }
}

// Answers as `Lanes::run` does, or returns false if that takes too many steps for each vector.
template <class T, int Keep = 1>
bool try_shortlist(const T* values, int64_t count, int64_t width, int64_t rank, int ranks,
                   T* const* answers, int64_t most_steps) {
  if constexpr (Keep > 4) {
    return false;
  } else {
    if (count < Vec<T>::lanes || width * (Keep + 1) > most_steps) return false;
    const bool pair = ranks == 2;
    if (rank + ranks == Keep)
      keep_shortlist<Keep, false>(values, count, width, answers[pair], pair ? answers[0] : nullptr);
    else if (width - rank == Keep)
      keep_shortlist<Keep, true>(values, count, width, answers[0], pair ? answers[1] : nullptr);
    else return try_shortlist<T, Keep + 1>(values, count, width, rank, ranks, answers, most_steps);
    return true;
  }
}

}  // namespace ordstat
