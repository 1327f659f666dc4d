// The compiled module. It is built once for each instruction set, under that set's name, so no
// instruction can leak into a build that must run without it. portable.pyi describes it.

#include <chrono>

#include "base/threads.hpp"
#include "module/bindings.hpp"
#include "module/gil.hpp"
#include "module/slicer.hpp"

namespace ordstat {

// Waiting for the GIL can take milliseconds, so signals are looked at ten times a second at most.
void checkpoint() {
  if (Job::current) {  // a helper must not touch Python
    if (Job::current->is_given_up()) throw std::runtime_error("the job was given up");
    return;
  }
  using Clock = std::chrono::steady_clock;
  thread_local Clock::time_point last = Clock::now();
  const Clock::time_point now = Clock::now();
  if (now - last < std::chrono::milliseconds(100)) return;
  last = now;
  WithoutGil::handle_signals();
}

namespace {

void bind_all(nb::module_& module) {
  nb::set_leak_warnings(false);  // kept plans hold kernels until the process ends
  nb::class_<HeldSeries>(module, "Series")
      .def(nb::init<nb::handle, char, size_t, nb::handle>(), nb::arg("values"), nb::arg("kind"),
           nb::arg("item_size"), nb::arg("mask").none())
      .def("__len__", [](const HeldSeries& held) { return held.series.size; });
  nb::class_<Job>(module, "Job")
      .def(nb::init<>())
      .def("help", &Job::help)
      .def("give_up", &Job::give_up);
  module.def("has_room_for_thread", &has_room_for_thread);
  bind_sliding(module);
  bind_separate(module);
  bind_windows(module);
  bind_local(module);
  bind_scalars(module);
  bind_slicer(module);
  bind_indexes(module);
  bind_weights(module);
  bind_streams(module);
  python::bind_loops(module);
  module.attr("max_length") = max_length;
  module.attr("vector_bytes") = sizeof(Vec<double>);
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
