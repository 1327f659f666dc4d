// What a batch of questions is made of: spans, and one number for each.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <type_traits>
#include <vector>

#include "base/inlining.hpp"
#include "base/interrupt.hpp"

namespace ordstat {

// One integer for each span: an array, or the progression first, first + step, ...
struct IntSequence {
  const int64_t* array = nullptr;
  int64_t first = 0, step = 0;

  int64_t operator[](int64_t i) const { return array ? array[i] : first + i * step; }
  bool steps_by(int64_t amount) const { return !array && step == amount; }
  IntSequence from(int64_t i) const {
    return {array ? array + i : nullptr, first + i * step, step};
  }
};

// Calls work(step), with a constant if that is 1, so that its loops can be vectorised.
template <class Work>
ORDSTAT_INLINE void with_step(int64_t step, Work work) {
  if (step == 1) work(std::integral_constant<int64_t, 1>());
  else work(step);
}

// Span i is [starts[i], stops[i]). The module checks the bounds before any kernel sees them.
struct Spans {
  IntSequence starts, stops;
  int64_t size;

  // Whether each span is the one before it, moved on by one.
  bool is_regular() const { return starts.steps_by(1) && stops.steps_by(1); }

  // Their one length, if they are that at even steps, and else 0.
  int64_t fixed_width() const {
    return !starts.array && starts.step && stops.steps_by(starts.step) ? stops[0] - starts[0] : 0;
  }

  // Calls visit(i, start, stop) for each, in a loop that can be vectorised.
  template <class Visit>
  ORDSTAT_INLINE void each(Visit visit) const {
    const IntSequence from = starts, to = stops;
    const int64_t count = size;
    if (from.array && to.array)
      for (int64_t i = 0; i < count; ++i) visit(i, from.array[i], to.array[i]);
    else if (from.array && to.steps_by(1))
      for (int64_t i = 0; i < count; ++i) visit(i, from.array[i], to.first + i);
    else if (is_regular())
      for (int64_t i = 0; i < count; ++i) visit(i, from.first + i, to.first + i);
    else
      for (int64_t i = 0; i < count; ++i) visit(i, from[i], to[i]);
  }

  Spans part(int64_t first, int64_t stop) const {
    return {starts.from(first), stops.from(first), stop - first};
  }
};

// So many lines lie end to end, and all have the same spans, which move on by at most one row.
struct Repeats {
  int64_t lines = 1, rows = 0, spans = 0;
};

constexpr int64_t spans_between_checkpoints = 1024;

// Calls visit(i) for each span.
template <class Visit>
void visit_each(const Spans& spans, Visit visit) {
  const auto piece = [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) visit(i);
  };
  interruptibly(spans.size, piece, spans_between_checkpoints);
}

// Asks for the element of rank ranks[i] in span i: its position, or its value. A rank that the span
// lacks gives the position -1 and the value 0, or else one of the span's missing elements.
struct Selection {
  IntSequence ranks;
  void* out;
  const void* values = nullptr;
  int item_size = 0;  // of `values`; 0 asks for positions
  // These two guide speed, if known: by about how much the rank grows with each value that a span
  // has, and whether it is that of the selection before or the next.
  std::optional<double> share = {};
  bool is_upper_side = false;

  Selection from(int64_t i) const {
    Selection rest = *this;
    rest.ranks = ranks.from(i);
    rest.out = static_cast<char*>(out) + i * (item_size ? item_size : 8);
    return rest;
  }

  ORDSTAT_INLINE void found(int64_t i, int64_t position) const {
    if (item_size == 8) copy<8>(i, position);
    else if (item_size == 0) static_cast<int64_t*>(out)[i] = position;
    else if (item_size == 4) copy<4>(i, position);
    else if (item_size == 2) copy<2>(i, position);
    else copy<1>(i, position);
  }

  void lacking(int64_t i) const {
    if (item_size) std::memset(static_cast<char*>(out) + i * item_size, 0, item_size);
    else found(i, -1);
  }

  template <class Span>
  void answer(int64_t i, const Span& span) const {
    const int64_t k = ranks[i];
    if (k >= 0 && k < span.count()) found(i, span.position(k));
    else lacking(i);
  }

  template <int Size>
  void copy(int64_t i, int64_t position) const {
    std::memcpy(static_cast<char*>(out) + i * Size,
                static_cast<const char*>(values) + position * Size, Size);
  }
};

using Selections = std::vector<Selection>;

// Whether the j-th selection and the next are the two sides of an interpolation, which kernels find
// in one pass. Where their maker has not said so, one span has to show it.
inline bool is_pair(const Selections& selections, size_t j, int64_t span) {
  if (j + 1 == selections.size()) return false;
  const Selection &low = selections[j], &high = selections[j + 1];
  if (low.share) return high.is_upper_side;
  const uint64_t apart = uint64_t(high.ranks[span]) - uint64_t(low.ranks[span]);
  if (low.ranks.array && high.ranks.array) return apart <= 1;
  return low.ranks.steps_by(0) && high.ranks.steps_by(0) && apart == 1;
}

// What these selections ask of the spans from `first` on.
inline Selections from(Selections selections, int64_t first) {
  for (Selection& selection : selections) selection = selection.from(first);
  return selections;
}

// Answers selections span by span, for a structure that has no quicker way.
template <class Structure>
void select_each(Structure& structure, const Spans& spans, const Selections& selections) {
  structure.each(spans, [&](int64_t i, const auto& span) {
    for (const Selection& selection : selections) selection.answer(i, span);
  });
}

// How many of a span's values are below a given one, and how many are not above it.
struct RowRank {
  int64_t below, through;
};

}  // namespace ordstat
