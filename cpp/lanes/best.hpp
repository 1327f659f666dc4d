// A vector of candidates for a minimum or a maximum, with their positions if those are wanted.
//
// Ties go to the first minimum and to the last maximum, as the order by position has it. That also
// gives each zero its own sign. With `Last`, they go to the last minimum too.
#pragma once

#include "simd/vec.hpp"

namespace ordstat {

template <class L>
struct Entries {
  L* values;
  LaneIndex<L>* positions;
};

template <class L, bool IsMax, bool Positions, bool Last = IsMax>
struct Best {
  using Index = LaneIndex<L>;
  static constexpr L worst = IsMax ? bottom<L> : top<L>;

  Vec<L> value;
  Vec<Index> position;

  static Best load(Entries<L> from, int64_t i) {
    return {Vec<L>::load(from.values + i),
            Positions ? Vec<Index>::load(from.positions + i) : Vec<Index>{}};
  }

  void store(Entries<L> to, int64_t i) const {
    value.store(to.values + i);
    if constexpr (Positions) position.store(to.positions + i);
  }

  // This one wins a tie, and wins against NaN.
  Best against(Best other) const {
    if constexpr (IsMax)
      return {max(other.value, value), if_less(value, other.value, other.position, position)};
    else return {min(other.value, value), if_less(other.value, value, other.position, position)};
  }

  static Best of(Best earlier, Best later) {
    return Last ? later.against(earlier) : earlier.against(later);
  }

  static Vec<L> without_nan(Vec<L> values) {
    return IsMax ? max(values, broadcast(worst)) : min(values, broadcast(worst));
  }
};

}  // namespace ordstat
