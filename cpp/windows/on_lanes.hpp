// Runs lanes for any spans of one width, and for any type that fits a lane.
//
// Lanes answer every window of the series, one rank or two neighbouring ones a pass. Each span then
// takes the answer of the window that starts where it does. A span of another width, or one with a
// missing value, gets an arbitrary answer.
#pragma once

#include "loops/lanes.hpp"
#include "loops/shortlist.hpp"
#include "structures/sliding.hpp"

namespace ordstat {

constexpr int64_t max_lane_width = 1 << 24;  // keeps the size of the lanes' tables from overflowing

// Lanes hold floats, and signed integers of 32 or 64 bits. No lane holds a uint64.
// _engines/choice.py estimates the cost of lanes from this rule, and from that of pairs below.
template <class T>
using Lane = std::conditional_t<
    std::is_floating_point_v<T>, T,
    std::conditional_t<sizeof(T) < 4 || std::is_same_v<T, int32_t>, int32_t, int64_t>>;

inline bool fits_lanes(const Series& series, int64_t width) {
  return series.type != Type::u64 && 0 < width && width <= std::min(series.size, max_lane_width);
}

template <class T>
void run_lanes(const T* values, int64_t count, int64_t width, int64_t rank, int ranks,
               T* const* answers) {
  if (try_shortlist(values, count, width, rank, ranks, answers)) return;
  if (ranks == 2) Lanes<T, 2>(width, rank).run(values, count, answers);
  else Lanes<T, 1>(width, rank).run(values, count, answers);
}

template <class L, class T>
ORDSTAT_LOOP void take_at_starts(const L* answers, int64_t windows, const Spans spans, T* out) {
  if (const int64_t* starts = spans.starts.array) {
    for (int64_t i = 0; i < spans.size; ++i) out[i] = T(answers[std::min(starts[i], windows - 1)]);
    return;
  }
  const int64_t first = spans.starts.first, step = spans.starts.step;
  if (step == 1 && first + spans.size <= windows)
    for (int64_t i = 0; i < spans.size; ++i) out[i] = T(answers[first + i]);
  else
    for (int64_t i = 0; i < spans.size; ++i)
      out[i] = T(answers[std::min(first + i * step, windows - 1)]);
}

template <class T>
void select_on_lanes(const T* values, int64_t size, const Spans spans, int64_t width,
                     const Selections& selections) {
  using L = Lane<T>;
  constexpr bool is_widened = sizeof(L) > sizeof(T);
  Buffer<L> widened, spare;
  const L* input = is_widened ? widened.reserve(size) : reinterpret_cast<const L*>(values);
  if constexpr (is_widened) std::copy_n(values, size, widened.data());

  const int64_t windows = size - width + 1;
  const bool is_direct =
      !is_widened && spans.starts.steps_by(1) && spans.starts.first + spans.size <= windows;
  const int64_t count = is_direct ? spans.size : windows;
  if (is_direct) input += spans.starts.first;
  else spare.reserve(2 * count);

  for (size_t j = 0; j < selections.size();) {
    if (j) checkpoint();
    const int64_t rank = selections[j].ranks.first;
    const int ranks =
        j + 1 < selections.size() && selections[j + 1].ranks.first == rank + 1 ? 2 : 1;
    L* answers[2] = {};
    for (int r = 0; r < ranks; ++r)
      answers[r] = is_direct ? static_cast<L*>(selections[j + r].out) : &spare[r * count];
    run_lanes(input, count, width, rank, ranks, answers);
    for (int r = 0; r < ranks && !is_direct; ++r)
      take_at_starts(answers[r], windows, spans, static_cast<T*>(selections[j + r].out));
    j += ranks;
  }
}

// Lanes cannot tell 0.0 from -0.0, so the answers that are zero are selected again, on tiles.
template <class T>
void sign_zeros(const Sliding& tiles, const Spans& spans, const Selection& selection) {
  T* out = static_cast<T*>(selection.out);
  SomeSpans zeros;
  for (int64_t i = 0; i < spans.size; ++i)
    if (out[i] == 0) zeros.add(spans, i);
  std::vector<T> found(zeros.numbers.size());
  tiles.select(zeros.spans(), {{selection.ranks, found.data(), selection.values, sizeof(T)}});
  zeros.scatter(found.data(), out);
}

// Each selection asks for values, and for one rank in [0, width). The series has to fit the lanes.
inline void select_on_lanes(const Sliding& tiles, const Spans& spans, int64_t width,
                            const Selections& selections, bool has_negative_zero) {
  if (!spans.size) return;
  tiles.series().typed([&]<class T>(const T* values) {
    select_on_lanes(values, tiles.series().size, spans, width, selections);
    if constexpr (std::is_floating_point_v<T>)
      for (size_t j = 0; j < selections.size() && has_negative_zero; ++j)
        sign_zeros<T>(tiles, spans, selections[j]);
  });
}

}  // namespace ordstat
