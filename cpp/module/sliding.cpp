// The Python class for spans that slide, with any bounds.

#include "sliding/sliding.hpp"

#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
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

}  // namespace

void bind_sliding(nb::module_& module) {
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

}  // namespace ordstat
