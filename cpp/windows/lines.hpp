// The series along one axis of a strided array, and stretches of them as kernels read them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <vector>

#include "base/buffer.hpp"
#include "base/series.hpp"
#include "base/spans.hpp"
#include "simd/vec.hpp"

namespace ordstat {

// A borrowed array of any shape. Its lines are numbered in row-major order of the other axes.
struct Lines {
  const char* data = nullptr;
  const std::ptrdiff_t *shape = nullptr, *strides = nullptr;
  int dimensions = 0, axis = 0;
  int64_t item_size = 0;

  int64_t length() const { return shape[axis]; }
  int64_t stride() const { return strides[axis]; }

  // Whether neighbouring lines lie closer together than the rows of one do.
  bool interleave() const {
    int last = dimensions - 1;
    while (last >= 0 && (last == axis || shape[last] == 1)) --last;
    return last >= 0 && std::abs(strides[last]) < std::abs(stride());
  }

  const char* line(int64_t number) const {
    const char* at = data;
    for (int d = dimensions - 1; d >= 0 && number; --d) {
      if (d == axis) continue;
      if (number < shape[d]) return at + number * strides[d];
      at += number % shape[d] * strides[d];
      number /= shape[d];
    }
    return at;
  }

  // How many lines from this one on follow each other item by item, up to `most`.
  int64_t side_by_side(int64_t number, int64_t most) const {
    int64_t run = 1;
    for (int d = dimensions - 1; d >= 0 && run < number + most; --d) {
      if (d == axis || shape[d] == 1) continue;
      if (strides[d] != run * item_size) break;
      run *= shape[d];
    }
    return std::min(most, run - number % run);
  }
};

// Calls work(item) with an integer of this size.
template <class Work>
auto with_item_type(int64_t item_size, Work work) {
  switch (item_size) {
    case 1: return work(int8_t());
    case 2: return work(int16_t());
    case 4: return work(int32_t());
    default: return work(int64_t());
  }
}

// Copies the rows position(i) of a line, or of a vector's worth of lines that lie side by side.
// Returns how many lines. Their copies lie `apart`.
template <class Item, class Position>
ORDSTAT_LOOP int64_t copy_rows(const Lines& array, int64_t line, int64_t lines, Position position,
                               int64_t count, Item* to, int64_t apart) {
  constexpr int64_t size = sizeof(Item);
  const int64_t stride = array.stride();
  const char* from = array.line(line);
  if constexpr (size >= 4) {
    constexpr int lanes = Vec<Item>::lanes;
    bool side_by_side = lines >= lanes && count >= lanes;
    for (int l = 1; l < lanes && side_by_side; ++l)
      side_by_side = array.line(line + l) == from + l * size;
    if (side_by_side) {
      const auto load = [&](int64_t row, int i) {
        const char* at = from + position(row + i) * stride;
        prefetch(at, 128);  // the lines that come next
        return Vec<Item>::load(at);
      };
      transposing<Item>(count, load, [&](int64_t row, int l, Vec<Item> items) {
        items.store(to + l * apart + row);
      });
      return lanes;
    }
  }
  for (int64_t i = 0; i < count; ++i) std::memcpy(to + i, from + position(i) * stride, size);
  return 1;
}

// Copies the same rows of some neighbouring lines, end to end. A position beyond them is the last.
inline void gather_rows(const Lines& array, int64_t first_line, int64_t lines,
                        IntSequence positions, int64_t count, void* out) {
  const int64_t piece = array.interleave() ? 2048 : count;  // whose cache lines serve all the lines
  for (int64_t first = 0; first < count; first += piece) {
    const auto position = [some = positions.from(first), last = uint64_t(array.length() - 1)](
                              int64_t i) { return int64_t(lesser<uint64_t>(some[i], last)); };
    with_item_type(array.item_size, [&]<class Item>(Item) {
      Item* to = static_cast<Item*>(out) + first;
      for (int64_t l = 0; l < lines;)
        l += copy_rows(array, first_line + l, lines - l, position, lesser(piece, count - first),
                       to + l * count, count);
    });
  }
}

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
  bool is_inside(int64_t length) const { return start >= 0 && stop <= length; }
};

