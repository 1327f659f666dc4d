// The Python functions around the loops that need no structure.
#pragma once

#include <nanobind/ndarray.h>

#include "loops/interpolate.hpp"
#include "loops/lanes.hpp"
#include "loops/reach.hpp"
#include "loops/shortlist.hpp"
#include "loops/survey.hpp"
#include "loops/text.hpp"
#include "module/questions.hpp"
#include "sort/ordering.hpp"

namespace ordstat {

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

inline void bind_lanes(nb::module_& module) {
  module.def("lanes", [](const HeldSeries& held, int64_t width, int64_t rank, nb::list list) {
    const Series& series = held.series;
    const nb::tuple outs(list);
    const int64_t ranks = outs.size();
    require(ranks == 1 || ranks == 2, "lanes find one rank or two");
    require(0 < width && width <= std::min(series.size, int64_t(1) << 24) && 0 <= rank &&
                rank <= width - ranks,
            "the window or the rank does not fit");
    switch (series.type) {
      case Type::f64: return run_lanes<double>(series, width, rank, outs);
      case Type::f32: return run_lanes<float>(series, width, rank, outs);
      case Type::i32: return run_lanes<int32_t>(series, width, rank, outs);
      case Type::i64:
      case Type::ticks: return run_lanes<int64_t>(series, width, rank, outs);
      default: require(false, "lanes have no such type");
    }
  });
}

inline void bind_array_loops(nb::module_& module) {
  module.def("survey", [](const HeldSeries& held) {
    const Survey found = (WithoutGil(), survey(held.series));
    return nb::make_tuple(found.has_missing, found.has_negative_zero, found.is_constant);
  });

  module.def("interpolate",
             [](const HeldSeries& low, nb::handle high, nb::handle fractions, nb::handle out) {
               low.series.typed([&, size = low.series.size]<class T>(const T* lows) {
                 Arrays arrays;
                 const T* highs = arrays.input<T>(high, size);
                 auto* results = arrays.output<Interpolated<T>>(out, size);
                 const bool shared = PyFloat_Check(fractions.ptr());
                 const double one = shared ? nb::cast<double>(fractions) : 0;
                 const double* each = shared ? nullptr : arrays.input<double>(fractions, size);
                 const WithoutGil unlocked;
                 if (shared)
                   interpolate(lows, highs, [one](int64_t) { return one; }, results, size);
                 else
                   interpolate(lows, highs, [each](int64_t i) { return each[i]; }, results, size);
               });
             });

  module.def("reach", [](nb::handle keys, nb::handle needles, nb::handle lows, nb::handle highs,
                         nb::handle out) {
    Arrays arrays;
    const int64_t size = nb::len(keys), count = nb::len(out);
    const Key* sorted = arrays.input<Key>(keys, size);
    const Key* wanted = arrays.input<Key>(needles, count);
    const Spans limits =
        arrays.spans(lows, highs, count, [=](int64_t, int64_t stop) { return stop <= size; });
    int64_t* found = arrays.output<int64_t>(out, count);
    const WithoutGil unlocked;
    reach(sorted, size, wanted, limits, found);
  });

  module.def("order", [](const HeldSeries& held, int64_t sort_piece, nb::handle out) {
    const Series& series = sortable(held);
    Arrays arrays;
    int64_t* order = arrays.output<int64_t>(out, series.size);
    const WithoutGil unlocked;
    Ordering ordering(sort_piece);
    ordering.sort(series);
    interruptibly(series.size, [&](int64_t begin, int64_t end) {
      for (int64_t r = begin; r < end; ++r) order[r] = ordering.positions()[r];
    });
    return ordering.present();
  });
}

inline void bind_text(nb::module_& module) {
  module.def("parse_integers", [](nb::bytes text) {
    auto numbers = std::make_unique<std::vector<int64_t>>();
    const std::string_view view(text.c_str(), text.size());
    const int64_t stopped = (WithoutGil(), parse_integers(view, *numbers));
    numbers->reserve(1);
    const nb::capsule owner(numbers.get(),
                            [](void* p) noexcept { delete static_cast<std::vector<int64_t>*>(p); });
    std::vector<int64_t>* owned = numbers.release();
    return nb::make_tuple(nb::ndarray<nb::numpy, int64_t>(owned->data(), {owned->size()}, owner),
                          stopped);
  });

  module.def(
      "format_integers",
      [](nb::handle values, nb::handle blank, nb::bytes word) {
        Arrays arrays;
        const int64_t size = nb::len(values);
        const int64_t* numbers = arrays.input<int64_t>(values, size);
        const uint8_t* blanks = blank.is_none() ? nullptr : arrays.input<uint8_t>(blank, size);
        const std::string_view view(word.c_str(), word.size());
        const std::string text = (WithoutGil(), format_integers(numbers, size, blanks, view));
        return nb::bytes(text.data(), text.size());
      },
      nb::arg("values"), nb::arg("blank").none() = nb::none(), nb::arg("word") = nb::bytes(""));
}

}  // namespace ordstat
