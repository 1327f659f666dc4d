// The Python functions around the loops that need no structure.
#pragma once

#include <nanobind/ndarray.h>

#include "loops/interpolate.hpp"
#include "loops/lanes.hpp"
#include "loops/reach.hpp"
#include "loops/shortlist.hpp"
#include "loops/survey.hpp"
#include "loops/text.hpp"
#include "module/arguments.hpp"
#include "module/gil.hpp"
#include "sort/ordering.hpp"

namespace ordstat::python {

template <class T>
void run_lanes(const Series& series, int64_t width, int64_t rank, const nb::tuple& outs) {
  const int64_t count = series.size - width + 1;
  Arrays arrays;
  T* answers[2] = {};
  for (size_t r = 0; r < 2 && r < outs.size(); ++r) answers[r] = arrays.output<T>(outs[r], count);
  const bool pair = outs.size() == 2;
  const WithoutGil unlocked;
  const T* values = static_cast<const T*>(series.data);
  if (try_shortlist(values, count, width, rank, 1 + pair, answers)) return;
  if (pair) Lanes<T, 2>(width, rank).run(values, count, answers);
  else Lanes<T, 1>(width, rank).run(values, count, answers);
}

inline void lanes(const HeldSeries& held, int64_t width, int64_t rank, nb::list list) {
  constexpr int64_t max_width = 1 << 24;  // keeps the size of the tables from overflowing
  const Series& series = held.series;
  const nb::tuple outs(list);
  const int64_t ranks = outs.size();
  require(ranks == 1 || ranks == 2, "lanes find one rank or two");
  require(0 < width && width <= std::min(series.size, max_width), "the window does not fit");
  require(0 <= rank && rank <= width - ranks, "the rank does not fit");
  switch (series.type) {
    case Type::f64: return run_lanes<double>(series, width, rank, outs);
    case Type::f32: return run_lanes<float>(series, width, rank, outs);
    case Type::i32: return run_lanes<int32_t>(series, width, rank, outs);
    case Type::i64:
    case Type::ticks: return run_lanes<int64_t>(series, width, rank, outs);
    default: require(false, "lanes have no such type");
  }
}

inline nb::tuple survey(const HeldSeries& held) {
  const Survey found = without_gil([&] { return ordstat::survey(held.series); });
  return nb::make_tuple(found.has_missing, found.has_negative_zero, found.is_constant);
}

inline void interpolate(const HeldSeries& low, nb::handle high, nb::handle fractions,
                        nb::handle out) {
  const int64_t size = low.series.size;
  Arrays arrays;
  const bool shared = PyFloat_Check(fractions.ptr());
  const double one = shared ? nb::cast<double>(fractions) : 0;
  const double* each = shared ? nullptr : arrays.input<double>(fractions, size);
  low.series.typed([&]<class T>(const T* lows) {
    const T* highs = arrays.input<T>(high, size);
    auto* results = arrays.output<Interpolated<T>>(out, size);
    const auto run = [&](auto fraction) {
      ordstat::interpolate(lows, highs, fraction, results, size);
    };
    const WithoutGil unlocked;
    if (shared) run([one](int64_t) { return one; });
    else run([each](int64_t i) { return each[i]; });
  });
}

inline void reach(nb::handle keys, nb::handle needles, nb::handle lows, nb::handle highs,
                  nb::handle out) {
  Arrays arrays;
  const int64_t size = nb::len(keys), count = nb::len(out);
  const Key* sorted = arrays.input<Key>(keys, size);
  const Key* wanted = arrays.input<Key>(needles, count);
  const Spans limits =
      arrays.spans(lows, highs, count, [=](int64_t, int64_t stop) { return stop <= size; });
  int64_t* found = arrays.output<int64_t>(out, count);
  const WithoutGil unlocked;
  ordstat::reach(sorted, size, wanted, limits, found);
}

inline int64_t order(const HeldSeries& held, int64_t sort_piece, nb::handle out) {
  const Series& series = sortable(held);
  Arrays arrays;
  int64_t* positions = arrays.output<int64_t>(out, series.size);
  const WithoutGil unlocked;
  Ordering ordering(sort_piece);
  ordering.sort(series);
  interruptibly(series.size, [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) positions[r] = ordering.positions()[r];
  });
  return ordering.present();
}

inline nb::tuple parse_integers(nb::bytes text) {
  using List = Buffer<int64_t>;
  auto list = std::make_unique<List>(text.size() / 2 + 1);
  int64_t* numbers = list->data();
  const nb::capsule owner(list.get(), [](void* held) noexcept { delete static_cast<List*>(held); });
  list.release();
  const std::string_view view(text.c_str(), text.size());
  const Parsed parsed = without_gil([&] { return ordstat::parse_integers(view, numbers); });
  return nb::make_tuple(nb::ndarray<nb::numpy, int64_t>(numbers, {parsed.count}, owner),
                        parsed.stopped);
}

inline nb::bytes format_integers(nb::handle values, nb::handle blank, nb::bytes word) {
  Arrays arrays;
  const int64_t size = nb::len(values);
  const int64_t* numbers = arrays.input<int64_t>(values, size);
  const uint8_t* blanks = blank.is_none() ? nullptr : arrays.input<uint8_t>(blank, size);
  const std::string_view view(word.c_str(), word.size());
  const std::string text =
      without_gil([&] { return ordstat::format_integers(numbers, size, blanks, view); });
  return nb::bytes(text.data(), text.size());
}

inline void bind_loops(nb::module_& module) {
  module.def("lanes", &lanes)
      .def("survey", &survey)
      .def("interpolate", &interpolate)
      .def("reach", &reach)
      .def("order", &order)
      .def("parse_integers", &parse_integers)
      .def("format_integers", &format_integers, nb::arg("values"),
           nb::arg("blank").none() = nb::none(), nb::arg("word") = nb::bytes(""));
}

}  // namespace ordstat::python
