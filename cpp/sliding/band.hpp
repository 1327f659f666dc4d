// Guesses, from a sample, a band of values that holds every answer in a tile.
//
// Where data hovers around one level, a quantile hardly moves, and most values matter only as
// "below" or "above". Then only those in the band need sorting. The guess decides speed alone: an
// answer outside the band is noticed, and found again in the fully sorted tile.
#pragma once

#include <cmath>
#include <optional>

#include "sort/sample.hpp"

namespace ordstat {

// The keys from `low` to `high`, both included.
struct Band {
  Key low, high;
};

class BandFinder {
 public:
  // The band reaches `sigmas` standard deviations of chance beyond the wanted shares.
  BandFinder(double sigmas, int64_t sort_piece) : sigmas_(sigmas), sample_(sort_piece) {}

  // For answers that lie between two shares of the way through windows of about this width.
  std::optional<Band> find(const Series& values, int64_t width, double lowest, double highest) {
    const int64_t size = std::min(values.size, std::clamp<int64_t>(values.size / 32, 64, 2048));
    sample_.draw(values, size);
    const auto margin = [&](double share) {
      const double spare =
          0.5 + size / 256.0;  // a wide window's band is narrow, and a miss is dear
      return sigmas_ *
             (std::sqrt(share * (1 - share) * (size + 2.0 * size * size / width)) + spare);
    };
    const auto low = std::min(size - 1, int64_t(std::floor(lowest * size - margin(lowest))));
    const auto high = int64_t(highest * size + margin(highest));
    const Band band{low < 0 ? lowest_key : sample_.sorted(low),
                    std::min(high < size ? sample_.sorted(high) : highest_key, highest_key - 1)};

    const auto is_inside = [&](Key key) { return band.low < key && key < band.high; };
    const bool is_narrow = 3 * std::ranges::count_if(sample_.as_drawn(), is_inside) < 2 * size;
    const Key middle = sample_.sorted(int64_t((lowest + highest) / 2 * (size - 1)));
    if (band.low > band.high || !is_narrow || drifts(size, size * width / values.size, middle))
      return std::nullopt;
    return band;
  }

 private:
  // Whether some window's worth of the sample has far more or fewer keys below `middle` than usual.
  bool drifts(int64_t size, int64_t window, Key middle) const {
    const auto below = [&](int64_t first, int64_t count) {
      return std::ranges::count_if(sample_.as_drawn().subspan(first, count),
                                   [=](Key key) { return key < middle; });
    };
    const double share = double(below(0, size)) / size;
    const double chance = 3 * std::sqrt(window * share * (1 - share)) + 0.5;
    for (int64_t first = 0; first + window <= size; first += window / 2 + 1)
      if (std::abs(below(first, window) - share * window) > chance) return true;
    return false;
  }

  double sigmas_;
  Sample sample_;
};

}  // namespace ordstat
