// Methods that Python calls directly. nanobind's dispatch would be a third of what they cost.
//
// They take only positional arguments, as handles, and return an object.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <utility>

namespace ordstat {

namespace nb = nanobind;

template <class Class, auto Method, size_t... I>
PyObject* call_directly(PyObject* self, PyObject* const* arguments, Py_ssize_t count) noexcept {
  if (count != sizeof...(I) || !nb::inst_ready(self))
    return PyErr_Format(PyExc_TypeError, "expected an object and %zu arguments", sizeof...(I));
  try {
    return std::invoke(Method, *nb::inst_ptr<Class>(self), nb::handle(arguments[I])...)
        .release()
        .ptr();
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

template <auto Method, size_t Arguments, class Class, class... Bases>
void def_direct(nb::class_<Class, Bases...>& kind, const char* name) {
  const auto function = []<size_t... I>(std::index_sequence<I...>) {
    return reinterpret_cast<void (*)()>(&call_directly<Class, Method, I...>);
  }(std::make_index_sequence<Arguments>());
  static PyMethodDef method{name, reinterpret_cast<PyCFunction>(function), METH_FASTCALL, nullptr};
  PyObject* descriptor = PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(kind.ptr()), &method);
  if (!descriptor) throw nb::python_error();
  kind.attr(name) = nb::steal(descriptor);
}

}  // namespace ordstat
