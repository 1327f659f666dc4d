// The Python classes behind `Index` and `MutableIndex`, each with its fast path.

#include <nanobind/ndarray.h>

#include <span>

#include "index/grid.hpp"
#include "index/wavelet.hpp"
#include "module/bindings.hpp"
#include "module/questions.hpp"
#include "module/route.hpp"

namespace ordstat {
namespace {

using EditedGrid = Exclusive<Grid>;

struct Bounds {
  int64_t start, stop;
};

template <class Structure>
std::optional<Bounds> bounds_in(const Structure& structure, nb::handle start, nb::handle stop) {
  const int64_t a = plain_integer(start).value_or(-1), b = plain_integer(stop).value_or(-1);
  return 0 <= a && a <= b && structure.covers(a, b) ? std::optional(Bounds{a, b}) : std::nullopt;
}

class WaveletRoute final : public Route {
 public:
  WaveletRoute(const Wavelet& tree, nb::handle types)
      : Route(tree.series(), types, nb::none()), tree_(tree) {}

 private:
  Found move_to(Given start, Given stop, bool sums) override {
    const auto bounds = bounds_in(tree_, start, stop);
    if (!bounds || (sums && !tree_.has_sums())) return Found::nothing;
    count_ = span_.emplace(tree_, bounds->start, bounds->stop).count();
    return Found::span;
  }

  bool is_unchanged() const override { return true; }
  int64_t position_of(int64_t slot) const override { return slot; }
  int64_t slot(int64_t k) const override { return span_->position(k); }
  std::pair<int64_t, int64_t> slots_from(int64_t k) const override { return span_->pair_from(k); }
  int64_t count_at_most(Key limit) const override { return span_->count_at_most(limit); }
  Int128 sum_of_lowest(int64_t count) const override { return span_->sum_of_lowest(count); }

  const Wavelet& tree_;
  std::optional<Wavelet::Span> span_;
};

class GridRoute final : public Route {
 public:
  GridRoute(EditedGrid& grid, nb::handle types, nb::handle lock)
      : Route(grid.series(), types, lock), grid_(grid) {}

 private:
  Found move_to(Given start, Given stop, bool sums) override {
    if (grid_.busy.test()) return Found::nothing;
    const auto bounds = bounds_in(grid_, start, stop);
    if (!bounds || (sums && !grid_.has_sums())) return Found::nothing;
    span_ = &grid_.span(bounds->start, bounds->stop, sums);
    count_ = span_->count(), turns_ = grid_.turns;
    return Found::span;
  }

  bool is_unchanged() const override { return turns_ == grid_.turns; }
  int64_t position_of(int64_t slot) const override { return grid_.slots().position(slot); }
  int64_t slot(int64_t k) const override { return span_->position(k); }
  std::pair<int64_t, int64_t> slots_from(int64_t k) const override { return span_->pair_from(k); }
  int64_t count_at_most(Key limit) const override { return span_->count_at_most(limit); }
  Int128 sum_of_lowest(int64_t count) const override { return span_->sum_of_lowest(count); }

