// What a kernel is to find for one layer, in every window of a tile.
#pragma once

#include "windows/plan.hpp"

namespace ordstat::local {

template <class K>
struct Pick {
  Place place;                // of all the windows, unless they have their own:
  const int32_t *low, *high;  // for each corner, or -1; the same array if they never differ
  K *found_low, *found_high;  // likewise

  bool is_pair() const { return found_low != found_high; }
};

}  // namespace ordstat::local
