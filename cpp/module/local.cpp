// The Python class for windows of several dimensions.

#include <deque>

#include "local/networks.hpp"
#include "local/questions.hpp"
#include "module/bindings.hpp"
#include "module/gil.hpp"
#include "module/plans.hpp"

namespace ordstat {
namespace {

using local::Axis, local::Strided;

std::vector<int64_t> integers_in(nb::handle given) {
  const Array array(given, sizeof(int64_t));
  const int64_t* first = static_cast<const int64_t*>(array.data());
  return {first, first + array.size()};
}

// `given` is a `Reach` of _engines/local/tiles.py.
Axis read_axis(nb::handle given, int64_t length, nb::handle cuts, int64_t position_step) {
  const auto number = [&](const char* name) { return nb::cast<int64_t>(given.attr(name)); };
  Axis axis{integers_in(given.attr("head")),
            number("start"),
            number("stop"),
            integers_in(given.attr("tail")),
            number("width"),
            integers_in(cuts),
            position_step};
  const auto is_source = [=](int64_t i) { return local::no_cell <= i && i < length; };
  require(0 <= axis.start && axis.start <= axis.stop && axis.stop <= length &&
              std::ranges::all_of(axis.head, is_source) &&
              std::ranges::all_of(axis.tail, is_source),
          "a window reaches beyond the array");
  require(is_positive(axis.width) && is_positive(axis.position_step, length) &&
              axis.cuts.size() > 1 && !axis.cuts[0] && axis.cuts.back() == axis.windows() &&
              std::ranges::adjacent_find(axis.cuts, std::greater_equal()) == axis.cuts.end(),
          "the tiles do not cover the windows");
  return axis;
}

// A fold has only extremes, and needs no method.
local::Method method_of(std::string_view name) {
  if (name == "network") return local::Method::network;
  return name == "bisection" ? local::Method::bisection : local::Method::walk;
}

// A layer's places for each count, which are read once for many calls.
struct HeldLayer {
  HeldLayer(const nb::tuple& given, int64_t most, nb::str name)
      : layer(read_layer(given, most, gives_of(name.c_str()))) {}

  Layer layer;
};

// Windows on arrays of one type and shape.
class LocalKernel {
 public:
  LocalKernel(char kind, size_t item_size, bool is_swapped, nb::list axes, nb::handle footprint,
              nb::handle tuning)
      : grid_{HeldSeries::type_of(kind, item_size), is_swapped, {}, {}, 1, 1, tuning_of(tuning)} {
    int64_t largest_tile = 1;
    for (nb::handle parts : nb::tuple(axes)) {
      const nb::object given = parts[0];
      lengths_.push_back(nb::cast<int64_t>(given.attr("length")));
      require(is_positive(lengths_.back()), "an axis is empty");
      const Axis& axis = grid_.axes.emplace_back(
          read_axis(given, lengths_.back(), parts[1], nb::cast<int64_t>(parts[2])));
      windows_.push_back(axis.windows());
      int64_t most = 0;
      for (size_t i = 1; i < axis.cuts.size(); ++i)
        most = greater(most, axis.cuts[i] - axis.cuts[i - 1]);
      require(most + axis.width - 1 <= max_length / 4 / largest_tile &&
                  is_positive(axis.cuts.size(), grid_.tiles),
              "the tiles are too large or too many");
      largest_tile *= most + axis.width - 1;
      grid_.cells *= axis.width, grid_.tiles *= axis.cuts.size() - 1;
    }
    require(0 < lengths_.size() && lengths_.size() <= local::most_dimensions, "give some axes");
    if (footprint.is_none()) return;
    const Table marks(footprint, 1, false);
    require(marks.size() == grid_.cells, "the footprint does not have the axes' widths");
    const uint8_t* first = static_cast<const uint8_t*>(marks.data());
    grid_.marks.assign(first, first + marks.size());
    grid_.cells -= std::ranges::count(grid_.marks, 0);
    require(grid_.cells > 0, "the footprint is empty");
  }

