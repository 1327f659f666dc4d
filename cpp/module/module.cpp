// The compiled module. It is built once for each instruction set, under that set's name, so no
// instruction can leak into a build that must run without it. portable.pyi describes it.

#include <chrono>

#include "module/buckets.hpp"
#include "module/loops.hpp"
#include "module/processor.hpp"
#include "module/questions.hpp"
#include "module/recent.hpp"
#include "module/weights.hpp"
#include "module/windows.hpp"
#include "structures/grid.hpp"
#include "structures/treap.hpp"
#include "structures/wavelet.hpp"

namespace ordstat {

// Waiting for the GIL can take milliseconds, so signals are looked at ten times a second at most.
void checkpoint() {
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point last = Clock::now();
  const Clock::time_point now = Clock::now();
  if (now - last < std::chrono::milliseconds(100)) return;
  last = now;
  WithoutGil::handle_signals();
}

namespace {

using EditedGrid = Exclusive<Grid>;
using StreamTreap = Exclusive<Treap>;

template <class Structure>
bool is_sound(Structure& structure) {
  const Turn turn(structure);
  return structure.is_sound();
}

void bind_wavelet(nb::module_& module) {
  const auto create = [](Wavelet* self, const HeldSeries& held, int64_t sort_piece) {
    const WithoutGil unlocked;
    new (self) Wavelet(sortable(held), sort_piece);
  };
  bind_structure<Wavelet>(module, "Wavelet")
      .def("__init__", create, KeepsSeries())
      .def("count", &count<Wavelet>)
      .def("select_one", &select_one<Wavelet>);
}

template <auto Edit>
auto edit_grid(EditedGrid& grid, int64_t position) {
  if (position < 0 || position >= grid.series().size) throw std::out_of_range("no such position");
  const Turn turn(grid);
  return (grid.*Edit)(position);
}

void bind_grid(nb::module_& module) {
  const auto create = [](EditedGrid* self, const HeldSeries& held, int64_t block_size,
                         int64_t bucket_size, int64_t sort_piece) {
    const WithoutGil unlocked;
    new (self) EditedGrid(sortable(held), block_size, bucket_size, sort_piece);
  };
  bind_structure<EditedGrid>(module, "Grid")
      .def("__init__", create, KeepsSeries())
      .def("count", &count<EditedGrid>)
      .def("select_one", &select_one<EditedGrid>)
      .def("remove", &edit_grid<&Grid::remove>)
      .def("insert", &edit_grid<&Grid::insert>)
      .def("is_sound", &is_sound<EditedGrid>);
}

void bind_treap(nb::module_& module) {
  const auto create = [](StreamTreap* self, const HeldSeries& held) {
    new (self) StreamTreap(sortable(held));
  };
  bind_structure<StreamTreap>(module, "Treap")
      .def("__init__", create, KeepsSeries())
      .def("count", &count<StreamTreap>)
      .def("rank_of_row", &rank_of_row<StreamTreap>)
      .def("is_sound", &is_sound<StreamTreap>);
}

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // kept plans hold kernels until the process ends
  nb::class_<HeldSeries>(module, "Series")
      .def(nb::init<nb::handle, char, size_t, nb::handle>(), nb::arg("values"), nb::arg("kind"),
           nb::arg("item_size"), nb::arg("mask").none());
  bind_sliding(module);
  bind_window_kernel(module);
  bind_recent_calls(module);
  bind_bucket_kernel(module);
  bind_wavelet(module);
  bind_weights(module);
  bind_grid(module);
  bind_treap(module);
  python::bind_loops(module);
  module.attr("max_length") = max_length;
  module.attr("vector_bytes") = sizeof(Vec<double>);
  module.attr("can_run_avx2") = this_processor().avx2;
  module.attr("can_run_avx512") = this_processor().avx512;
}

}  // namespace
}  // namespace ordstat

#if defined(ORDSTAT_AVX512)
NB_MODULE(avx512, module) { ordstat::bind_all(module); }
#elif defined(ORDSTAT_AVX2)
NB_MODULE(avx2, module) { ordstat::bind_all(module); }
#else
NB_MODULE(portable, module) { ordstat::bind_all(module); }
#endif
