// The Python class for spans that slide, with any bounds.

#include "sliding/sliding.hpp"

#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
#include "sliding/running.hpp"
#include "windows/selector.hpp"

namespace ordstat {
namespace {

// Tiles, with quicker ways to values and MADs where the spans or the values allow them.
struct ScannedSliding : Sliding {
  ScannedSliding(const HeldSeries& held, nb::handle tuning)
      : Sliding(held.series, tuning_of(tuning)),
        flags(without_gil([&] { return scan_flags(held.series); })) {}

  template <class Work>
  void with_selector(Work work) const {
    const auto selector = Selector::make(tuning());
    work(*selector);
    kernels_used = selector->kernels_used;
  }

  void select(const Spans& spans, const Selections& selections) const {
    with_selector([&](Selector& it) { it.select(series(), flags, spans, selections); });
  }

  Flags flags;
  mutable unsigned kernels_used = 0;  // by the last call
};

void deviations_of_each(ScannedSliding& self, const Spans& spans, uint64_t* out) {
  self.with_selector([&](Selector& it) { it.deviations(self.series(), self.flags, spans, out); });
}

// Calls work(running, rows, start, spans, first) for runs of spans whose rows stay in cache.
template <class Work>
void in_long_runs(const Sliding& self, const Spans& spans, Work work) {
  const WithoutGil unlocked;
  Tuning tuning = self.tuning();
  tuning.min_tile = tuning.cached_batch / 4;
  Running running;
  each_run(spans, tuning, [&](int64_t first, int64_t last) {
    work(running, under(self.series(), spans, first, last), spans.starts[first],
         spans.part(first, last), first);
  });
}

void running_counts(const ScannedSliding& self, nb::handle starts, nb::handle stops,
                    const HeldSeries& limit, nb::handle out) {
  require(limit.series.size == 1, "give one limit");
  Call call(self, starts, stops, out);
  int64_t* counts = call.output<int64_t>(out, call.size);
  in_long_runs(self, call.bounds, [&](Running& running, auto rows, auto start, auto spans, auto i) {
    running.count_at_most(rows, start, spans, limit.series.key(0), counts + i);
  });
}

void running_means(const ScannedSliding& self, nb::handle starts, nb::handle stops,
                   nb::handle out) {
  Call call(self, starts, stops, out);
  uint64_t* means = call.output<uint64_t>(out, call.size);
  in_long_runs(self, call.bounds, [&](Running& running, auto rows, auto start, auto spans, auto i) {
    running.means(rows, start, spans, means + i);
  });
}

bool running_sums(const ScannedSliding& self, nb::handle starts, nb::handle stops, nb::handle out) {
  Call call(self, starts, stops, out);
  uint64_t* sums = call.output<uint64_t>(out, call.size);
  bool is_done = true;
  in_long_runs(self, call.bounds, [&](Running& running, auto rows, auto start, auto spans, auto i) {
    is_done = is_done && running.sums(rows, start, spans, sums + i);
  });
  return is_done;
}

void find_extremes(const ScannedSliding& self, nb::handle starts, nb::handle stops, bool is_max,
                   bool positions, nb::handle out) {
  Call call(self, starts, stops, out);
  const int item_size = positions ? 0 : self.series().item_size();
  const Array answers(out, item_size ? item_size : 8, true);
  const Selection selection{{}, answers.data(), self.series().data, item_size};
  in_long_runs(self, call.bounds, [&](Running& running, auto rows, auto start, auto spans, auto i) {
    running.extremes(rows, start, spans, is_max, selection.from(i));
  });
}

}  // namespace

void bind_sliding(nb::module_& module) {
  using Self = ScannedSliding;
  const auto count = [](const Self& self, nb::handle starts, nb::handle stops, nb::handle out) {
    Call call(self, starts, stops, out);
    int64_t* counts = call.output<int64_t>(out, call.size);
    const WithoutGil unlocked;
    if (call.bounds.is_regular() || self.series().size > 16 * call.size)
      return count_present(self.series(), call.bounds, counts);
    Buffer<uint32_t> buffer;
    const uint32_t* missing = count_missing(self.series(), buffer);
    call.bounds.each([=](int64_t i, int64_t start, int64_t stop) {
      counts[i] = stop - start - uint32_t(missing[stop] - missing[start]);
    });
  };
  bind_structure<Self>(module, "Sliding")
      .def(nb::init<const HeldSeries&, nb::handle>(), KeepsSeries())
      .def_prop_ro("has_missing", [](const Self& self) { return self.flags.has_missing; })
      .def_prop_ro("kernels_used", [](const Self& self) { return self.kernels_used; })
      .def("count", count)
      .def("running_counts", &running_counts)
      .def("running_means", &running_means)
      .def("running_sums", &running_sums)
      .def("running_extremes", &find_extremes)
      .def("rank_of_row", &rank_of_row<Self>)
      .def_static("tile_size", [](int32_t width, nb::handle tuning) {
        return tile_size(width, tuning_of(tuning));
      });
}

}  // namespace ordstat