  bool select(nb::handle values, nb::handle mask, const HeldSeries* pad, nb::list layers,
              nb::str gives, bool propagates, nb::str method, const HeldSeries& gap_mark,
              int64_t threads) const {
    std::deque<HeldLines> held;
    const local::Input input = read_input(held, values, mask, pad);
    local::Selection selection{.layers = {},
                               .gives = gives_of(gives.c_str()),
                               .propagates = propagates,
                               .method = method_of(method.c_str()),
                               .answer_size = gap_mark.series.item_size(),
                               .gap_mark = 0};
    require(selection.gives <= Gives::positions && selection.gives != Gives::averaged &&
                selection.answer_size == answer_size(selection.gives, grid_.type),
            "the kernel gives no such answers");
    require(gap_mark.series.size == 1 && threads > 0, "give one mark, and some threads");
    require(
        selection.method != local::Method::network || grid_.cells <= local::network_cells<int32_t>,
        "there is no such network");
    std::memcpy(&selection.gap_mark, gap_mark.series.data, selection.answer_size);
    const nb::tuple kept(layers);
    require(kept.size() > 0, "give a layer");
    for (nb::handle layer : kept) {
      require(PyTuple_Check(layer.ptr()) && nb::len(layer) == 3, "a layer has three parts");
      const nb::object asked = layer[0];
      const bool is_table = nb::isinstance<HeldLayer>(asked);
      selection.layers.push_back(
          {is_table ? &nb::cast<const HeldLayer&>(asked).layer : nullptr,
           is_table ? Strided{} : hold(held, asked, 8, windows_),
           hold(held, layer[1], selection.answer_size, windows_, true),
           nb::object(layer[2]).is_none() ? Strided{} : hold(held, layer[2], 1, windows_, true)});
      const Layer* table = selection.layers.back().table;
      require(
          !table || table->is_extreme() ||
              std::ssize(table->places) == 1 + greater<int64_t>(0, grid_.cells - table->fewest + 1),
          "the table is for other windows");
    }
    return without_gil([&] { return local::select(grid_, input, selection, threads); });
  }

  void count(nb::handle values, nb::handle mask, const HeldSeries* pad, nb::handle limits,
             nb::handle out) const {
    std::deque<HeldLines> held;
    const local::Input input = read_input(held, values, mask, pad);
    const Strided each =
        limits.is_none() ? Strided{} : hold(held, limits, grid_.item_size(), windows_);
    const Strided counts = hold(held, out, 8, windows_, true);
    without_gil([&] { local::count(grid_, input, each, counts); });
  }

 private:
  static Strided hold(std::deque<HeldLines>& held, nb::handle array, size_t item_size,
                      const std::vector<int64_t>& shape, bool writable = false) {
    const Lines lines = held.emplace_back(array, item_size, writable).along(0);
    require(std::ranges::equal(std::span(lines.shape, lines.dimensions), shape),
            "an array has the wrong shape");
    return {const_cast<char*>(lines.data), lines.strides};
  }

  local::Input read_input(std::deque<HeldLines>& held, nb::handle values, nb::handle mask,
                          const HeldSeries* pad) const {
    local::Input input{hold(held, values, grid_.item_size(), lengths_),
                       mask.is_none() ? Strided{} : hold(held, mask, 1, lengths_)};
    if (!pad) return input;
    require(pad->series.type == grid_.type && pad->series.size == 1, "the pad is no such value");
    char* const bytes = reinterpret_cast<char*>(&input.constant);
    std::memcpy(bytes, pad->series.data, grid_.item_size());
    if (grid_.is_swapped) std::reverse(bytes, bytes + grid_.item_size());
    input.constant_is_missing = pad->series.missing(0);
    return input;
  }

  local::Grid grid_;
  std::vector<int64_t> lengths_, windows_;
};

// Lays the windows at these corners of an array end to end.
void list_windows(nb::handle values, nb::handle given_corners, nb::handle given_offsets,
                  nb::handle out, size_t item_size) {
  const Table cells(values, item_size, false), listed(out, item_size, true);
  const std::vector<int64_t> corners = integers_in(given_corners),
                             offsets = integers_in(given_offsets);
  const auto is_cell = [&](int64_t i) { return 0 <= i && i < cells.size(); };
  require(!corners.empty() && !offsets.empty() && std::ranges::all_of(corners, is_cell) &&
              std::ranges::all_of(offsets, is_cell) &&
              is_cell(std::ranges::max(corners) + std::ranges::max(offsets)) &&
              size_t(listed.size()) == corners.size() * offsets.size() &&
              std::has_single_bit(item_size) && item_size <= 8,
          "the windows do not fit the arrays");
  const WithoutGil unlocked;
  with_item_type(item_size, [&]<class Item>(Item) {
    Item* __restrict to = static_cast<Item*>(listed.data());
    for (const int64_t corner : corners) {
      const Item* window = static_cast<const Item*>(cells.data()) + corner;
      for (const int64_t offset : offsets) *to++ = window[offset];
    }
  });
}

}  // namespace

void bind_local(nb::module_& module) {
  module.def("list_windows", &list_windows);
  nb::class_<HeldLayer>(module, "RankTable").def(nb::init<const nb::tuple&, int64_t, nb::str>());
  nb::class_<LocalKernel>(module, "LocalKernel")
      .def(nb::init<char, size_t, bool, nb::list, nb::handle, nb::handle>(), nb::arg(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("select", &LocalKernel::select, nb::arg(), nb::arg().none(), nb::arg().none(), nb::arg(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg())
      .def("count", &LocalKernel::count, nb::arg(), nb::arg().none(), nb::arg().none(),
           nb::arg().none(), nb::arg());
}

}  // namespace ordstat
