// Finds values, or MADs, in spans that slide, with whichever kernel is quickest for them.
//
// The choice is made for each batch, since it depends on what the values are like.
#pragma once

#include <memory>

#include "base/tuning.hpp"
#include "loops/scan.hpp"

namespace ordstat {

// One bit each, so that a test can be told which kernels ran. No answer would reveal that.
enum Kernel : unsigned {
  constant = 1,
  extremes = 2,
  comparisons = 4,
  lanes = 8,
  short_spans = 16,
  histogram = 32,
  tiles = 64,
  sorted_windows = 128,
  line_extremes = 256,
  running_extremes = 512,
  quickselect = 1024,
  running_totals = 2048,
};

// It has one implementation, in selector.cpp, so that no other unit depends on those kernels.
class Selector {
 public:
  unsigned kernels_used = 0;

  static std::unique_ptr<Selector> make(const Tuning& tuning);
  virtual ~Selector() = default;

  // The selections all ask for values, or all for positions. A rank that a span lacks gives any.
  virtual void select(const Series& series, Flags flags, const Spans& spans,
                      const Selections& selections, Repeats repeats = {}) = 0;

  // For spans that follow one another. Threads share each that is long.
  virtual void select_separately(const Series& series, const Spans& spans,
                                 const Selections& selections, int64_t threads) = 0;

  // Writes as `deviations_of_each` does.
  virtual void deviations(const Series& series, Flags flags, const Spans& spans, uint64_t* out) = 0;
};

}  // namespace ordstat