  EditedGrid& grid_;
  const Grid::Span* span_ = nullptr;
  int64_t turns_ = 0;
};

void bind_wavelet(nb::module_& module) {
  const auto create = [](Wavelet* self, const HeldSeries& held, int64_t sort_piece,
                         int64_t threads) {
    require(threads >= 1, "a build needs a thread");
    const WithoutGil unlocked;
    new (self) Wavelet(sortable(held), sort_piece, threads);
  };
  const auto borrow = [](const HeldSeries& held, const HeldSeries& image, int64_t present) {
    require(image.series.type == Type::u64, "an image is made of 64-bit words");
    const std::span words(static_cast<const uint64_t*>(image.series.data), image.series.size);
    return new Wavelet(sortable(held), words, present);
  };
  const auto image = [](const Wavelet& tree) {
    using Words = nb::ndarray<nb::numpy, const uint64_t>;
    return Words(tree.image().data(), {tree.image().size()}, nb::find(tree));
  };
  bind_structure<Wavelet>(module, "Wavelet")
      .def("__init__", create, nb::arg(), nb::arg(), nb::arg("threads") = 1, KeepsSeries())
      .def_static("of_image", borrow, nb::keep_alive<0, 1>(), nb::keep_alive<0, 2>())
      .def("count", &count<Wavelet>)
      .def("image", image)
      .def_prop_ro("present", &Wavelet::present)
      .def_prop_ro("nbytes", &Wavelet::bytes)
      .attr("image_version") = Wavelet::image_version;
  bind_route<WaveletRoute>(module, "WaveletRoute")
      .def(nb::init<const Wavelet&, nb::handle>(), nb::keep_alive<1, 2>());
}

// The slot of a position, which counts from the end if negative, or else -1.
nb::object find_slot(const Slots& slots, nb::handle given) {
  int64_t position = plain_integer(given).value_or(slots.length());
  position += position < 0 ? slots.length() : 0;
  return nb::int_(0 <= position && position < slots.length() ? slots.slot(position) : -1);
}

void bind_slots(nb::module_& module) {
  const auto to_slots = [](const Slots& slots, nb::handle positions) {
    const Table held(positions, sizeof(int64_t), true);
    for (int64_t& each : std::span(static_cast<int64_t*>(held.data()), held.size())) {
      if (each < 0 || each >= slots.length()) throw std::out_of_range("no such position");
      each = slots.slot(each);
    }
  };
  const auto to_positions = [](const Slots& slots, nb::handle found) {
    const Table held(found, sizeof(int64_t), true);
    for (int64_t& each : std::span(static_cast<int64_t*>(held.data()), held.size()))
      each = 0 <= each && each < slots.capacity() ? slots.position(each) : -1;
  };
  const auto list = [](const Slots& slots, nb::handle out) {
    Arrays arrays;
    int32_t* next = arrays.output<int32_t>(out, slots.length());
    slots.each(0, slots.length(), [&](int64_t each) { *next++ = int32_t(each); });
  };
  const auto next_slot = [](const Slots& slots) {
    return slots.has_room() ? slots.next_slot() : -1;
  };
  nb::class_<Slots> kind(module, "Slots");
  def_direct<&find_slot, 1>(kind, "find");
  kind.def(nb::init<int64_t, int64_t, int64_t>())
      .def_prop_ro("length", &Slots::length)
      .def_prop_ro("is_plain", &Slots::is_plain)
      .def_prop_ro("next_slot", next_slot)
      .def("to_slots", to_slots)
      .def("to_positions", to_positions)
      .def("list", list)
      .def("insert", [](Slots& slots, int64_t position) { slots.insert(position); })
      .def("erase", &Slots::erase)
      .def("extend", &Slots::extend);
}

template <auto Edit>
auto edit_grid(EditedGrid& grid, int64_t where) {
  const Turn turn(grid);
  return (grid.*Edit)(where);
}

void bind_grid(nb::module_& module) {
  const auto create = [](EditedGrid* self, const HeldSeries& held, Slots& slots,
                         int64_t bucket_size, int64_t sort_piece) {
    const WithoutGil unlocked;
    new (self) EditedGrid(sortable(held), slots, bucket_size, sort_piece);
  };
  bind_structure<EditedGrid>(module, "Grid")
      .def("__init__", create, KeepsSeries(), nb::keep_alive<1, 3>())
      .def("count", &count<EditedGrid>)
      .def("hide", &edit_grid<&Grid::hide>)
      .def("show", &edit_grid<&Grid::show>)
      .def("insert", &edit_grid<&Grid::insert>)
      .def("erase", &edit_grid<&Grid::erase>)
      .def("is_sound", &is_sound<EditedGrid>);
  bind_route<GridRoute>(module, "GridRoute")
      .def(nb::init<EditedGrid&, nb::handle, nb::handle>(), nb::keep_alive<1, 2>());
}

}  // namespace

void bind_indexes(nb::module_& module) {
  bind_wavelet(module);
  bind_slots(module);
  bind_grid(module);
}

}  // namespace ordstat
