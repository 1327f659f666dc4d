// The series along one axis of a strided array, and stretches of them as kernels read them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <vector>

#include "base/buffer.hpp"
#include "base/series.hpp"

namespace ordstat {

// A borrowed array of any shape. Its lines are numbered in row-major order of the other axes.
struct Lines {
  const char* data = nullptr;
  const std::ptrdiff_t *shape = nullptr, *strides = nullptr;
  int dimensions = 0, axis = 0;
  int64_t item_size = 0;

  int64_t length() const { return shape[axis]; }
  int64_t stride() const { return strides[axis]; }

  const char* line(int64_t number) const {
    const char* at = data;
    for (int d = dimensions - 1; d >= 0 && number; --d) {
      if (d == axis) continue;
      at += number % shape[d] * strides[d];
      number /= shape[d];
    }
    return at;
  }
};

// The positions that pad a line before its first row and after its last, or -1 for a constant.
struct Padding {
  std::vector<int64_t> head, tail;
  int64_t head_start = 0, tail_start = 0;  // the rows at which they begin

  int64_t position(int64_t row, int64_t length) const {
    return row < 0 ? head[row - head_start] : row < length ? row : tail[row - tail_start];
  }
};

// The rows [start, stop) of some neighbouring lines. Rows outside a line are padding.
struct Stretch {
  int64_t first_line, lines, start, stop;

  int64_t rows() const { return stop - start; }
};

// Lays the lines of a stretch end to end, and copies them only if they do not lie so already.
class StretchReader {
 public:
  const void* read(const Lines& array, const Stretch& stretch, const Padding& padding,
                   const void* constant) {
    if (const char* view = in_place(array, stretch)) return view;
    switch (array.item_size) {
      case 1: return copy<1>(array, stretch, padding, constant);
      case 2: return copy<2>(array, stretch, padding, constant);
      case 4: return copy<4>(array, stretch, padding, constant);
      default: return copy<8>(array, stretch, padding, constant);
    }
  }

 private:
  static const char* in_place(const Lines& array, const Stretch& stretch) {
    if (stretch.start < 0 || stretch.stop > array.length() || array.stride() != array.item_size)
      return nullptr;
    const char* first = array.line(stretch.first_line);
    for (int64_t l = 1; l < stretch.lines; ++l)
      if (array.line(stretch.first_line + l) - first != l * stretch.rows() * array.item_size)
        return nullptr;
    return uintptr_t(first) % array.item_size ? nullptr : first + stretch.start * array.item_size;
  }

  template <int Size>
  const void* copy(const Lines& array, const Stretch stretch, const Padding& padding,
                   const void* constant) {
    const int64_t length = array.length(), stride = array.stride();
    char* to = bytes_.reserve(stretch.lines * stretch.rows() * Size);
    for (int64_t l = 0; l < stretch.lines; ++l) {
      const char* line = array.line(stretch.first_line + l);
      int64_t row = stretch.start;
      const auto pad_to = [&](int64_t stop) {
        for (; row < stop; ++row, to += Size) {
          const int64_t at = padding.position(row, length);
          std::memcpy(to, at < 0 ? constant : line + at * stride, Size);
        }
      };
      pad_to(std::min<int64_t>(0, stretch.stop));
      const int64_t inside = std::max<int64_t>(0, std::min(length, stretch.stop) - row);
      if (stride == Size && inside) std::memcpy(to, line + row * Size, inside * Size);
      for (int64_t i = 0; stride != Size && i < inside; ++i)
        std::memcpy(to + i * Size, line + (row + i) * stride, Size);
      row += inside, to += inside * Size;
      pad_to(stretch.stop);
    }
    return bytes_.data();
  }

  Buffer<char> bytes_;
};

}  // namespace ordstat
