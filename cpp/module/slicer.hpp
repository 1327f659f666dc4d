// Makes the span for `index[a:b]`, which in Python would take as long as answering its question.
#pragma once

#include <array>

#include "module/scalars.hpp"

namespace ordstat {

class Slicer {
 public:
  // `kind` is the class of the spans, with these four in its `__slots__`.
  explicit Slicer(nb::type_object kind)
      : kind_(kind),
        fields_{kind.attr("_owner"), kind.attr("_route"), kind.attr("_start"), kind.attr("_stop")} {
    for (const nb::object& field : fields_)
      require(Py_IS_TYPE(field.ptr(), &PyMemberDescr_Type), "expected a class with slots");
  }

  // Follows Python's rules for slices, and gives None unless the key is one with a step of 1.
  nb::object cut(nb::handle owner, nb::handle route, nb::handle key, nb::handle rows) const {
    const Py_ssize_t length = plain_integer(rows).value_or(-1);
    require(PySlice_Check(key.ptr()) && length >= 0, "expected a slice and a length");
    Py_ssize_t start, stop, step;
    if (PySlice_Unpack(key.ptr(), &start, &stop, &step)) {
      if (!PyErr_ExceptionMatches(PyExc_TypeError) && !PyErr_ExceptionMatches(PyExc_ValueError))
        throw nb::python_error();
      PyErr_Clear();
      return nb::none();
    }
    if (step != 1) return nb::none();
    const Py_ssize_t size = PySlice_AdjustIndices(length, &start, &stop, step);
    nb::object span =
        nb::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(kind_.ptr()), 0));
    if (!span.is_valid()) throw nb::python_error();
    const nb::int_ first(start), end(start + size);
    for (size_t i = 0; const nb::handle value : {owner, route, nb::handle(first), nb::handle(end)})
      if (set_field_(fields_[i++].ptr(), span.ptr(), value.ptr())) throw nb::python_error();
    return span;
  }

 private:
  nb::object kind_;
  std::array<nb::object, 4> fields_;
  descrsetfunc set_field_ = descrsetfunc(PyType_GetSlot(&PyMemberDescr_Type, Py_tp_descr_set));
};

inline void bind_slicer(nb::module_& module) {
  nb::class_<Slicer> kind(module, "Slicer");
  def_direct<&Slicer::cut, 4>(kind.def(nb::init<nb::type_object>()), "cut");
}

}  // namespace ordstat
