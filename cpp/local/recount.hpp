// Counts how many of some cells of each window of a row lie below its pivot, a window a lane.
#pragma once

#include <array>
#include <span>

#include "base/interrupt.hpp"
#include "simd/vec.hpp"

namespace ordstat::local {

// Corrects the counts of up to `Held` vectors of windows for the cells that enter and leave.
template <int Held, class Count>
ORDSTAT_LOOP void recount_some(const Count* ranks, std::span<const int32_t> entering,
                               std::span<const int32_t> leaving, const Count* pivots,
                               Count* counts) {
  using Lanes = Vec<Count>;
  Lanes pivot[Held], below[Held];
  const auto add = [&](std::span<const int32_t> offsets) {
    for (const int32_t offset : offsets)
      unrolled<Held>([&](int j) {
        below[j] = count_less(below[j], Lanes::load(ranks + offset + j * Lanes::lanes), pivot[j]);
      });
  };
  unrolled<Held>([&](int j) {
    pivot[j] = Lanes::load(pivots + j * Lanes::lanes), below[j] = broadcast(Count(0));
  });
  add(leaving);
  unrolled<Held>([&](int j) { below[j] = Lanes::load(counts + j * Lanes::lanes) - below[j]; });
  add(entering);
  unrolled<Held>([&](int j) { below[j].store(counts + j * Lanes::lanes); });
}

// The same for a whole row. The arrays are read and written in whole vectors.
template <class Count>
ORDSTAT_APART void recount(const Count* ranks, std::span<const int32_t> entering,
                           std::span<const int32_t> leaving, int64_t columns, const Count* pivots,
                           Count* counts, Pacer& pacer) {
  constexpr int lanes = Vec<Count>::lanes;
  constexpr std::array some{recount_some<1, Count>, recount_some<2, Count>, recount_some<3, Count>,
                            recount_some<4, Count>};
  for (int64_t x = 0; x < columns; x += some.size() * lanes) {
    const int64_t last = lesser<int64_t>((columns - x - 1) / lanes, some.size() - 1);
    some[last](ranks + x, entering, leaving, pivots + x, counts + x);
    pacer.spend(std::ssize(entering));
  }
}

}  // namespace ordstat::local
