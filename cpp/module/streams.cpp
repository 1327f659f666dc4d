// The Python classes behind `Stream`: its ordered window, its fast path, and `push`.
//
// Python's `Ring` owns the rows. Times are nanoseconds from its origin, and a ring that has to keep
// them otherwise gets neither a route nor a writer.

#include <vector>

#include "loops/decimals.hpp"
#include "module/bindings.hpp"
#include "module/questions.hpp"
#include "module/route.hpp"
#include "stream/ring_window.hpp"

namespace ordstat {
namespace {

using StreamWindow = Exclusive<RingWindow>;

// Which rows a ring holds, and when they came.
class RingRows {
 public:
  RingRows(nb::handle ring, int64_t size) : size_(size) {
    require(std::has_single_bit(uint64_t(size)), "a ring's size must be a power of two");
    marks = reinterpret_cast<Marks*>(arrays_.output<int64_t>(nb::object(ring.attr("marks")), 4));
    if (const nb::object times = ring.attr("times"); nb::len(times))
      times_ = arrays_.output<int64_t>(times, size);
  }

  struct Marks {
    int64_t start, stop, has_clock, now;
  }* marks;

  bool is_valid() const {
    return 0 <= marks->start && marks->start <= marks->stop && rows() <= size_;
  }
  bool has_times() const { return times_; }
  int64_t rows() const { return marks->stop - marks->start; }
  int64_t slot(int64_t position) const { return position & (size_ - 1); }
  int64_t& time(int64_t position) const { return times_[slot(position)]; }

 private:
  Arrays arrays_;
  int64_t size_;
  int64_t* times_ = nullptr;
};

class RingRoute final : public Route {
 public:
  RingRoute(StreamWindow& window, nb::handle types, nb::handle lock, nb::handle ring,
            int64_t min_count, bool omits_missing, bool holds_now)
      : Route(window.series(), types, lock),
        window_(window),
        ring_(ring, window.series().size),
        min_count_(min_count),
        omits_missing_(omits_missing),
        holds_now_(holds_now || !ring_.has_times()) {}

 private:
  // Catching up with more would keep other threads and signals waiting.
  static constexpr int64_t most_behind = work_between_checkpoints / tree_step - 1;

  Found move_to(Given, Given, bool) override {
    if (!ring_.is_valid() || window_.busy.test()) return Found::nothing;
    auto [start, stop, has_clock, now] = *ring_.marks;
    if (!holds_now_)
      stop = first_near(stop - 1, start, stop,
                        [&](int64_t i) { return ring_.time(i) >= ring_.marks->now; });
    if (window_.distance_to(start, stop) > most_behind) return Found::nothing;
    window_.move_to(start, stop);
    count_ = window_.count(), start_ = start, turns_ = window_.turns;
    const bool is_gap = count_ < min_count_ || (!omits_missing_ && count_ < stop - start);
    return is_gap ? Found::gap : Found::span;
  }

  // A push leaves the window as it is, but may write to a slot that it has passed.
  bool is_unchanged() const override {
    return turns_ == window_.turns && start_ == ring_.marks->start;
  }

  int64_t position_of(int64_t slot) const override { return start_ + ring_.slot(slot - start_); }
  int64_t slot(int64_t k) const override { return window_.position(k); }
  Key key(int64_t k) const override { return window_.key(k); }
  int64_t count_at_most(Key limit) const override { return window_.count_at_most(limit); }
  Int128 sum_of_lowest(int64_t count) const override { return window_.sum_of_lowest(count); }

