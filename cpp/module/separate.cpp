// The Python classes for spans that share no rows: `PassKernel` reads them in place, and `Buckets`
// selects.

#include "loops/cut.hpp"
#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
#include "passes/pass.hpp"
#include "select/buckets.hpp"
#include "select/sigma_clip.hpp"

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

// One pass over arrays of one type, in so many lines with `size` spans each.
class PassKernel {
 public:
  // `mark` is what stands in a gap, in the type of the answers.
  PassKernel(char kind, size_t item_size, int64_t lines, int64_t size, nb::str question,
             const HeldSeries& mark, int64_t fewest, bool propagates, nb::handle tuning)
      : item_size_(item_size), lines_(lines) {
    constexpr std::string_view names[] = {
        "count", "count at most", "share at most", "share above", "sum",     "mean",
        "min",   "max",           "first min",     "first max",   "last max"};
    const auto found = std::ranges::find(names, question.c_str());
    require(found != std::end(names), "a pass answers no such question");
    question_ = Question(found - names);
    require(is_positive(size) && is_positive(lines, size) && mark.series.size == 1,
            "a size of the spans is out of range");
    pass_.type = HeldSeries::type_of(kind, item_size), pass_.tuning = tuning_of(tuning);
    const bool keeps_type =
        question_ == min || question_ == max || (question_ == mean && pass_.type == Type::f32);
    pass_.answer_size = keeps_type ? item_size : 8, pass_.cells_apart = size;
    pass_.fewest = fewest, pass_.propagates = propagates;
    std::memcpy(&pass_.mark, mark.series.data, mark.series.item_size());
  }

  // Answers the spans from `first` on, in some lines along the last axis. Their bounds count in
  // `rows`. Returns whether it left gaps, and whether it met a missing value.
  nb::tuple run(nb::handle values, nb::handle mask, int64_t first_line, int64_t lines,
                nb::handle rows, int64_t first, nb::handle starts, nb::handle stops,
                nb::handle groups, const HeldSeries* limits, int64_t threads, nb::handle out,
                nb::handle gaps) const {
    Arrays arrays;
    const HeldLines held_values(values, item_size_);
    std::optional<HeldLines> held_mask;
    Pass pass = pass_;
    pass.values = checked(held_values);
    if (!mask.is_none()) pass.mask = checked(held_mask.emplace(mask, 1));
    const int64_t listed = nb::len(rows), size = nb::len(starts), length = pass.values.length();
    require(0 <= first_line && 0 < lines && lines <= lines_ - first_line && 0 <= first &&
                0 < size && size <= pass.cells_apart - first,
            "there are no such lines or spans");
    pass.first_line = first_line, pass.lines = lines, pass.threads = threads;
    pass.rows = arrays.sequence(rows, listed);
    pass.spans = separate_spans(arrays, starts, stops, size, listed);
    require(
        (!held_mask || pass.mask.length() == length) && listed <= max_length &&
            (pass.rows.array || !listed || (pass.rows.step == 1 && pass.rows[listed - 1] < length)),
        "the rows are outside the lines");
    if (!groups.is_none()) {
      require(!pass.rows.array && listed == length, "groups need all the rows as they come");
      pass.groups = arrays.input<uint32_t>(groups, length);
    }

    const int64_t cells = lines_ * pass.cells_apart, cell = first_line * pass.cells_apart + first;
    const Table answers(out, pass.answer_size, true);
    std::optional<Table> marks;
    if (!gaps.is_none()) pass.gaps = static_cast<uint8_t*>(marks.emplace(gaps, 1, true).data());
    require(answers.size() == cells && (!marks || marks->size() == cells),
            "an output has the wrong size");
    pass.answers = static_cast<char*>(answers.data()) + cell * pass.answer_size;
    if (marks) pass.gaps += cell;
    Series each = limits ? limits->series : Series{};
    const bool has_limits = count_at_most <= question_ && question_ <= share_above;
    require(!has_limits || each.size == 1 || each.size == cells,
            "give one limit, or one for each span");
    if (each.size > 1 && has_limits) each = each.slice(cell, cells);
    const Pass::Found found = without_gil([&] { return answer(pass, each); });
    return nb::make_tuple(found.gaps, found.missing);
  }

 private:
  enum Question {
    count,
    count_at_most,
    share_at_most,
    share_above,
    sum,
    mean,
    min,
    max,
    first_min,
    first_max,
    last_max
  };

  Lines checked(const HeldLines& held) const {
    const Lines array = held.along(held.along(0).dimensions - 1);
    require(held.size() && held.size() / array.length() == lines_,
            "the array does not have the spans' lines");
    return array;
  }

