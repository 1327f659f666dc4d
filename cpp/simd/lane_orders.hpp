// For each mask of a vector's lanes, the order that has the marked ones first: a byte for each of
// the eight parts that a permutation moves.
#pragma once

#include <array>
#include <cstdint>

namespace ordstat {

template <int Lanes>
inline constexpr auto lane_orders = [] {
  std::array<uint64_t, 1 << Lanes> orders{};
  for (int mask = 0; mask < 1 << Lanes; ++mask) {
    int next = 0;
    for (const int marked : {1, 0})
      for (int part = 0; part < 8; ++part)
        if ((mask >> part * Lanes / 8 & 1) == marked) orders[mask] |= uint64_t(part) << 8 * next++;
  }
  return orders;
}();

}  // namespace ordstat