  StreamWindow& window_;
  RingRows ring_;
  int64_t min_count_, start_ = 0, turns_ = 0;
  bool omits_missing_, holds_now_;
};

// Adds plain values to a ring that has room for them. For anything else it returns false, having
// changed nothing, and Python takes over.
class RingWriter {
 public:
  // `rules` is Python's `PushRules`.
  RingWriter(nb::handle ring, nb::handle lock, nb::handle rules)
      : plain_(nb::object(ring.attr("dtype"))),
        lock_(lock),
        size_(nb::cast<int64_t>(ring.attr("size"))),
        fewest_(nb::cast<int64_t>(ring.attr("fewest"))),
        origin_(nb::cast<int64_t>(ring.attr("origin"))),
        ring_(ring, size_),
        reach_(nb::cast<uint64_t>(rules.attr("reach"))),
        takes_seconds_(nb::cast<bool>(rules.attr("takes_seconds"))),
        takes_missing_(nb::cast<bool>(rules.attr("takes_missing"))),
        clamps_(rules.attr("late").equal(nb::str("clamp"))),
        drops_(rules.attr("late").equal(nb::str("drop"))) {
    const nb::object values = ring.attr("values"), dtype = values.attr("dtype");
    series_ = {HeldSeries::type_of(nb::cast<char>(dtype.attr("kind")),
                                   nb::cast<size_t>(dtype.attr("itemsize"))),
               nullptr, nullptr, size_};
    is_narrow_ = nb::cast<size_t>(dtype.attr("itemsize")) < 8;
    series_.typed([&]<class T>(const T*) { values_ = arrays_.output<T>(values, size_); });
    mask_ = arrays_.output<uint8_t>(nb::object(ring.attr("mask")), size_);
  }

  bool is_open = true;

  // `at` is None for a window of rows, and else so many seconds.
  nb::bool_ push(nb::handle value, nb::handle at) { return push_one(value, time_of(at)); }

  nb::bool_ push_at(nb::handle value, nb::handle seconds, nb::handle nanoseconds) {
    return push_one(value, time_of(seconds, nanoseconds));
  }

  // These take a short list in the place of each number, and add all the values or none.
  nb::bool_ extend(nb::handle values, nb::handle at) {
    if (!is_ready() || (!at.is_none() && !are_alike(values, at))) return nb::bool_(false);
    return push_all(values, [&](int64_t i) { return time_of(at.is_none() ? at : item(at, i)); });
  }

  nb::bool_ extend_at(nb::handle values, nb::handle seconds, nb::handle nanoseconds) {
    if (!is_ready() || !are_alike(values, seconds) || !are_alike(values, nanoseconds))
      return nb::bool_(false);
    return push_all(values,
                    [&](int64_t i) { return time_of(item(seconds, i), item(nanoseconds, i)); });
  }

 private:
  using Time = std::optional<int64_t>;
  using Value = std::optional<PlainValues::Value>;

  static constexpr int64_t per_second = 1'000'000'000;
  static constexpr uint64_t most_seconds = highest_key / per_second - 1;
  static constexpr int64_t most_at_once = 4096;  // since it holds the GIL

  static int64_t length_of(nb::handle list) {
    const bool is_list = PyList_CheckExact(list.ptr()) || PyTuple_CheckExact(list.ptr());
    return is_list ? PyObject_Size(list.ptr()) : 0;
  }
  static bool are_alike(nb::handle a, nb::handle b) { return length_of(a) == length_of(b); }
  static nb::handle item(nb::handle list, int64_t i) {
    return (PyList_CheckExact(list.ptr()) ? PyList_GetItem : PyTuple_GetItem)(list.ptr(), i);
  }

  Time time_of(nb::handle at) const {
    if (!ring_.has_times()) return at.is_none() ? Time(0) : Time();
    const auto seconds = takes_seconds_ ? plain_real(at) : std::nullopt;
    if (!seconds || !(std::abs(*seconds) < 0x1p62)) return {};
    return since_origin(int64_t(*seconds), nanoseconds_in(*seconds));
  }

  Time time_of(nb::handle seconds, nb::handle nanoseconds) const {
    const auto whole = plain_integer(seconds), rest = plain_integer(nanoseconds);
    if (!ring_.has_times() || !whole || !rest || *rest < 0 || *rest >= per_second) return {};
    return since_origin(*whole, *rest);
  }

  Time since_origin(int64_t seconds, int64_t nanoseconds) const {
    if (distance(std::min(origin_, seconds), std::max(origin_, seconds)) > most_seconds) return {};
    return (seconds - origin_) * per_second + nanoseconds;
  }

  bool takes(const Value& value) const { return value && (takes_missing_ || !value->is_missing()); }

  bool is_ready() const {
    return is_open && lock_.is_free() && ring_.is_valid() && ring_.rows() + 1 >= fewest_ &&
           (ring_.marks->has_clock || !ring_.has_times());
  }

  nb::bool_ push_one(nb::handle given, Time time) {
    const Value value = plain_.read(given);
    return nb::bool_(time && takes(value) && is_ready() && ring_.rows() < size_ &&
                     add(*value, *time));
  }