  Pass::Found answer(const Pass& pass, const Series& limits) const {
    if (question_ == count) return pass.count();
    if (question_ == count_at_most) return pass.count_at_most(limits);
    if (question_ <= share_above) return pass.shares(limits, question_ == share_above);
    if (question_ <= mean) return pass.sums(question_ == mean);
    if (question_ <= max) return pass.extremes(question_ == max);
    return pass.positions_of_extremes(question_ != first_min, question_ == last_max);
  }

  size_t item_size_;
  int64_t lines_;
  Question question_;
  Pass pass_{};
};

// Some spans of a series.
struct HeldBuckets : Arrays {
  HeldBuckets(const HeldSeries& held, nb::handle starts, nb::handle stops, int64_t size,
              int64_t threads, nb::handle tuning)
      : buckets{held.series, tuning_of(tuning), threads},
        bounds(separate_spans(*this, starts, stops, size, held.series.size)) {}

  void count(nb::handle out) const {
    Arrays arrays;
    int64_t* counts = arrays.output<int64_t>(out, bounds.size);
    const WithoutGil unlocked;
    buckets.count(bounds, counts);
  }

  unsigned select(nb::list ranks, nb::list outs, bool positions) const {
    Arrays arrays;
    const Selections selections = read_selections(arrays, buckets.series, bounds.size,
                                                  nb::tuple(ranks), nb::tuple(outs), positions);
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

  // `ties` is a share, "ordinal" or "dense".
  void ranks(nb::handle ties, nb::handle out) const {
    const bool is_named = nb::isinstance<nb::str>(ties);
    const Ties rule = !is_named                      ? Ties{Ties::shared, nb::cast<double>(ties)}
                      : ties.equal(nb::str("dense")) ? Ties{Ties::dense}
                                                     : Ties{Ties::ordinal};
    Arrays arrays;
    double* answers = arrays.output<double>(out, buckets.series.size);
    const WithoutGil unlocked;
    buckets.ranks(bounds, rule, answers);
  }

  Buckets buckets;
  Spans bounds;
};

// `out` has the six numbers of one span after another.
void sigma_clip(const HeldSeries& held, nb::handle starts, nb::handle stops, double sigma,
                int64_t rounds, double per_mad, nb::handle origins, nb::handle tuning,
                int64_t threads, nb::handle out) {
  const Table answers(out, sizeof(double), true);
  constexpr int64_t each = sizeof(SigmaClip::Found) / sizeof(double);
  require(answers.size() % each == 0, "an output has the wrong size");
  Arrays arrays;
  const Spans spans = arrays.spans(starts, stops, answers.size() / each, [&](int64_t a, int64_t b) {
    return b <= held.series.size && b - a <= max_length;
  });
  const Tuning sizes = tuning_of(tuning);
  const SigmaClip rules{sigma, rounds, per_mad, arrays.sequence(origins, spans.size)};
  const WithoutGil unlocked;
  rules.run(held.series, spans, sizes, threads, static_cast<SigmaClip::Found*>(answers.data()));
}

// Counts the edges below each row, or else `Clips` it to two of them.
template <bool Clips>
void cut(const HeldSeries& rows, nb::handle lengths, int64_t spans, const HeldSeries& edges,
         nb::handle out) {
  require(0 < spans && spans <= edges.series.size / (1 + Clips) &&
              edges.series.type == rows.series.type,
          "each span needs its edges, in the rows' type");
  Arrays arrays;
  const Cut by_edges{rows.series, edges.series, arrays.sequence(lengths, spans), spans};
  const Array answers(out, Clips ? rows.series.item_size() : 8, true);
  require(answers.size() == rows.series.size, "an output has the wrong size");
  const WithoutGil unlocked;
  Clips ? by_edges.clip(answers.data())
        : by_edges.count_below(static_cast<int64_t*>(answers.data()));
}

}  // namespace

void bind_separate(nb::module_& module) {
  using Any = nb::handle;
  const auto given = nb::arg();
  const auto optional = nb::arg().none();
  nb::class_<PassKernel>(module, "PassKernel")
      .def(nb::init<char, size_t, int64_t, int64_t, nb::str, const HeldSeries&, int64_t, bool,
                    Any>())
      .def("run", &PassKernel::run, given, optional, given, given, given, given, given, given,
           optional, optional, given, given, optional);
  nb::class_<HeldBuckets>(module, "Buckets")
      .def(nb::init<const HeldSeries&, Any, Any, int64_t, int64_t, Any>(), KeepsSeries())
      .def("count", &HeldBuckets::count)
      .def("select", &HeldBuckets::select)
      .def("deviations", &HeldBuckets::deviations)
      .def("sums", &HeldBuckets::sums)
      .def("ranks", &HeldBuckets::ranks);
  module.def("sigma_clip", &sigma_clip);
  module.def("count_edges_below", &cut<false>);
  module.def("clip_to_edges", &cut<true>);
}

}  // namespace ordstat
