// The Python classes for spans that share no rows: `Pass` reads them in place, and `Buckets` selects.

#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
#include "passes/pass.hpp"
#include "select/buckets.hpp"

namespace ordstat {
namespace {

// Bounds that follow one another, up to this row.
Spans separate_spans(Arrays& arrays, nb::handle starts, nb::handle stops, int64_t size,
                     int64_t rows) {
  const Spans spans = arrays.spans(starts, stops, size, [=](int64_t start, int64_t stop) {
    return stop <= rows && stop - start <= max_length;
  });
  bool follow = true;
  for (int64_t i = 1; i < size; ++i) follow &= spans.starts[i] >= spans.stops[i - 1];
  require(follow, "the spans do not follow one another");
  return spans;
}

// A pass over some lines along the last axis, with the arrays that it reads.
class HeldPass {
 public:
  HeldPass(nb::handle values, char kind, size_t item_size, nb::handle mask, int64_t first_line,
           int64_t lines, nb::handle rows, nb::handle starts, nb::handle stops, int64_t size,
           nb::handle groups, int64_t threads, nb::handle tuning)
      : values_(values, item_size) {
    const Lines array = last_axis(values_);
    const int64_t listed = nb::len(rows), length = array.length();
    require(values_.size() && 0 <= first_line && is_positive(size) && is_positive(lines, size) &&
                lines <= values_.size() / length - first_line && listed <= max_length,
            "there are no such lines or spans");
    pass_ = {HeldSeries::type_of(kind, item_size),
             array,
             mask.is_none() ? Lines{} : last_axis(mask_.emplace(mask, 1)),
             first_line,
             lines,
             arrays_.sequence(rows, listed),
             separate_spans(arrays_, starts, stops, size, listed),
             groups.is_none() ? nullptr : arrays_.input<uint32_t>(groups, length),
             threads,
             tuning_of(tuning),
             nullptr};
    require(!mask_ || (mask_->size() == values_.size() && pass_.mask.length() == length),
            "the mask has another shape");
    require(pass_.rows.array ? !pass_.groups
                             : !listed || (pass_.rows.step == 1 && pass_.rows[listed - 1] < length),
            "the rows are outside the lines");
    require(!pass_.groups || listed == length, "groups need all the rows");
  }

  void count_at_most(const HeldSeries& limits, nb::handle out, nb::handle counts) const {
    require(limits.series.size == 1 || limits.series.size == cells(),
            "give one limit, or one for each span");
    run(out, 8, counts, [&](const Pass& pass, void* to) {
      pass.count_at_most(limits.series, static_cast<int64_t*>(to));
    });
  }

  void extremes(bool is_max, nb::handle out, nb::handle counts) const {
    run(out, pass_.values.item_size, counts,
        [&](const Pass& pass, void* to) { pass.extremes(is_max, to); });
  }

  void rows_of_extremes(bool is_max, bool takes_last, nb::handle out, nb::handle counts) const {
    run(out, 8, counts, [&](const Pass& pass, void* to) {
      pass.rows_of_extremes(is_max, takes_last, static_cast<int64_t*>(to));
    });
  }

  void means(nb::handle out, nb::handle counts) const {
    run(out, 8, counts, [](const Pass& pass, void* to) { pass.means(static_cast<uint64_t*>(to)); });
  }

 private:
  static Lines last_axis(const HeldLines& held) { return held.along(held.along(0).dimensions - 1); }

  int64_t cells() const { return pass_.lines * pass_.spans.size; }

  template <class Work>
  void run(nb::handle out, size_t item_size, nb::handle counts, Work work) const {
    const Array answers(out, item_size, true), present(counts, 8, true);
    require(answers.size() == cells() && present.size() == cells(), "an output has the wrong size");
    Pass pass = pass_;
    pass.counts = static_cast<int64_t*>(present.data());
    const WithoutGil unlocked;
    work(pass, answers.data());
  }

  HeldLines values_;
  std::optional<HeldLines> mask_;
  Arrays arrays_;
  Pass pass_{};
};

// Some spans of a series.
struct HeldBuckets : Arrays {
  HeldBuckets(const HeldSeries& held, nb::handle starts, nb::handle stops, int64_t size,
              int64_t threads, nb::handle tuning)
      : buckets{held.series, tuning_of(tuning), threads},
        bounds(separate_spans(*this, starts, stops, size, held.series.size)) {}

  unsigned select(nb::list ranks, nb::list outs, bool positions) const {
    Arrays arrays;
    const Selections selections =
        read_selections(arrays, buckets.series, bounds.size, nb::tuple(ranks), nb::tuple(outs), positions);
    const WithoutGil unlocked;
    return buckets.select(bounds, selections);
  }

  void deviations(nb::handle counts, const HeldSeries& lows, const HeldSeries& highs,
                  nb::handle out) const {
    Arrays arrays;
    require(lows.series.size == bounds.size && highs.series.size == bounds.size,
            "each span needs its middle values");
    const IntSequence each = arrays.sequence(counts, bounds.size);
    uint64_t* answers = arrays.output<uint64_t>(out, bounds.size);
    const WithoutGil unlocked;
    buckets.deviations(bounds, each, lows.series, highs.series, answers);
  }

  bool sums(nb::handle counts, nb::handle firsts, nb::handle stops, bool mean,
            nb::handle out) const {
    Arrays arrays;
    const auto each = [&](nb::handle given) { return arrays.sequence(given, bounds.size); };
    const IntSequence present = each(counts), from = each(firsts), to = each(stops);
    uint64_t* answers = arrays.output<uint64_t>(out, bounds.size);
    const WithoutGil unlocked;
    return buckets.sums(bounds, present, from, to, mean, answers);
  }

  void ranks(double tie_share, nb::handle out) const {
    Arrays arrays;
    double* answers = arrays.output<double>(out, buckets.series.size);
    const WithoutGil unlocked;
    buckets.ranks(bounds, tie_share, answers);
  }

  Buckets buckets;
  Spans bounds;
};

}  // namespace

void bind_separate(nb::module_& module) {
  using Any = nb::handle;
  nb::class_<HeldPass>(module, "Pass")
      .def(nb::init<Any, char, size_t, Any, int64_t, int64_t, Any, Any, Any, int64_t, Any, int64_t,
                    Any>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("count_at_most", &HeldPass::count_at_most)
      .def("extremes", &HeldPass::extremes)
      .def("rows_of_extremes", &HeldPass::rows_of_extremes)
      .def("means", &HeldPass::means);
  nb::class_<HeldBuckets>(module, "Buckets")
      .def(nb::init<const HeldSeries&, Any, Any, int64_t, int64_t, Any>(), KeepsSeries())
      .def("select", &HeldBuckets::select)
      .def("deviations", &HeldBuckets::deviations)
      .def("sums", &HeldBuckets::sums)
      .def("ranks", &HeldBuckets::ranks);
}

}  // namespace ordstat
