// The fast path: one statistic of one span in one call, for people who ask from a Python loop.
//
// A route takes plain arguments and gives the finished scalar. It gives None instead for everything
// else, mistakes included, and Python then takes the long way. It holds the GIL throughout, and
// changes no content, so threads, forks and interrupts cannot catch it halfway.
#pragma once

#include <array>
#include <tuple>

#include "module/scalars.hpp"
#include "questions/deviation.hpp"
#include "questions/sum.hpp"

namespace ordstat {

// Where quantiles lie. The formulas are Python's, and recent places are kept.
class QuantilePlaces {
 public:
  static const double* find(nb::handle formula, int64_t count, double q) {
    const Entry& kept = kept_for(formula, count, q);
    return formula.is(kept.formula) && kept.count == count && kept.q == q ? &kept.place : nullptr;
  }

  // This runs Python, so another thread may come in.
  static void work_out(nb::handle formula, int64_t count, double q) {
    const double place = nb::cast<double>(formula(count, q));
    Entry& kept = kept_for(formula, count, q);
    const nb::handle old = std::exchange(kept, {formula.inc_ref(), count, q, place}).formula;
    old.dec_ref();
  }

 private:
  struct Entry {
    nb::handle formula;
    int64_t count;
    double q, place;
  };

  static Entry& kept_for(nb::handle formula, int64_t count, double q) {
    static std::array<Entry, 1024> kept{};
    const uint64_t mixed = std::bit_cast<uint64_t>(q) ^ uintptr_t(formula.ptr());
    return kept[((mixed * 0x9E3779B97F4A7C15 >> 54) + count) % kept.size()];
  }
};

class Route {
 public:
  using Given = nb::handle;

  // `types` is Python's `AnswerTypes`: arrays whose items are the answers, and quantile formulas.
  Route(const Series& series, nb::handle types, nb::handle lock)
      : series_(series),
        lock_(lock),
        values_(types.attr("values")),
        interpolated_(types.attr("interpolated"),
                      series.type == Type::f32 ? sizeof(float) : sizeof(double)),
        summed_(types.attr("summed"), sizeof(uint64_t)),
        picking_(nb::cast<nb::dict>(types.attr("picking"))),
        interpolating_(nb::cast<nb::dict>(types.attr("interpolating"))),
        gap_(types.attr("gap")) {}
  virtual ~Route() = default;

  bool is_open = true;

  // The span that is being asked about, as in questions.hpp.
  int64_t count() const { return count_; }
  virtual int64_t slot(int64_t k) const = 0;
  virtual std::pair<int64_t, int64_t> slots_from(int64_t k) const { return {slot(k), slot(k + 1)}; }
  virtual Key key(int64_t k) const { return series_.key(slot(k)); }
  virtual int64_t count_at_most(Key limit) const = 0;
  virtual Int128 sum_of_lowest(int64_t count) const = 0;

  nb::object ask_count(Given start, Given stop) {
    return find(start, stop) == Found::nothing ? nb::none() : integer(count_);
  }

  nb::object ask_kth(Given start, Given stop, Given rank, Given wants_position) {
    const bool position = wants_position.is(Py_True);
    const auto k = plain_integer(rank);
    const Found found = k && gives(position) ? find(start, stop) : Found::nothing;
    if (found == Found::gap) return gap_of_pick(position);
    if (found == Found::nothing || *k >= count_ || *k < -count_) return nb::none();
    return pick(*k < 0 ? *k + count_ : *k, position);
  }

  nb::object ask_argmax(Given start, Given stop) {
    const Found found = find(start, stop);
    if (found == Found::gap) return gap_of_pick(true);
    if (found == Found::nothing || !count_) return nb::none();
    return pick(std::min(count_ - 1, count_under(key(count_ - 1))), true);
  }

