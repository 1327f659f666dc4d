// Gives a structure its Python methods. Each question is written once, against a span that has:
//
//   count()                how many values are present
//   position(k), key(k)    the value with k values before it
//   count_at_most(key)     how many values have at most this key
//   sum_of_lowest(count)   the sum of that many values' terms, if `each<true>` made the span
//
// A structure hands out such spans through `each`, and may `select` in a quicker way of its own.
#pragma once

#include "module/arguments.hpp"
#include "module/gil.hpp"
#include "module/turn.hpp"
#include "questions/deviation.hpp"
#include "questions/sum.hpp"

namespace ordstat {

// One call on a structure: its checked spans, and the arrays that it holds.
struct Call : Arrays {
  template <class Structure>
  Call(const Structure& structure, nb::handle starts, nb::handle stops, nb::handle out)
      : size(nb::len(out)), bounds(spans(starts, stops, size, [&](int64_t a, int64_t b) {
          return structure.covers(a, b);
        })) {}

  int64_t size;
  Spans bounds;
};

// Writes answer(i, span) for every span, without the GIL.
template <class T, bool Sums = false, class Structure, class Answer>
void answer_each(Structure& structure, Call& call, nb::handle out, Answer answer) {
  T* answers = call.output<T>(out, call.size);
  const Turn turn(structure);
  const WithoutGil unlocked;
  structure.template each<Sums>(call.bounds,
                                [&](int64_t i, auto&& span) { answers[i] = answer(i, span); });
}

template <class Structure>
void count(Structure& structure, nb::handle starts, nb::handle stops, nb::handle out) {
  Call call(structure, starts, stops, out);
  answer_each<int64_t>(structure, call, out,
                       [](int64_t, const auto& span) { return span.count(); });
}

// Reads ranks for so many spans of a series, each with its output.
inline Selections read_selections(Arrays& arrays, const Series& series, int64_t size,
                                  const nb::tuple& ranks, const nb::tuple& outs, bool positions) {
  require(ranks.size() && ranks.size() == outs.size(), "each rank needs an output");
  Selections selections;
  for (size_t j = 0; j < ranks.size(); ++j) {
    const IntSequence wanted = arrays.sequence(ranks[j], size);
    selections.push_back(series.typed([&]<class T>(const T* values) {
      return positions ? Selection{wanted, arrays.output<int64_t>(outs[j], size)}
                       : Selection{wanted, arrays.output<T>(outs[j], size), values, sizeof(T)};
    }));
  }
  return selections;
}

// Reads the arguments of a selection, and calls work(spans, selections).
template <class Structure, class Work>
void with_selections(Structure& structure, nb::handle starts, nb::handle stops, nb::list rank_list,
                     nb::list out_list, bool positions, Work work) {
  const nb::tuple ranks(rank_list), outs(out_list);  // a list could shrink while it is read
  require(outs.size(), "each rank needs an output");
  Call call(structure, starts, stops, outs[0]);
  work(call.bounds, read_selections(call, structure.series(), call.size, ranks, outs, positions));
}

template <class Structure>
void select(Structure& structure, nb::handle starts, nb::handle stops, nb::list ranks,
            nb::list outs, bool positions) {
  with_selections(structure, starts, stops, ranks, outs, positions,
                  [&](const Spans& spans, const Selections& selections) {
                    const Turn turn(structure);
                    const WithoutGil unlocked;
                    structure.select(spans, selections);
                  });
}

template <class Structure>
void count_at_most(Structure& structure, nb::handle starts, nb::handle stops,
                   const HeldSeries& held, nb::handle out) {
  Call call(structure, starts, stops, out);
  const Series limits = held.series;
  require(limits.size == 1 || limits.size == call.size, "give one limit, or one for each span");
  answer_each<int64_t>(structure, call, out, [=](int64_t i, const auto& span) {
    return span.count_at_most(limits.key(limits.size == 1 ? 0 : i));
  });
}

template <class Structure>
void rank_of_row(Structure& structure, nb::handle starts, nb::handle stops, nb::handle positions,
                 nb::handle below, nb::handle through) {
  Call call(structure, starts, stops, below);
  const IntSequence own = call.sequence(positions, call.size);
  int64_t* throughs = call.output<int64_t>(through, call.size);
  answer_each<int64_t>(
      structure, call, below, [=, spans = call.bounds](int64_t i, const auto& span) {
        const int64_t at = own[i];
        const RowRank found =
            spans.starts[i] <= at && at < spans.stops[i] ? span.rank_of_row(at) : RowRank{};
        throughs[i] = found.through;
        return found.below;
      });
}

template <class Structure>
void deviations(Structure& structure, nb::handle starts, nb::handle stops, nb::handle out) {
  Call call(structure, starts, stops, out);
  uint64_t* answers = call.output<uint64_t>(out, call.size);
  const Turn turn(structure);
  const WithoutGil unlocked;
  deviations_of_each(structure, call.bounds, answers);
}

// Writes doubles for floats and for the means of integers, and integers otherwise. Returns the
// first span whose integer does not fit, or -1. A span that lacks the ranks gets 0.
template <class Structure>
int64_t sums(Structure& structure, nb::handle starts, nb::handle stops, nb::handle first_ranks,
             nb::handle stop_ranks, bool mean, nb::handle out) {
  Call call(structure, starts, stops, out);
  const IntSequence firsts = call.sequence(first_ranks, call.size),
                    ends = call.sequence(stop_ranks, call.size);
  const Series series = structure.series();
  int64_t overflowed = -1;
  answer_each<uint64_t, true>(structure, call, out, [&](int64_t i, auto& span) {
    const int64_t first = firsts[i], stop = ends[i];
    if (first < 0 || first > stop || stop > span.count()) return uint64_t(0);
    const auto bits = sum_or_mean(span, series, first, stop, mean);
    if (!bits && overflowed < 0) overflowed = i;
    return bits.value_or(0);
  });
  return overflowed;
}

template <class Structure>
bool is_sound(Structure& structure) {
  const Turn turn(structure);
  return structure.is_sound();
}

template <class Structure>
nb::class_<Structure> bind_structure(nb::module_& module, const char* name) {
  return nb::class_<Structure>(module, name)
      .def("deviations", &deviations<Structure>)
      .def("select", &select<Structure>)
      .def("count_at_most", &count_at_most<Structure>)
      .def("sums", &sums<Structure>);
}

}  // namespace ordstat
