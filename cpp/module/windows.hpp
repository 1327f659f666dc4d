// The Python classes for spans that slide: `Sliding` for any, and `WindowKernel` for regular ones.
#pragma once

#include <nanobind/stl/tuple.h>

#include <optional>

#include "module/questions.hpp"
#include "windows/runner.hpp"

namespace ordstat {

using SlidingSizes = std::tuple<int32_t, int32_t, int32_t, int32_t, int32_t, uint8_t>;

inline Sliding::Sizes sizes_of(const SlidingSizes& given) {
  return std::apply([](auto... each) { return Sliding::Sizes{each...}; }, given);
}

inline void checked_select_on_lanes(const Sliding& self, nb::handle starts, nb::handle stops,
                                    nb::list ranks, nb::list outs, int64_t width,
                                    bool has_negative_zero) {
  require(fits_lanes(self.series(), width), "the type or the window does not fit the lanes");
  with_selections(
      self, starts, stops, ranks, outs, false, [&](const Spans& spans, const Selections& wanted) {
        for (const Selection& selection : wanted)
          require(selection.ranks.steps_by(0) && uint64_t(selection.ranks.first) < uint64_t(width),
                  "lanes need one rank for all the windows, and within them");
        const WithoutGil unlocked;
        select_on_lanes(self, spans, width, wanted, has_negative_zero);
      });
}

inline void bind_sliding(nb::module_& module) {
  const auto create = [](Sliding* self, const HeldSeries& held, SlidingSizes sizes) {
    new (self) Sliding(held.series, sizes_of(sizes));
  };
  const auto count = [](const Sliding& self, nb::handle starts, nb::handle stops, nb::handle out) {
    Call call(self, starts, stops, out);
    int64_t* counts = call.output<int64_t>(out, call.size);
    const WithoutGil unlocked;
    count_present(self.series(), call.bounds, counts);
  };
  bind_structure<Sliding>(module, "Sliding")
      .def("__init__", create, KeepsSeries())
      .def("count", count)
      .def("rank_of_row", &rank_of_row<Sliding>)
      .def("select_on_lanes", &checked_select_on_lanes)
      .def_static("tile_size", &Sliding::tile_size);
}

// An array of any shape and strides.
struct HeldLines : HeldMemory {
  HeldLines(nb::handle array, size_t item_size) : HeldMemory(array, item_size, PyBUF_STRIDES) {}

  Lines along(int axis, const WindowPlan& window) const {
    require(axis < view_.ndim && view_.shape[axis] == window.length &&
                size() == window.lines * window.length,
            "the array does not have the window's shape");
    return {static_cast<const char*>(view_.buf),
            view_.shape,
            view_.strides,
            view_.ndim,
            axis,
            view_.itemsize};
  }
};

// A mask of zeros for these lines.
inline Lines nothing_masked(const Lines& lines) {
  static constexpr char zero = 0;
  static constexpr std::ptrdiff_t stride = 0;
  return {&zero, &lines.shape[lines.axis], &stride, 1, 0, 1};
}

// A fixed window on arrays of one type and shape.
class WindowKernel {
 public:
  WindowKernel(char kind, size_t item_size, uint8_t axis, int64_t lines, int64_t length,
               int64_t first_start, int64_t step, int64_t size, int64_t width, nb::handle head,
               nb::handle tail, int64_t min_count, bool propagates, nb::list layers,
               bool gives_positions, bool interpolates, bool on_lanes, int64_t lines_per_block,
               int64_t spans_per_block, SlidingSizes sizes)
      : type_(HeldSeries::type_of(kind, item_size)),
        item_size_(item_size),
        axis_(axis),
        window_{.lines = lines,
                .length = length,
                .starts = {nullptr, first_start, step},
                .size = size,
                .width = width,
                .is_padded = !head.is_none(),
                .padding = {},
                .min_count = min_count,
                .propagates = propagates,
                .layers = {},
                .gives = gives_of(gives_positions, interpolates),
                .on_lanes = on_lanes,
                .lines_per_block = lines_per_block,
                .spans_per_block = spans_per_block,
                .sizes = sizes_of(sizes)} {
    constexpr int64_t far = int64_t(1) << 56;  // sums of a few such numbers cannot overflow
    const auto is_positive = [](int64_t n, int64_t times = 1) { return 0 < n && n <= far / times; };
    require(is_positive(size) && is_positive(length) && is_positive(width) &&
                is_positive(step, size) && is_positive(lines, std::max(size, length)) &&
                is_positive(spans_per_block) && is_positive(lines_per_block) &&
                -far < first_start && first_start < far && 0 <= min_count,
            "a size of the window is out of range");
    require(lines_per_block == 1 || spans_per_block >= size, "lines share a block only whole");
    require((window_.is_padded ? width : std::min(width, length)) <= max_length,
            "the window is too wide");
    require(!on_lanes || !gives_positions, "lanes carry no positions");
    if (window_.is_padded) read_padding(head, tail);
    for (nb::handle layer : nb::tuple(layers)) read_layer(nb::tuple(layer));
    require(is_positive(window_.layers.size(), lines * size), "too few or too many layers");
  }