  nb::object ask_quantile(Given start, Given stop, Given share, Given method,
                          Given wants_position) {
    const bool position = wants_position.is(Py_True);
    const auto q = plain_real(share);
    if (!q || !(*q >= 0 && *q <= 1) || !gives(position) || !look_up(method)) return nb::none();
    const auto [formula, interpolates] = rule_;
    if (position && interpolates) return nb::none();

    const Found found = find(start, stop);
    if (found == Found::gap)
      return interpolates ? gap_(interpolated_.array) : gap_of_pick(position);
    if (found == Found::nothing || !count_) return nb::none();
    const double* place = QuantilePlaces::find(formula, count_, *q);
    if (!place) {
      const int64_t count = count_, visit = visits_;
      QuantilePlaces::work_out(formula, count, *q);
      place = QuantilePlaces::find(formula, count, *q);
      if (!place || visit != visits_ || !is_usable() || !is_unchanged()) return nb::none();
    }
    const double within = *place > 0 ? std::min(*place, double(count_ - 1)) : 0;
    const int64_t low = int64_t(within);
    return interpolates ? interpolate(low, within - double(low)) : pick(low, position);
  }

  nb::object ask_count_below(Given start, Given stop, Given value, Given inclusive) {
    if (!gives_numbers() || !PyBool_Check(inclusive.ptr())) return nb::none();
    bool counts_equal = inclusive.is(Py_True);
    const auto limit = limit_of(value, counts_equal);
    const Found found = limit ? find(start, stop) : Found::nothing;
    if (found == Found::gap) return gap_(nb::none());
    if (found == Found::nothing || !count_) return nb::none();
    return integer(counts_equal ? count_at_most(*limit) : count_under(*limit));
  }

  nb::object ask_mad(Given start, Given stop) {
    const Found found = gives_numbers() ? find(start, stop) : Found::nothing;
    if (found == Found::gap) return gap_(interpolated_.array);
    if (found == Found::nothing || !count_) return nb::none();
    return real(series_.is_real() ? deviation<RealDistances>(*this, split_)
                                  : double(deviation<WholeDistances>(*this, split_)) / 2);
  }

  nb::object ask_mean(Given start, Given stop) {
    const Found found = gives_numbers() ? find(start, stop, true) : Found::nothing;
    if (found == Found::gap) return gap_(interpolated_.array);
    if (found == Found::nothing || !count_) return nb::none();
    return real(std::bit_cast<double>(*sum_or_mean(*this, series_, 0, count_, true)));
  }

  nb::object ask_sum(Given start, Given stop, Given how_many, Given largest) {
    const int64_t k = plain_integer(how_many).value_or(-1);
    const Found found = k >= 0 && gives_numbers() ? find(start, stop, true) : Found::nothing;
    if (found == Found::gap) return gap_(summed_.array);
    if (found == Found::nothing || !count_ || k > count_) return nb::none();
    const int64_t first = largest.is(Py_True) ? count_ - k : 0;
    const auto bits = sum_or_mean(*this, series_, first, first + k, false);
    return bits ? summed_.item(*bits) : nb::none();
  }

 protected:
  enum class Found { nothing, gap, span };

  // Makes this the span, and sets `count_`. With `sums`, it has to be able to add up.
  virtual Found move_to(Given start, Given stop, bool sums) = 0;
  // Whether the span is still as `move_to` found it.
  virtual bool is_unchanged() const = 0;
  virtual int64_t position_of(int64_t slot) const = 0;

  int64_t count_ = 0;

 private:
  // NumPy's float64 scalar, as its C API lays it out.
  struct Float64 {
    PyObject head;
    double value;
  };

  // An array of one item, through which NumPy makes its scalars.
  struct ScalarMaker {
    ScalarMaker(nb::handle given, size_t item_size)
        : array(nb::borrow(given)), held(given, item_size, true) {
      require(held.size() == 1, "expected an array of one item");
      if (const nb::object sample = item_of(array, 0); PyFloat_Check(sample.ptr()))
        float_type = Py_TYPE(sample.ptr());
    }

    template <class T>
    nb::object item(T value) const {
      if (sizeof(T) == sizeof(double) && float_type) {
        Float64* made = PyObject_New(Float64, float_type);
        if (!made) throw nb::python_error();
        std::memcpy(&made->value, &value, sizeof(T));
        return nb::steal(reinterpret_cast<PyObject*>(made));
      }
      std::memcpy(held.data(), &value, sizeof(T));
      return item_of(array, 0);
    }

    nb::object array;
    Array held;
    PyTypeObject* float_type = nullptr;  // float64, which is quicker made without the array
  };

