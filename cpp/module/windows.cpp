// The Python classes that take a statistic whole: `WindowKernel` for regular windows, and
// `BucketKernel` for separate spans. They share a unit so that `Answerer` is compiled once.

#include <nanobind/stl/tuple.h>

#include <optional>

#include "module/bindings.hpp"
#include "module/gil.hpp"
#include "module/plans.hpp"
#include "windows/bucket_runner.hpp"
#include "windows/runner.hpp"

namespace ordstat {
namespace {

Lines lines_for(const WindowPlan& window, const HeldLines& held, int axis) {
  const Lines lines = held.along(axis);
  require(lines.length() == window.length && held.size() == window.lines * window.length,
          "the array does not have the window's shape");
  return lines;
}

// A mask of zeros for these lines.
Lines nothing_masked(const Lines& lines) {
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
    require((plan_.keeps_totals() ? width : plan_.most()) <= max_length, "the window is too wide");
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
    const bool is_one_step = plan_.takes_extremes() || plan_.keeps_totals();
    const int64_t steps = is_one_step ? 1 : plan_.ranks_rows() ? width / 2 + 1 : brief;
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

// For so many lines with `size` spans each, of which none is longer than `longest`.
class BucketKernel {
 public:
  BucketKernel(char kind, size_t item_size, int64_t lines, int64_t size, int64_t longest,
               bool propagates, nb::list layers, nb::str gives, nb::handle tuning)
      : item_size_(item_size),
        plan_{.type = HeldSeries::type_of(kind, item_size),
              .lines = lines,
              .length = longest,
              .starts = {},
              .size = size,
              .width = longest,
              .own = 0,
              .padding = {},
              .propagates = propagates,
              .layers = {},
              .gives = gives_of(gives.c_str()),
              .tuning = tuning_of(tuning)} {
    require(is_positive(size) && is_positive(lines, size) && is_positive(longest) &&
                longest <= max_length,
            "a size of the spans is out of range");
    require(plan_.gives == Gives::values || plan_.interpolates(), "the kernel gives only values");
    plan_.are_separate = true;
    read_layers(layers, plan_);
  }

  // Answers the spans from `first` on, in some lines along the last axis. Their bounds count in
  // `rows`.
  nb::tuple run(nb::handle values, nb::handle mask, int64_t first_line, int64_t lines,
                nb::handle rows, int64_t first, nb::handle starts, nb::handle stops, nb::handle out,
                nb::handle gaps) const {
    const HeldLines held_values(values, item_size_);
    std::optional<HeldLines> held_mask;
    Arrays arrays;
    const int64_t listed = nb::len(rows), size = nb::len(starts);
    int64_t reached = 0;
    const auto follows = [&](int64_t start, int64_t stop) {
      return start >= std::exchange(reached, stop) && stop <= listed && stop - start <= plan_.width;
    };
    const BucketBlock block{checked(held_values),
                            mask.is_none() ? Lines{} : checked(held_mask.emplace(mask, 1)),
                            arrays.sequence(rows, listed),
                            arrays.spans(starts, stops, size, follows),
                            first_line,
                            lines,
                            first};
    const int64_t length = block.values.length();
    require(block.spans.starts.array && (!held_mask || block.mask.length() == length) &&
                (block.rows.array || !listed || block.rows[listed - 1] < length),
            "the rows are outside the lines");
    require(0 <= first_line && 0 < lines && lines <= plan_.lines - first_line && 0 <= first &&
                size <= plan_.size - first,
            "there are no such lines or spans");
    const HeldTarget held_target(plan_, out, gaps);
    BucketRunner runner(plan_, block, held_target.target);
    without_gil([&] { runner.run(); });
    return nb::make_tuple(runner.found_gaps, runner.found_missing, runner.kernels_used());
  }

 private:
  Lines checked(const HeldLines& held) const {
    const Lines array = held.along(held.along(0).dimensions - 1);
    require(held.size() && held.size() / array.length() == plan_.lines,
            "the array does not have the spans' lines");
    return array;
  }

  size_t item_size_;
  WindowPlan plan_;
};

}  // namespace

void bind_windows(nb::module_& module) {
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
  nb::class_<BucketKernel>(module, "BucketKernel")
      .def(nb::init<char, size_t, int64_t, int64_t, int64_t, bool, nb::list, nb::str, nb::handle>(),
           "kind"_a, "item_size"_a, "lines"_a, "size"_a, "longest"_a, "propagates"_a, "layers"_a,
           "gives"_a, "tuning"_a)
      .def("run", &BucketKernel::run, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace ordstat