  // The values have to be of one type, since Python finds a common one for any others.
  template <class TimeAt>
  nb::bool_ push_all(nb::handle values, TimeAt time_at) {
    const int64_t count = length_of(values);
    if (!count || count > most_at_once) return nb::bool_(false);
    if (PyLong_Check(item(values, 0).ptr()) && is_narrow_) return nb::bool_(false);  // it widens
    std::vector<std::pair<PlainValues::Value, int64_t>> rows;
    rows.reserve(count);
    int64_t now = ring_.marks->now;
    for (int64_t i = 0; i < count; ++i) {
      const Value value = plain_.read(item(values, i));
      const Time time = time_at(i);
      if (!time || !takes(value) || !item(values, i).type().is(item(values, 0).type()))
        return nb::bool_(false);
      if (*time >= now || clamps_) rows.emplace_back(*value, now = std::max(now, *time));
      else if (!drops_) return nb::bool_(false);
    }
    if (!has_room_for(rows)) return nb::bool_(false);
    for (const auto& [value, time] : rows) add(value, time);
    return nb::bool_(true);
  }

  // Whether each row finds a free slot, once those before it have pushed older ones out.
  template <class Rows>
  bool has_room_for(const Rows& rows) const {
    const int64_t stop = ring_.marks->stop, count = rows.size();
    for (int64_t i = size_ - ring_.rows(); i < count; ++i) {
      const int64_t older = stop + i - size_;  // whose slot it takes
      if (!i) return false;
      if (!ring_.has_times()) return reach_ < uint64_t(size_ - 1);
      const int64_t time = older < stop ? ring_.time(older) : rows[older - stop].second;
      if (distance(time, rows[i - 1].second) <= reach_) return false;
    }
    return true;
  }

  bool add(PlainValues::Value value, int64_t time) {
    auto& [start, stop, has_clock, now] = *ring_.marks;
    if (ring_.has_times()) {
      if (time < now && !clamps_) return drops_;
      ring_.time(stop) = now = std::max(now, time);
      while (distance(ring_.time(start), now) > reach_) ++start;
    } else if (uint64_t(stop - start) > reach_) {
      ++start;
    }
    const int64_t slot = ring_.slot(stop++);
    series_.typed([&]<class T>(const T*) { static_cast<T*>(values_)[slot] = value.as<T>(); });
    mask_[slot] = value.is_missing();
    return true;
  }

  PlainValues plain_;
  ObjectLock lock_;
  int64_t size_, fewest_, origin_;
  RingRows ring_;
  uint64_t reach_;
  bool takes_seconds_, takes_missing_, clamps_, drops_, is_narrow_;
  Arrays arrays_;
  Series series_;  // for its type
  void* values_;
  uint8_t* mask_;
};

}  // namespace

void bind_streams(nb::module_& module) {
  const auto create = [](StreamWindow* self, const HeldSeries& held, int64_t fanout) {
    new (self) StreamWindow(sortable(held), fanout);
  };
  bind_structure<StreamWindow>(module, "RingWindow")
      .def("__init__", create, KeepsSeries())
      .def("count", &count<StreamWindow>)
      .def("rank_of_row", &rank_of_row<StreamWindow>)
      .def("is_sound", &is_sound<StreamWindow>);
  using Given = nb::handle;
  bind_route<RingRoute>(module, "RingRoute")
      .def(nb::init<StreamWindow&, Given, Given, Given, int64_t, bool, bool>(),
           nb::keep_alive<1, 2>());
  nb::class_<RingWriter> writer(module, "RingWriter");
  writer.def(nb::init<Given, Given, Given>()).def_rw("is_open", &RingWriter::is_open);
  def_direct<&RingWriter::push, 2>(writer, "push");
  def_direct<&RingWriter::push_at, 3>(writer, "push_at");
  def_direct<&RingWriter::extend, 2>(writer, "extend");
  def_direct<&RingWriter::extend_at, 3>(writer, "extend_at");
  module.def("nanoseconds_in_each", [](nb::handle given, nb::handle out) {
    Arrays arrays;
    const int64_t size = nb::len(given);
    const double* seconds = arrays.input<double>(given, size);
    int64_t* rests = arrays.output<int64_t>(out, size);
    for (int64_t i = 0; i < size; ++i) {
      const double each = seconds[i];
      rests[i] = std::abs(each) < 0x1p62 ? nanoseconds_in(each) : 0;
    }
  });
}

}  // namespace ordstat
