// The Python classes for spans that slide: `Sliding` for any, and `WindowKernel` for regular ones.
#pragma once

#include <nanobind/stl/tuple.h>

#include <optional>

#include "module/plans.hpp"
#include "module/questions.hpp"
#include "windows/runner.hpp"

namespace ordstat {

// Tiles, with quicker ways to values and MADs where the spans or the values allow them.
struct ScannedSliding : Sliding {
  ScannedSliding(const HeldSeries& held, nb::handle tuning)
      : Sliding(held.series, tuning_of(tuning)),
        flags(without_gil([&] { return scan_flags(held.series); })) {}

  template <class Work>
  void with_selector(Work work) const {
    Selector selector(tuning());
    work(selector);
    kernels_used = selector.kernels_used;
  }

  void select(const Spans& spans, const Selections& selections) const {
    with_selector([&](Selector& it) { it.select(series(), flags, spans, selections); });
  }

  Flags flags;
  mutable unsigned kernels_used = 0;  // by the last call
};

inline void deviations_of_each(ScannedSliding& self, const Spans& spans, uint64_t* out) {
  self.with_selector([&](Selector& it) { it.deviations(self.series(), self.flags, spans, out); });
}

inline void bind_sliding(nb::module_& module) {
  using Self = ScannedSliding;
  const auto count = [](const Self& self, nb::handle starts, nb::handle stops, nb::handle out) {
    Call call(self, starts, stops, out);
    int64_t* counts = call.output<int64_t>(out, call.size);
    const WithoutGil unlocked;
    count_present(self.series(), call.bounds, counts);
  };
  bind_structure<Self>(module, "Sliding")
      .def(nb::init<const HeldSeries&, nb::handle>(), KeepsSeries())
      .def_prop_ro("has_missing", [](const Self& self) { return self.flags.has_missing; })
      .def_prop_ro("kernels_used", [](const Self& self) { return self.kernels_used; })
      .def("count", count)
      .def("rank_of_row", &rank_of_row<Self>)
      .def_static("tile_size", [](int32_t width, nb::handle tuning) {
        return tile_size(width, tuning_of(tuning));
      });
}

inline Lines lines_for(const WindowPlan& window, const HeldLines& held, int axis) {
  const Lines lines = held.along(axis);
  require(lines.length() == window.length && held.size() == window.lines * window.length,
          "the array does not have the window's shape");
  return lines;
}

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
               int64_t first_start, int64_t step, int64_t size, int64_t width, int64_t own,
               nb::handle head, nb::handle tail, bool propagates, nb::list layers, nb::str gives,
               nb::handle tuning, int64_t interleaved)
      : item_size_(item_size),
        axis_(axis),
        plan_{.type = HeldSeries::type_of(kind, item_size),
              .lines = lines,
              .length = length,
              .starts = {nullptr, first_start, step},
              .size = size,
              .width = width,
              .own = own,
              .padding = {},
              .propagates = propagates,
              .layers = {},
              .gives = gives_of(gives.c_str()),
              .tuning = tuning_of(tuning),
              .interleaved = interleaved} {
    require(is_positive(size) && is_positive(length) && is_positive(width) &&
                is_positive(step, size) && is_positive(lines, std::max(size, length)) &&
                -furthest < first_start && first_start < furthest,
            "a size of the window is out of range");
    if (!head.is_none()) read_padding(head, tail);
    require(plan_.most() <= max_length, "the window is too wide");
    read_layers(layers, plan_);
    require(!plan_.ranks_rows() ||
                (0 <= own && own < width && width <= max_length && plan_.layers.size() == 1),
            "a row's rank needs one layer, and the row inside its window");
    require(plan_.gives != Gives::ages || (plan_.takes_extremes() && !plan_.padding && step == 1 &&
                                           first_start + size - 1 + width <= length),
            "ages need an extreme of windows that end at each row");
    require(plan_.gives != Gives::signed_ranks || step == 1, "signed ranks need every window");
    require(interleaved > 0 && lines % interleaved == 0, "the lines cannot be so interleaved");
    batches_.emplace(plan_, 1);
    blocks_ = std::clamp<int64_t>(lines * length / std::max(1, plan_.tuning.window_batch), 1,
                                  batches_->count);
    side_by_side_.emplace(plan_, std::min<int64_t>(lines, 64 / item_size));
    const int64_t steps = plan_.takes_extremes() ? 1 : plan_.ranks_rows() ? width / 2 + 1 : brief;
    is_brief_ = std::max(length, size + width) < brief / steps / lines / std::ssize(plan_.layers);
  }

  // Threads take the batches in so many equal shares.
  int64_t blocks() const { return blocks_; }

  // Whether it left gaps, whether it met a missing value, and which kernels it used.
  using Found = std::tuple<bool, bool, unsigned>;

  Found run(nb::handle values, nb::handle mask, const HeldSeries* pad, nb::handle out,
            nb::handle gaps, int64_t first_block, int64_t stop_block) const {
    const HeldLines held_values(values, item_size_);
    require(0 <= first_block && first_block <= stop_block && stop_block <= blocks(),
            "no such block");
    WindowArrays arrays{lines_for(plan_, held_values, axis_), {}};
    std::optional<HeldLines> held_mask;
    if (!mask.is_none()) arrays.mask = lines_for(plan_, held_mask.emplace(mask, 1), axis_);
    if (pad) {
      require(pad->series.type == plan_.type && pad->series.size == 1, "the pad is no such value");
      std::memcpy(&arrays.pad, pad->series.data, item_size_);
      arrays.pad_is_masked = pad->series.missing(0);
      if (!held_mask && arrays.pad_is_masked) arrays.mask = nothing_masked(arrays.values);
    }

    require(gaps.is_none() || plan_.interleaved == 1, "interleaved answers have no array of gaps");
    const HeldTarget held_target(plan_, out, gaps);
    arrays.target = held_target.target;

    const Batches& batches = arrays.values.interleave() ? *side_by_side_ : *batches_;
    const auto first_of = [&](int64_t block) {
      return block * (batches.count / blocks_) + std::min(block, batches.count % blocks_);
    };
    WindowRunner runner(plan_, batches, arrays);
    std::optional<WithoutGil> unlocked;
    if (!is_brief_) unlocked.emplace();
    runner.run(first_of(first_block), first_of(stop_block));
    return {runner.found_gaps, runner.found_missing, runner.kernels_used()};
  }

 private:
  // Fewer steps of about a nanosecond are over before another thread could wake and take the GIL.
  static constexpr int64_t brief = 1 << 12;

  void read_padding(nb::handle head, nb::handle tail) {
    const int64_t start = plan_.starts[0], stop = plan_.starts[plan_.size - 1] + plan_.width;
    const auto read = [&](nb::handle given, int64_t rows) {
      Arrays arrays;
      rows = std::max<int64_t>(0, rows);
      const int64_t* first = arrays.input<int64_t>(given, rows);
      std::vector<int64_t> positions(first, first + rows);
      for (const int64_t at : positions) require(at < plan_.length, "padding from beyond the line");
      return positions;
    };
    const int64_t tail_start = std::max(start, plan_.length);
    plan_.padding = {read(head, std::min<int64_t>(0, stop) - start), read(tail, stop - tail_start),
                     start, tail_start};
  }

  size_t item_size_;
  int axis_;
  WindowPlan plan_;
  std::optional<Batches> batches_, side_by_side_;  // the latter for lines that interleave
  int64_t blocks_;
  bool is_brief_;
};

inline void bind_window_kernel(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<WindowKernel>(module, "WindowKernel")
      .def(
          nb::init<char, size_t, uint8_t, int64_t, int64_t, int64_t, int64_t, int64_t, int64_t,
                   int64_t, nb::handle, nb::handle, bool, nb::list, nb::str, nb::handle, int64_t>(),
          "kind"_a, "item_size"_a, "axis"_a, "lines"_a, "length"_a, "first_start"_a, "step"_a,
          "size"_a, "width"_a, "own"_a, "head"_a.none(), "tail"_a.none(), "propagates"_a,
          "layers"_a, "gives"_a, "tuning"_a, "interleaved"_a = 1)
      .def_prop_ro("blocks", &WindowKernel::blocks)
      .def("run", &WindowKernel::run, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg().none(), nb::arg(), nb::arg());
}

}  // namespace ordstat