  int64_t blocks() const { return window_.blocks(); }

  nb::tuple run(nb::handle values, nb::handle mask, const HeldSeries* pad, nb::handle out,
                nb::handle gaps, int64_t first_block, int64_t stop_block) const {
    require(0 <= first_block && stop_block <= blocks(), "no such block");
    const HeldLines held_values(values, item_size_);
    WindowArrays arrays{type_, held_values.along(axis_, window_), {}};
    std::optional<HeldLines> held_mask;
    if (!mask.is_none()) arrays.mask = held_mask.emplace(mask, 1).along(axis_, window_);
    if (pad) {
      require(pad->series.type == type_ && pad->series.size == 1, "the pad is no such value");
      std::memcpy(&arrays.pad, pad->series.data, item_size_);
      arrays.pad_is_masked = pad->series.missing(0);
      if (!held_mask && arrays.pad_is_masked) arrays.mask = nothing_masked(arrays.values);
    }

    const bool keeps_type = window_.gives == Gives::values ||
                            (window_.gives == Gives::interpolated && type_ == Type::f32);
    arrays.answer_size = keeps_type ? item_size_ : 8;
    const int64_t answers = window_.layers.size() * window_.lines * window_.size;
    const Table held_out(out, arrays.answer_size, true);
    std::optional<Table> held_gaps;
    if (!gaps.is_none())
      arrays.gaps = static_cast<uint8_t*>(held_gaps.emplace(gaps, 1, true).data());
    require(held_out.size() == answers && (!held_gaps || held_gaps->size() == answers),
            "an output has the wrong size");
    arrays.answers = static_cast<char*>(held_out.data());

    WindowRunner runner(window_, arrays);
    without_gil([&] { runner.run(first_block, stop_block); });
    return nb::make_tuple(runner.found_gaps, runner.found_missing, runner.answered_on_lanes());
  }

 private:
  static Gives gives_of(bool positions, bool interpolates) {
    return positions ? Gives::positions : interpolates ? Gives::interpolated : Gives::values;
  }

  void read_padding(nb::handle head, nb::handle tail) {
    const int64_t start = window_.starts[0],
                  stop = window_.starts[window_.size - 1] + window_.width;
    const auto read = [&](nb::handle given, int64_t rows) {
      Arrays arrays;
      rows = std::max<int64_t>(0, rows);
      const int64_t* first = arrays.input<int64_t>(given, rows);
      std::vector<int64_t> positions(first, first + rows);
      for (const int64_t at : positions)
        require(at < window_.length, "padding from beyond the line");
      return positions;
    };
    const int64_t tail_start = std::max(start, window_.length);
    window_.padding = {read(head, std::min<int64_t>(0, stop) - start),
                       read(tail, stop - tail_start), start, tail_start};
  }

  void read_layer(const nb::tuple& layer) {
    require(layer.size() == 3, "a layer has low ranks, high ranks and fractions");
    Arrays arrays;
    const int64_t size = nb::len(nb::handle(layer[0]));
    const int64_t *low = arrays.input<int64_t>(layer[0], size),
                  *high = arrays.input<int64_t>(layer[1], size);
    const double* fraction = arrays.input<double>(layer[2], size);
    std::vector<Place> places(size);
    for (int64_t i = 0; i < size; ++i) {
      const Place place = places[i] = {low[i], high[i], fraction[i]};
      require(place.low < 0 || (place.low <= place.high && place.high < window_.width),
              "a rank is beyond the window");
      require(place.fraction == 0 || window_.gives == Gives::interpolated,
              "only interpolated answers lie between two ranks");
    }
    window_.layers.emplace_back(window_.min_count, std::move(places));
  }

  Type type_;
  size_t item_size_;
  int axis_;
  WindowPlan window_;
};

inline void bind_window_kernel(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<WindowKernel>(module, "WindowKernel")
      .def(nb::init<char, size_t, uint8_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t,
                    nb::handle, nb::handle, int64_t, bool, nb::list, bool, bool, bool, int64_t,
                    int64_t, SlidingSizes>(),
           "kind"_a, "item_size"_a, "axis"_a, "lines"_a, "length"_a, "first_start"_a, "step"_a,
           "size"_a, "width"_a, "head"_a.none(), "tail"_a.none(), "min_count"_a, "propagates"_a,
           "layers"_a, "gives_positions"_a, "interpolates"_a, "on_lanes"_a, "lines_per_block"_a,
           "spans_per_block"_a, "sizes"_a)
      .def_prop_ro("blocks", &WindowKernel::blocks)
      .def("run", &WindowKernel::run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace ordstat
