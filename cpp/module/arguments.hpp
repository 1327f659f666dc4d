// Python arguments to kernel arguments. Everything is checked here, once, and then runs unchecked.
#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>
#include <utility>

#include "base/series.hpp"
#include "base/spans.hpp"
#include "windows/lines.hpp"

namespace ordstat {

namespace nb = nanobind;

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

// Holds the memory of an array, so that it cannot go away or move.
class HeldMemory {
 public:
  HeldMemory(nb::handle array, size_t item_size, int flags) {
    if (PyObject_GetBuffer(array.ptr(), &view_, flags)) throw nb::python_error();
    if (size_t(view_.itemsize) == item_size) return;
    PyBuffer_Release(&view_);
    throw std::invalid_argument("expected an array of another item size");
  }
  HeldMemory(HeldMemory&& other) noexcept : view_(other.view_) { other.view_.obj = nullptr; }
  ~HeldMemory() { PyBuffer_Release(&view_); }

  void* data() const { return view_.buf; }
  int64_t size() const { return view_.len / view_.itemsize; }

 protected:
  Py_buffer view_;
};

// A contiguous, aligned array of any shape.
struct Table : HeldMemory {
  Table(nb::handle array, size_t item_size, bool writable)
      : HeldMemory(array, item_size, PyBUF_ND | (writable ? PyBUF_WRITABLE : 0)) {
    require(!view_.len || uintptr_t(view_.buf) % item_size == 0, "expected an aligned array");
  }
};

// A contiguous, aligned array of one dimension.
struct Array : Table {
  Array(nb::handle array, size_t item_size, bool writable = false)
      : Table(array, item_size, writable) {
    require(view_.ndim == 1, "expected an array of one dimension");
  }
};

// An array of any shape and strides.
struct HeldLines : HeldMemory {
  HeldLines(nb::handle array, size_t item_size, bool writable = false)
      : HeldMemory(array, item_size, PyBUF_STRIDES | (writable ? PyBUF_WRITABLE : 0)) {}

  Lines along(int axis) const {
    require(axis < view_.ndim, "the array has no such axis");
    return {static_cast<const char*>(view_.buf),
            view_.shape,
            view_.strides,
            view_.ndim,
            axis,
            view_.itemsize};
  }
};

// The arrays of one call. It must outlive the release of the GIL.
class Arrays {
 public:
  Arrays() = default;
  Arrays(Arrays&&) = default;

  template <class T>
  const T* input(nb::handle array, int64_t size) {
    return hold<T>(array, size, false);
  }

  template <class T>
  T* output(nb::handle array, int64_t size) {
    return hold<T>(array, size, true);
  }

  // An int is the same for every span, a range is a progression, and anything else an int64 array.
  IntSequence sequence(nb::handle given, int64_t size) {
    if (PyLong_Check(given.ptr())) return {nullptr, nb::cast<int64_t>(given), 0};
    if (!PyRange_Check(given.ptr())) return {input<int64_t>(given, size)};
    require(int64_t(nb::len(given)) == size, "a range has the wrong length");
    if (!size) return {};
    const int64_t first = nb::cast<int64_t>(given[0]), last = nb::cast<int64_t>(given[size - 1]);
    require(0 <= first && first <= last, "a range must rise from zero or above");
    return {nullptr, first, size > 1 ? (last - first) / (size - 1) : 1};
  }

  // Bounds that satisfy covers(start, stop). Arrays are copied, so no thread can change them later.
  template <class Covers>
  Spans spans(nb::handle starts, nb::handle stops, int64_t size, Covers covers) {
    const Spans spans{frozen(sequence(starts, size), size), frozen(sequence(stops, size), size),
                      size};
    const bool linear = !spans.starts.array && !spans.stops.array;
    bool valid = true;
    const auto check = [&](int64_t, int64_t start, int64_t stop) {
      valid &= 0 <= start && start <= stop && covers(start, stop);
    };
    if (!linear) spans.each(check);
    else if (size)
      for (const int64_t i : {int64_t(0), size - 1}) check(i, spans.starts[i], spans.stops[i]);
    if (!valid) throw std::out_of_range("a span is reversed, too long or outside the series");
    return spans;
  }

 private:
  template <class T>
  T* hold(nb::handle array, int64_t size, bool writable) {
    require(held_.emplace_back(array, sizeof(T), writable).size() == size,
            "an array has the wrong length");
    return static_cast<T*>(held_.back().data());
  }

  IntSequence frozen(IntSequence given, int64_t size) {
    if (!given.array || !size) return given;
    return {copies_.emplace_back(given.array, given.array + size).data()};
  }

  std::vector<Array> held_;
  std::vector<std::vector<int64_t>> copies_;
};

// A series together with the arrays that it reads. Python knows it as `Series`.
struct HeldSeries {
  // `kind` is a NumPy dtype's kind, and `item_size` its size in bytes.
  HeldSeries(nb::handle array, char kind, size_t item_size, nb::handle mask)
      : values(array, item_size),
        series{type_of(kind, item_size), values.data(), nullptr, values.size()} {
    if (!mask.is_none()) series.mask = arrays.input<uint8_t>(mask, series.size);
  }

  static Type type_of(char kind, size_t size) {
    if (kind == 'f' && (size == 8 || size == 4)) return size == 8 ? Type::f64 : Type::f32;
    if ((kind == 'M' || kind == 'm') && size == 8) return Type::ticks;
    require((kind == 'i' || kind == 'u' || kind == 'b') && size <= 8 && std::has_single_bit(size),
            "the kernels have no such type");
    constexpr Type types[2][4] = {{Type::u8, Type::u16, Type::u32, Type::u64},
                                  {Type::i8, Type::i16, Type::i32, Type::i64}};
    return types[kind == 'i'][std::countr_zero(size)];
  }

  Array values;
  Arrays arrays;
  Series series;
};

using KeepsSeries = nb::keep_alive<1, 2>;

inline const Series& sortable(const HeldSeries& held) {
  require(held.series.size <= max_length, "the series is too long");
  return held.series;
}

}  // namespace ordstat
