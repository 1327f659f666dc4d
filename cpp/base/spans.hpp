// What a batch of questions is made of: spans, and one number for each.
#pragma once

#include <cstdint>
#include <vector>

#include "base/interrupt.hpp"

namespace ordstat {

// One integer for each span: an array, or the progression first, first + step, ...
struct Numbers {
  const int64_t* array = nullptr;
  int64_t first = 0, step = 0;

  int64_t operator[](int64_t i) const { return array ? array[i] : first + i * step; }
  bool steps_by(int64_t amount) const { return !array && step == amount; }
};

// Span i is [starts[i], stops[i]). The module checks the bounds before any kernel sees them.
struct Spans {
  Numbers starts, stops;
  int64_t size;

  // Whether each span is the one before it, moved on by one.
  bool is_regular() const { return starts.steps_by(1) && stops.steps_by(1); }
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

// Asks for the position of rank ranks[i] in span i. A rank that the span lacks gives -1, or the
// position of one of its missing values.
struct Selection {
  Numbers ranks;
  int64_t* positions;

  template <class Span>
  void answer(int64_t i, const Span& span) const {
    const int64_t k = ranks[i];
    positions[i] = k >= 0 && k < span.count() ? span.position(k) : -1;
  }
};

using Selections = std::vector<Selection>;

// Answers selections span by span, for a structure that has no quicker way.
template <class Structure>
void select_each(Structure& structure, const Spans& spans, const Selections& selections) {
  structure.each(spans, [&](int64_t i, const auto& span) {
    for (const Selection& selection : selections) selection.answer(i, span);
  });
}

// How many of a span's values are below a given one, and how many are not above it.
struct Standing {
  int64_t below, through;
};

}  // namespace ordstat
