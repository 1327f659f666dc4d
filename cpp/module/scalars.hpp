// Single Python numbers, for the entry points that loops call. Whatever is not plainly one of these
// is left to Python, which has all the conversions and errors. Nothing here runs Python code.
#pragma once

#include <cmath>
#include <optional>

#include "module/arguments.hpp"
#include "module/direct.hpp"

namespace ordstat {

inline bool is_numpy_integer(nb::handle given) {
  static const nb::handle numpy = nb::module_::import_("numpy").release(),
                          int64 = nb::getattr(numpy, "int64").release(),
                          int32 = nb::getattr(numpy, "int32").release();
  return given.type().is(int64) || given.type().is(int32);
}

// Python's int or NumPy's int64 or int32, if it fits. A boolean is none.
inline std::optional<int64_t> plain_integer(nb::handle given) {
  if (!PyLong_CheckExact(given.ptr()) && !is_numpy_integer(given)) return {};
  int overflows;
  const int64_t number = PyLong_AsLongLongAndOverflow(given.ptr(), &overflows);
  return overflows ? std::nullopt : std::optional(number);
}

// A float, or an integer that a float holds exactly.
inline std::optional<double> plain_real(nb::handle given) {
  if (PyFloat_Check(given.ptr())) return PyFloat_AsDouble(given.ptr());
  constexpr int64_t exact = int64_t(1) << 53;
  const auto whole = plain_integer(given);
  return whole && *whole >= -exact && *whole <= exact ? std::optional(double(*whole))
                                                      : std::nullopt;
}

// Knows the values that one NumPy type holds as they are. It may say no to some.
class PlainValues {
 public:
  struct Value {
    double real = 0;  // NaN for a missing value of any type
    uint64_t whole = 0;

    bool is_missing() const { return real != real; }

    template <class T>
    T as() const {
      if constexpr (std::is_floating_point_v<T>) return T(real);
      else return T(whole);
    }
  };

  explicit PlainValues(nb::handle dtype)
      : own_(dtype.attr("type")),
        kind_(nb::cast<char>(dtype.attr("kind"))),
        bits_(8 * nb::cast<int>(dtype.attr("itemsize"))) {
    require(bits_ > 0 && bits_ <= 64, "the kernels have no such type");
  }

  std::optional<Value> read(nb::handle given) const {
    const bool is_own = given.type().is(own_), is_int = PyLong_CheckExact(given.ptr());
    if (kind_ == 'f') {
      if (is_own) return Value{PyFloat_AsDouble(given.ptr())};
      if (bits_ == 64)
        if (const auto real = plain_real(given)) return Value{*real};
    } else if (kind_ == 'b' && is_own) {
      return Value{0, uint64_t(PyObject_IsTrue(given.ptr()))};
    } else if (kind_ == 'i' || kind_ == 'u') {
      if (is_own) return Value{0, PyLong_AsUnsignedLongLongMask(given.ptr())};
      if (const auto whole = is_int ? plain_integer(given) : std::nullopt; whole && holds(*whole))
        return Value{0, uint64_t(*whole)};
    }
    if (given.is_none()) return Value{gap_mark<double>()};
    return {};
  }

  nb::bool_ is_present(nb::handle given) const {
    const auto value = read(given);
    return nb::bool_(value && !value->is_missing());
  }

 private:
  bool holds(int64_t whole) const {
    if (kind_ == 'u') return whole >= 0 && whole >> (bits_ - 1) <= 1;
    return whole >> (bits_ - 1) == whole >> 63;
  }

  nb::object own_;
  char kind_;
  int bits_;
};

// The lock under which Python changes an object. An entry point that holds the GIL from start to
// end need not take it: it only has to find it free.
class ObjectLock {
 public:
  explicit ObjectLock(nb::handle lock) {
    if (lock.is_none()) return;
    locked_ = lock.attr("locked");
    if (PyCFunction_Check(locked_.ptr()) && PyCFunction_GetFlags(locked_.ptr()) == METH_NOARGS)
      ask_ = PyCFunction_GetFunction(locked_.ptr()), lock_ = PyCFunction_GetSelf(locked_.ptr());
  }

  bool is_free() const {
    if (!locked_.is_valid()) return true;
    return (ask_ ? nb::steal(ask_(lock_, nullptr)) : locked_()).is(Py_False);
  }

 private:
  nb::object locked_;          // the method, which holds the lock
  PyCFunction ask_ = nullptr;  // its C function, unless gevent or the like has replaced it
  PyObject* lock_ = nullptr;
};

inline void bind_scalars(nb::module_& module) {
  is_numpy_integer(nb::none());  // imports NumPy now, and not in the middle of an edit
  nb::class_<PlainValues> kind(module, "PlainValues");
  def_direct<&PlainValues::is_present, 1>(kind.def(nb::init<nb::handle>()), "is_present");
}

}  // namespace ordstat
