// The Python class that takes a statistic of separate spans whole.
#pragma once

#include "module/gil.hpp"
#include "module/plans.hpp"
#include "windows/bucket_runner.hpp"

namespace ordstat {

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
    plan_.tuning.extreme_width = 0;  // that kernel is for windows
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

inline void bind_bucket_kernel(nb::module_& module) {
  using namespace nb::literals;
  nb::class_<BucketKernel>(module, "BucketKernel")
      .def(nb::init<char, size_t, int64_t, int64_t, int64_t, bool, nb::list, nb::str, nb::handle>(),
           "kind"_a, "item_size"_a, "lines"_a, "size"_a, "longest"_a, "propagates"_a, "layers"_a,
           "gives"_a, "tuning"_a)
      .def("run", &BucketKernel::run, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace ordstat
