// A window of a fixed number of rows, and a statistic on it, as plain data.
//
// The answer of a window lies at a place that depends only on how many values it has. So a table of
// places by count stands for the statistic, and no quantile rule is written in C++.
#pragma once

#include <vector>

#include "base/spans.hpp"
#include "base/tuning.hpp"
#include "windows/lines.hpp"

namespace ordstat {

// An answer lies `fraction` of the way from the value of rank `low` to that of `high`.
// A negative `low` means that there is no answer.
struct Place {
  int32_t low = -1, high = -1;
  double fraction = 0;
};

// One answer for every window.
struct Layer {
  int64_t fewest;             // values that a window needs to have it
  double share;               // by about how much its rank grows with each value
  std::vector<Place> places;  // for the counts from `fewest - 1` up; an extreme has none
  bool has_fractions = false;
  Key limit = 0;

  bool is_extreme() const { return places.empty(); }

  Place at(int64_t count) const {
    if (!is_extreme()) return places[std::clamp<int64_t>(count - fewest + 1, 0, places.size() - 1)];
    const int32_t rank = int32_t(count < fewest ? -1 : share ? count - 1 : 0);
    return {rank, rank};
  }

  // Calls work(i, place) for each count. None may exceed the window's.
  template <class Work>
  ORDSTAT_INLINE void visit(const int32_t* counts, int64_t size, Work work) const {
    const Place* table = places.data();
    const int64_t none = fewest - 1;
    const auto place = [=](int32_t count) { return table[greater<int64_t>(count, none) - none]; };
    constexpr int run = 32;  // between gaps and edges, counts stay the same
    for (int64_t first = 0; first < size; first += run) {
      const int64_t stop = lesser(size, first + run);
      int32_t differ = stop - first < run;
      for (int i = 0; i < run && stop - first == run; ++i)
        differ |= counts[first + i] ^ counts[first];
      if (is_extreme()) {
        for (int64_t i = first; i < stop; ++i) work(i, at(counts[i]));
      } else if (differ) {
        for (int64_t i = first; i < stop; ++i) work(i, place(counts[i]));
      } else {
        const Place shared = place(counts[first]);
        for (int i = 0; i < run; ++i) work(first + i, shared);
      }
    }
  }
};

enum class Gives {
  values,
  interpolated,
  averaged,  // the mean of the values at a place's two ranks, whatever its fraction
  positions,
  ages,    // how many rows before a window's last row the latest of its extremes lies
  counts,  // of the values that are not above a layer's limit
  means,
  ranks,
  percent_ranks,
  signed_ranks,  // from -1 to 1
};

inline bool interpolates(Gives gives) {
  return gives == Gives::interpolated || gives == Gives::averaged;
}

inline int64_t answer_size(Gives gives, Type type) {
  if (gives == Gives::values) return Series{type, nullptr, nullptr, 0}.item_size();
  const bool stays_narrow = interpolates(gives) || gives == Gives::means || gives == Gives::ages ||
                            gives == Gives::signed_ranks;
  return stays_narrow && type == Type::f32 ? 4 : 8;
}

// What is asked. It holds nothing of the data, so calls and threads can share it.
struct WindowPlan {
  Type type;
  int64_t lines, length;
  IntSequence starts;  // window i has the rows [starts[i], starts[i] + width), or those that exist
  int64_t size, width;
  int64_t own;  // how far into a window its own row is
  std::optional<Padding> padding;
  bool propagates;            // whether a missing value leaves its windows without an answer
  std::vector<Layer> layers;  // for a row's rank there is one, whose share is that of the ties
  Gives gives;
  Tuning tuning;
  int64_t interleaved = 1;    // so many lines have their answers side by side, window by window
  bool are_separate = false;  // whether they are no windows, but buckets of at most that width

  bool ranks_rows() const { return gives >= Gives::ranks; }
  bool keeps_totals() const { return gives == Gives::counts || gives == Gives::means; }
  bool interpolates() const { return ordstat::interpolates(gives); }
  bool finds_positions() const { return gives == Gives::positions || gives == Gives::ages; }

  bool takes_extremes() const {
    return !ranks_rows() && !keeps_totals() && !are_separate && width <= tuning.extreme_width &&
           std::ranges::all_of(layers, &Layer::is_extreme);
  }

  int64_t fewest() const { return std::ranges::min_element(layers, {}, &Layer::fewest)->fewest; }
  bool needs_one_value() const {
    return !propagates && std::ranges::max_element(layers, {}, &Layer::fewest)->fewest == 1;
  }
  int64_t most() const { return padding ? width : std::min(width, length); }

  // Whether lanes may as well answer all the spans as if they were full, and these again.
  bool are_few(int64_t shorts, int64_t spans) const {
    return 100.0 * shorts <= double(tuning.percent_again) * spans;
  }

  Series no_values() const { return {type, nullptr, nullptr, 0}; }  // for questions about the type

  int64_t answer_size() const { return ordstat::answer_size(gives, type); }

  // Calls work(real) with the float type of ages or ranks.
  template <class Work>
  void with_real(Work work) const {
    answer_size() == 4 ? work(float()) : work(double());
  }

  // Where a line's first answer lies.
  int64_t first_cell(int64_t line) const {
    if (interleaved == 1 || line < interleaved) return interleaved == 1 ? line * size : line;
    return line / interleaved * interleaved * size + line % interleaved;
  }

  // The first window that starts at this row or later, or else `size`.
  int64_t first_from(int64_t row) const {
    return std::clamp<int64_t>((row - starts.first + starts.step - 1) / starts.step, 0, size);
  }
};

}  // namespace ordstat