// Lays the lines of a stretch end to end, and copies them only if they do not lie so already.
class StretchReader {
 public:
  // Without a padding, the line's nearest row is repeated. The stretch then has to include it.
  const void* read(const Lines& array, const Stretch& stretch,
                   const std::optional<Padding>& padding, const void* constant) {
    if (const char* view = in_place(array, stretch)) return view;
    return with_item_type(array.item_size, [&]<class Item>(Item) {
      return copy<Item>(array, stretch, padding, constant);
    });
  }

  // Reads the rows that `positions` lists. The stretch counts in the list, from its start.
  const void* read(const Lines& array, Stretch stretch, IntSequence positions) {
    const int64_t rows = stretch.rows();
    if (positions.steps_by(1) && !array.interleave())
      return read(array, {stretch.first_line, stretch.lines, positions[0], positions[rows]}, {},
                  nullptr);
    char* items = bytes_.reserve(stretch.lines * rows * array.item_size);
    gather_rows(array, stretch.first_line, stretch.lines, positions, rows, items);
    return items;
  }

  // A mask that hides the rows outside the lines, and whatever the one that was last read hides.
  const uint8_t* mask_padding(const uint8_t* last_read, const Stretch& stretch, int64_t length) {
    const int64_t rows = stretch.rows();
    uint8_t* mask = reinterpret_cast<uint8_t*>(bytes_.reserve(stretch.lines * rows));
    if (!last_read) std::fill_n(mask, stretch.lines * rows, 0);
    fill_padding<uint8_t>(mask, stretch, length, 1);
    return mask;
  }

  // Hides the rows outside the lines with no mask, by making them NaN in the floats last read.
  template <class T>
  void blank_padding(const Stretch& stretch, int64_t length) {
    fill_padding(reinterpret_cast<T*>(bytes_.data()), stretch, length, gap_mark<T>());
  }

 private:
  template <class T>
  static void fill_padding(T* items, const Stretch& stretch, int64_t length, T value) {
    const int64_t rows = stretch.rows(), head = std::max<int64_t>(0, -stretch.start);
    const int64_t tail = std::min(rows, length - stretch.start);
    for (int64_t at = 0; at < stretch.lines * rows; at += rows) {
      std::fill(items + at, items + at + head, value);
      std::fill(items + at + tail, items + at + rows, value);
    }
  }

  static const char* in_place(const Lines& array, const Stretch& stretch) {
    if (!stretch.is_inside(array.length()) || array.stride() != array.item_size) return nullptr;
    const char* first = array.line(stretch.first_line);
    for (int64_t l = 1; l < stretch.lines; ++l)
      if (array.line(stretch.first_line + l) - first != l * stretch.rows() * array.item_size)
        return nullptr;
    return uintptr_t(first) % array.item_size ? nullptr : first + stretch.start * array.item_size;
  }

  template <class Item>
  ORDSTAT_LOOP const void* copy(const Lines& array, const Stretch stretch,
                                const std::optional<Padding>& padding, const void* constant) {
    const int64_t length = array.length(), stride = array.stride(), rows = stretch.rows();
    const int64_t head = std::clamp<int64_t>(-stretch.start, 0, rows);
    const int64_t inside = std::clamp<int64_t>(length - stretch.start, head, rows) - head;
    Item* const items =
        reinterpret_cast<Item*>(bytes_.reserve(stretch.lines * rows * sizeof(Item)));
    const auto position = [first = stretch.start + head](int64_t i) { return first + i; };
    for (int64_t l = 0; l < stretch.lines && inside;) {
      const int64_t line = stretch.first_line + l;
      Item* to = items + l * rows + head;
      if (stride != sizeof(Item))
        l += copy_rows(array, line, stretch.lines - l, position, inside, to, rows);
      else std::memcpy(to, array.line(line) + position(0) * stride, inside * stride), ++l;
    }

    for (int64_t l = 0; l < stretch.lines && inside < rows; ++l) {
      Item* to = items + l * rows;
      if (!padding) {
        std::fill(to, to + head, Item(to[head]));
        std::fill(to + head + inside, to + rows, Item(to[head + inside - 1]));
        continue;
      }
      const char* line = array.line(stretch.first_line + l);
      for (int64_t i = head ? 0 : inside; i < rows; i += i + 1 == head ? 1 + inside : 1) {
        const int64_t at = padding->position(stretch.start + i, length);
        std::memcpy(to + i, at < 0 ? constant : line + at * stride, sizeof(Item));
      }
    }
    return items;
  }

  Buffer<char> bytes_;
};

}  // namespace ordstat
