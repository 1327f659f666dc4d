// What a batch of questions is made of: spans, and one number for each.
#pragma once

#include <cstdint>
#include <cstring>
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
};

// Span i is [starts[i], stops[i]). The module checks the bounds before any kernel sees them.
struct Spans {
  IntSequence starts, stops;
  int64_t size;

  // Whether each span is the one before it, moved on by one.
  bool is_regular() const { return starts.steps_by(1) && stops.steps_by(1); }
};

// A few of a batch's spans, which are to be answered again.
struct SomeSpans {
  std::vector<int64_t> numbers, starts, stops;

  void add(const Spans& all, int64_t i) {
    numbers.push_back(i);
    starts.push_back(all.starts[i]);
    stops.push_back(all.stops[i]);
  }

  Spans spans() const { return {{starts.data()}, {stops.data()}, int64_t(numbers.size())}; }

  // Puts their answers among those of all the spans.
  template <class T>
  void scatter(const T* answers, T* all) const {
    for (size_t j = 0; j < numbers.size(); ++j) all[numbers[j]] = answers[j];
  }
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
