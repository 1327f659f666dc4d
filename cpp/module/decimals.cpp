// The Python functions that read short decimals.

#include "loops/decimals.hpp"

#include "module/arguments.hpp"
#include "module/bindings.hpp"
#include "module/gil.hpp"

namespace ordstat::python {
namespace {

int checked_precision(int precision) {
  require(precision == 52 || precision == 23 || precision == 10, "no float has this precision");
  return precision;
}

void as_written(nb::handle values, int precision, nb::handle out) {
  Arrays arrays;
  const int64_t size = nb::len(out);
  const double* given = arrays.input<double>(values, size);
  double* written = arrays.output<double>(out, size);
  const Decimals decimals(checked_precision(precision));
  const WithoutGil unlocked;
  for (int64_t i = 0; i < size; ++i) written[i] = decimals.as_written(given[i]);
}

void shift_keys(nb::handle keys, double shift, int precision, bool strict, nb::handle out) {
  Arrays arrays;
  const int64_t size = nb::len(out);
  const Key* given = arrays.input<Key>(keys, size);
  Key* shifted = arrays.output<Key>(out, size);
  const Decimals decimals(checked_precision(precision));
  const WithoutGil unlocked;
  ordstat::shift_keys(given, size, shift, decimals, strict, shifted);
}

bool count_billionths(nb::handle weights, int precision, nb::handle out, nb::handle long_out,
                      nb::handle inexact_out) {
  Arrays arrays;
  const int64_t size = nb::len(out);
  const double* given = arrays.input<double>(weights, size);
  uint64_t* billionths = arrays.output<uint64_t>(out, size);
  uint8_t* are_long = arrays.output<uint8_t>(long_out, size);
  uint8_t* are_inexact = arrays.output<uint8_t>(inexact_out, size);
  checked_precision(precision);
  const WithoutGil unlocked;
  return ordstat::count_billionths(given, size, precision, billionths, are_long, are_inexact);
}

}  // namespace

void bind_decimals(nb::module_& module) {
  module.def("as_written", &as_written)
      .def("shift_keys", &shift_keys)
      .def("count_billionths", &count_billionths)
      .def("nanoseconds_in",
           [](double seconds) { return std::abs(seconds) < 0x1p62 ? nanoseconds_in(seconds) : 0; });
}

}  // namespace ordstat::python