  static nb::object item_of(nb::handle array, int64_t i) {
    nb::object item = nb::steal(PySequence_GetItem(array.ptr(), i));
    if (!item.is_valid()) throw nb::python_error();
    return item;
  }

  static nb::object integer(int64_t number) { return nb::int_(number); }

  nb::object real(double number) const {
    return series_.type == Type::f32 ? interpolated_.item(float(number))
                                     : interpolated_.item(number);
  }

  // Makes `rule_` that of a quantile method, if it is one.
  bool look_up(Given method) {
    if (method.is(method_)) return true;
    if (!PyUnicode_CheckExact(method.ptr())) return false;
    const nb::handle picks = PyDict_GetItem(picking_.ptr(), method.ptr());
    const nb::handle formula = picks ? picks : PyDict_GetItem(interpolating_.ptr(), method.ptr());
    if (!formula) return false;
    method_ = nb::borrow(method), rule_ = {nb::borrow(formula), !picks};
    return true;
  }

  bool is_usable() const { return is_open && lock_.is_free(); }
  bool gives(bool position) const { return position || !values_.is_none(); }
  bool gives_numbers() const { return gives(false) && series_.type != Type::ticks; }

  Found find(Given start, Given stop, bool sums = false) {
    if (!is_usable()) return Found::nothing;
    ++visits_;
    return move_to(start, stop, sums);
  }

  nb::object pick(int64_t k, bool position) const {
    return position ? integer(position_of(slot(k))) : item_of(values_, slot(k));
  }

  nb::object gap_of_pick(bool position) const { return position ? integer(-1) : gap_(values_); }

  nb::object interpolate(int64_t rank, double fraction) const {
    int64_t low, high;
    if (fraction > 0) std::tie(low, high) = slots_from(rank);
    else low = high = slot(rank);
    return series_.typed([&]<class T>(const T* values) {
      return interpolated_.item(Interpolated<T>(between(values[low], values[high], fraction)));
    });
  }

  int64_t count_under(Key key) const { return key == lowest_key ? 0 : count_at_most(key - 1); }

  // The key of a number or, among integers, that of its floor, which then counts too.
  std::optional<Key> limit_of(Given value, bool& counts_equal) const {
    auto whole = series_.is_real() ? std::nullopt : plain_integer(value);
    if (!whole) {
      const auto number = plain_real(value);
      if (!number || is_missing(*number)) return {};
      if (series_.type == Type::f32 && PyFloat_CheckExact(value.ptr())) {
        if (std::abs(*number) > std::numeric_limits<float>::max()) return {};
        return key_of(double(float(*number)));  // Python's float takes the type of the values
      }
      if (series_.is_real()) return key_of(*number);
      if (std::abs(*number) >= 0x1p62) return {};
      whole = int64_t(std::floor(*number));
      counts_equal |= double(*whole) != *number;
    }
    if (series_.type != Type::u64) return whole;
    return *whole < 0 ? std::nullopt : std::optional(key_of(uint64_t(*whole)));
  }

  Series series_;
  ObjectLock lock_;
  nb::object values_;  // None if a stored value cannot go to the caller as it is
  ScalarMaker interpolated_, summed_;
  nb::dict picking_, interpolating_;
  nb::object gap_, method_;
  struct {
    nb::object formula;
    bool interpolates = false;
  } rule_;
  int64_t visits_ = 0, split_ = 0;
};

// Each kind of route gets methods of its own, since Python is quickest with an exact type.
template <class Kind>
nb::class_<Kind> bind_route(nb::module_& module, const char* name) {
  nb::class_<Kind> kind(module, name);
  def_direct<&Route::ask_count, 2>(kind, "count");
  def_direct<&Route::ask_kth, 4>(kind, "kth");
  def_direct<&Route::ask_argmax, 2>(kind, "argmax");
  def_direct<&Route::ask_quantile, 5>(kind, "quantile");
  def_direct<&Route::ask_count_below, 4>(kind, "count_below");
  def_direct<&Route::ask_mad, 2>(kind, "mad");
  def_direct<&Route::ask_mean, 2>(kind, "mean");
  def_direct<&Route::ask_sum, 4>(kind, "sum");
  return kind.def_rw("is_open", &Kind::is_open);
}

}  // namespace ordstat
