// The Python functions around the loops that need no structure.

#include <nanobind/ndarray.h>

#include "loops/checksum.hpp"
#include "loops/decimals.hpp"
#include "loops/groups.hpp"
#include "loops/interpolate.hpp"
#include "loops/move_rows.hpp"
#include "loops/scan.hpp"
#include "loops/search_sorted.hpp"
#include "loops/text.hpp"
#include "module/arguments.hpp"
#include "module/bindings.hpp"
#include "module/gil.hpp"
#include "sort/ordering.hpp"
#include "windows/lines.hpp"

namespace ordstat::python {
namespace {

void interpolate(const HeldSeries& low, nb::handle high, nb::handle fractions, nb::handle out) {
  const int64_t size = low.series.size;
  Arrays arrays;
  const bool shared = PyFloat_Check(fractions.ptr());
  const double one = shared ? nb::cast<double>(fractions) : 0;
  const double* each = shared ? nullptr : arrays.input<double>(fractions, size);
  low.series.typed([&]<class T>(const T*) {
    const T* highs = arrays.input<T>(high, size);
    auto* results = arrays.output<Interpolated<T>>(out, size);
    const WithoutGil unlocked;
    if (shared) ordstat::interpolate(low.series, highs, one, results);
    else ordstat::interpolate(low.series, highs, each, results);
  });
}

void average(const HeldSeries& low, nb::handle high, nb::handle out) {
  const int64_t size = low.series.size;
  Arrays arrays;
  low.series.typed([&]<class T>(const T*) {
    const T* highs = arrays.input<T>(high, size);
    auto* results = arrays.output<Interpolated<T>>(out, size);
    const WithoutGil unlocked;
    ordstat::average(low.series, highs, results);
  });
}

void search_sorted(nb::handle keys, nb::handle needles, nb::handle lows, nb::handle highs,
                   nb::handle out) {
  Arrays arrays;
  const int64_t size = nb::len(keys), count = nb::len(out);
  const Key* sorted = arrays.input<Key>(keys, size);
  const Key* wanted = arrays.input<Key>(needles, count);
  const Spans limits =
      arrays.spans(lows, highs, count, [=](int64_t, int64_t stop) { return stop <= size; });
  int64_t* found = arrays.output<int64_t>(out, count);
  const WithoutGil unlocked;
  ordstat::search_sorted(sorted, size, wanted, limits, found);
}

int64_t order(const HeldSeries& held, int64_t sort_piece, nb::handle out) {
  const Series& series = sortable(held);
  Arrays arrays;
  int64_t* positions = arrays.output<int64_t>(out, series.size);
  const WithoutGil unlocked;
  Ordering ordering(sort_piece);
  ordering.sort(series);
  interruptibly(series.size, [&](int64_t begin, int64_t end) {
    for (int64_t r = begin; r < end; ++r) positions[r] = ordering.positions()[r];
  });
  return ordering.present();
}

void sum_both_ways(nb::handle words, nb::handle out) {
  Arrays arrays;
  const int64_t size = nb::len(words), rows = (size + checksum_columns - 1) / checksum_columns;
  const uint64_t* summed = arrays.input<uint64_t>(words, size);
  uint64_t* sums = arrays.output<uint64_t>(out, checksum_columns + rows);
  const WithoutGil unlocked;
  ordstat::sum_both_ways(summed, size, sums);
}

nb::ndarray<nb::numpy, int64_t> as_array(std::vector<int64_t> numbers) {
  using List = std::vector<int64_t>;
  auto list = std::make_unique<List>(std::move(numbers));
  const nb::capsule owner(list.get(), [](void* held) noexcept { delete static_cast<List*>(held); });
  List& owned = *list.release();
  return {owned.data(), {owned.size()}, owner};
}

auto number_items(nb::handle items, size_t item_size, nb::handle out) {
  const Table bytes(items, 1, false);
  Arrays arrays;
  require(item_size && bytes.size() % item_size == 0, "the bytes are no whole number of items");
  const int64_t size = bytes.size() / item_size;
  int64_t* numbers = arrays.output<int64_t>(out, size);
  Numbering numbering(static_cast<const char*>(bytes.data()), item_size);
  return as_array(without_gil([&] { return numbering.number(size, numbers); }));
}

auto count_groups(const HeldSeries& held, nb::handle out) {
  const Series& labels = sortable(held);
  Arrays arrays;
  uint32_t* groups = arrays.output<uint32_t>(out, labels.size);
  return as_array(without_gil([&] { return ordstat::count_groups(labels, groups); }));
}

bool is_sorted(const HeldSeries& held) {
  return without_gil([&] { return ordstat::is_sorted(held.series); });
}

void first_rows(nb::handle groups, nb::handle out) {
  Arrays arrays;
  const int64_t rows = nb::len(groups), count = nb::len(out);
  const uint32_t* numbers = arrays.input<uint32_t>(groups, rows);
  int64_t* firsts = arrays.output<int64_t>(out, count);
  const WithoutGil unlocked;
  ordstat::first_rows(numbers, rows, count, firsts);
}

void deal(nb::handle groups, nb::handle firsts, nb::handle out) {
  Arrays arrays;
  const int64_t rows = nb::len(out), count = nb::len(firsts);
  require(count, "there are no groups");
  const uint32_t* numbers = arrays.input<uint32_t>(groups, rows);
  const uint64_t* first = arrays.input<uint64_t>(firsts, count);
  int64_t* slots = arrays.output<int64_t>(out, rows);
  const WithoutGil unlocked;
  ordstat::deal(numbers, rows, {first, first + count}, slots);
}

// Deals out the values of the rows [first, stop), or without any their positions.
void deal_rows(nb::handle values, size_t item_size, nb::handle groups, int64_t first, int64_t stop,
               nb::handle ends, bool backwards, nb::handle out) {
  Arrays arrays;
  const int64_t rows = nb::len(groups), count = nb::len(ends);
  const Array into(out, item_size, true);
  require(count && 0 <= first && first <= stop && stop <= rows && into.size() == rows,
          "there are no such rows or groups");
  require(std::has_single_bit(item_size) && item_size <= 8, "the kernels have no such type");
  const uint64_t* end = arrays.input<uint64_t>(ends, count);
  Dealer dealer{arrays.input<uint32_t>(groups, rows), rows, {end, end + count}};
  std::optional<HeldLines> held;
  if (!values.is_none())
    require(held.emplace(values, item_size).size() == rows && held->along(0).dimensions == 1,
            "each row needs a value");
  const WithoutGil unlocked;
  with_item_type(item_size, [&]<class Item>(Item) {
    const Lines from = held ? held->along(0) : Lines{};
    const auto item = [data = from.data, stride = held ? from.stride() : 0](int64_t row) {
      Item value = Item(row);
      if (data) std::memcpy(&value, data + row * stride, sizeof value);
      return value;
    };
    dealer.deal(first, stop, backwards ? -1 : 1, item, static_cast<Item*>(into.data()));
  });
}

// Both arrays are bytes, for `lines` series one after another.
void move_rows(nb::handle source, nb::handle target, nb::handle slots, int64_t lines,
               bool to_slots) {
  const Table from(source, 1, false), to(target, 1, true);
  Arrays arrays;
  const int64_t rows = nb::len(slots);
  const int64_t packed = (to_slots ? from : to).size(), spread = (to_slots ? to : from).size();
  require(
      lines > 0 && rows && packed && spread && packed % lines == 0 && packed / lines % rows == 0,
      "the rows do not match the slots");
  const int64_t row_size = packed / lines / rows;
  require(spread % (lines * row_size) == 0, "the slots are no whole rows");
  const RowMove move{arrays.input<int64_t>(slots, rows), rows, spread / lines / row_size, row_size};
  const WithoutGil unlocked;
  for (int64_t line = 0; line < lines; ++line) {
    const char* first = static_cast<const char*>(from.data()) + line * (from.size() / lines);
    char* into = static_cast<char*>(to.data()) + line * (to.size() / lines);
    to_slots ? move.run<true>(first, into) : move.run<false>(first, into);
  }
}

// Copies some rows of neighbouring lines into `out`, which has one row for each line.
void read_lines(nb::handle values, size_t item_size, uint8_t axis, int64_t first_line,
                int64_t lines, nb::handle rows, nb::handle out) {
  const HeldLines held(values, item_size);
  const Table into(out, item_size, true);
  if (!into.size()) return;
  const Lines array = held.along(axis);
  require(std::has_single_bit(item_size) && item_size <= 8, "the kernels have no such type");
  require(held.size() && first_line >= 0 && lines > 0 && into.size() % lines == 0 &&
              lines <= held.size() / array.length() - first_line,
          "there are no such lines");
  Arrays arrays;
  const int64_t count = into.size() / lines;
  const IntSequence positions = arrays.sequence(rows, count);
  const WithoutGil unlocked;
  gather_rows(array, first_line, lines, positions, count, into.data());
}

nb::tuple parse_integers(nb::bytes text) {
  using List = Buffer<int64_t>;
  auto list = std::make_unique<List>(text.size() / 2 + 1);
  int64_t* numbers = list->data();
  const nb::capsule owner(list.get(), [](void* held) noexcept { delete static_cast<List*>(held); });
  list.release();
  const std::string_view view(text.c_str(), text.size());
  const Parsed parsed = without_gil([&] { return ordstat::parse_integers(view, numbers); });
  return nb::make_tuple(nb::ndarray<nb::numpy, int64_t>(numbers, {parsed.count}, owner),
                        parsed.stopped);
}

nb::bytes format_integers(nb::handle values, nb::handle blank, nb::bytes word) {
  Arrays arrays;
  const int64_t size = nb::len(values);
  const int64_t* numbers = arrays.input<int64_t>(values, size);
  const uint8_t* blanks = blank.is_none() ? nullptr : arrays.input<uint8_t>(blank, size);
  const std::string_view view(word.c_str(), word.size());
  const std::string text =
      without_gil([&] { return ordstat::format_integers(numbers, size, blanks, view); });
  return nb::bytes(text.data(), text.size());
}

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

void bind_loops(nb::module_& module) {
  module.def("interpolate", &interpolate)
      .def("average", &average)
      .def("search_sorted", &search_sorted)
      .def("sum_both_ways", &sum_both_ways)
      .def("order", &order)
      .def("number_items", &number_items)
      .def("count_groups", &count_groups)
      .def("is_sorted", &is_sorted)
      .def("first_rows", &first_rows)
      .def("deal", &deal)
      .def("deal_rows", &deal_rows, nb::arg().none(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg())
      .def("read_lines", &read_lines)
      .def("move_rows", &move_rows)
      .def("parse_integers", &parse_integers)
      .def("format_integers", &format_integers, nb::arg("values"),
           nb::arg("blank").none() = nb::none(), nb::arg("word") = nb::bytes(""));
  module.def("as_written", &as_written)
      .def("shift_keys", &shift_keys)
      .def("count_billionths", &count_billionths)
      .def("nanoseconds_in",
           [](double seconds) { return std::abs(seconds) < 0x1p62 ? nanoseconds_in(seconds) : 0; });
}

}  // namespace ordstat::python
