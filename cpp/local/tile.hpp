// A box of windows, and the cells under them, copied out of an array of any strides.
//
// A tile is flat, in row-major order. A window is known by its *corner*, the first cell of its
// bounding box, so that its cells lie at the same offsets from any corner. Most loops run over all
// the corners from the first window's to the last's. Between the rows of windows those belong to no
// window, and `each_row` leaves them out.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <vector>

#include "base/buffer.hpp"
#include "base/series.hpp"
#include "simd/vec.hpp"

namespace ordstat::local {

// What a window finds beyond an edge, if not a cell of the array.
constexpr int64_t constant_cell = -1, no_cell = -2;

constexpr int most_dimensions = 64;  // as in NumPy

// Window i covers [i, i + width) of the sources: those of `head`, [start, stop), and `tail`.
struct Axis {
  std::vector<int64_t> head;
  int64_t start, stop;
  std::vector<int64_t> tail;
  int64_t width;
  std::vector<int64_t> cuts;  // the first window of each tile, and then the number of windows
  int64_t position_step;      // what a step along it adds to a position

  int64_t inner_stop() const { return std::ssize(head) + stop - start; }
  int64_t windows() const { return inner_stop() + std::ssize(tail) - width + 1; }

  int64_t source(int64_t i) const {
    if (i < std::ssize(head)) return head[i];
    return i < inner_stop() ? start + i - std::ssize(head) : tail[i - inner_stop()];
  }
};

// A borrowed array, with as many dimensions as there are axes.
struct Strided {
  char* data = nullptr;
  const std::ptrdiff_t* strides = nullptr;
};

// An array of bytes of any shape, all 0.
inline char zero_byte = 0;
inline constexpr std::ptrdiff_t no_strides[most_dimensions]{};
inline constexpr Strided zeros{&zero_byte, no_strides};

// Vector loops may read and write so many items beyond the last that matters.
constexpr int64_t slack = 256;

// Room for items of a type that is known only later, whose slack is zeroed.
class Cells {
 public:
  template <class T>
  T* reserve(int64_t size) {
    T* items = reinterpret_cast<T*>(bytes_.reserve((size + slack) * sizeof(T)));
    std::fill_n(items + size, slack, T{});
    return items;
  }

 private:
  Buffer<char> bytes_;
};

class Tile {
 public:
  // The tile along one axis.
  struct Side {
    int64_t first = 0, windows = 0;
    int64_t cells = 0, step = 0;  // from one cell to the next
  };

  explicit Tile(const std::vector<Axis>& axes) : axes(axes), sides(axes.size()) {}

  // Tiles are numbered in row-major order.
  void become(int64_t number) {
    size = corners = 1;
    for (int d = last(); d >= 0; --d) {
      const int64_t tiles = std::ssize(axes[d].cuts) - 1, *cut = &axes[d].cuts[number % tiles];
      number /= tiles;
      sides[d].first = cut[0], sides[d].windows = cut[1] - cut[0];
      sides[d].cells = sides[d].windows + axes[d].width - 1, sides[d].step = size;
      corners += (sides[d].windows - 1) * size;
      size *= sides[d].cells;
    }
  }

  int last() const { return int(axes.size()) - 1; }

  // Whether it has this kind of source beyond an edge.
  bool has(int64_t kind) const {
    for (int d = 0; d <= last(); ++d) {
      const auto [begin, end] = inner(d);
      for (int64_t i = 0; i < sides[d].cells; ++i) {
        if (i == begin && (i = end) == sides[d].cells) break;
        if (axes[d].source(sides[d].first + i) == kind) return true;
      }
    }
    return false;
  }

  // Copies its cells. `nothing` stands where there is no cell.
  template <class Item>
  void load(Strided array, Item constant, Item nothing, Item* to) const {
    int dense = last();  // the axes after this one are copied in one piece
    while (dense && inner(dense) == std::pair<int64_t, int64_t>(0, sides[dense].cells) &&
           array.strides[dense] == sides[dense].step * int64_t(sizeof(Item)) &&
           array.strides[dense - 1] == sides[dense - 1].step * int64_t(sizeof(Item)) &&
           axes[dense].source(sides[dense].first) == 0)
      --dense;
    Loader<Item>(*this, array.strides, dense, constant, nothing).load(0, array.data, to);
  }

  // Each cell's position in the array, or a negative number if it has none.
  void load_positions(int64_t* to) const {
    to[0] = 0;
    for (int d = last(); d >= 0; --d)
      for (int64_t i = sides[d].cells - 1, step = sides[d].step; i >= 0; --i) {
        const int64_t source = axes[d].source(sides[d].first + i);
        const int64_t added = source * axes[d].position_step;
        for (int64_t j = 0; j < step; ++j)
          to[i * step + j] = (source | to[j]) < 0 ? -1 : to[j] + added;
      }
  }

  // Calls visit(entry, stride, corner, windows) for each row of windows, with the entries that they
  // have in an array of one for each window.
  template <class Visit>
  void each_row(Strided array, Visit visit) const {
    int dense = last();  // the axes from this one on make a row
    int64_t row = sides[dense].windows;
    while (dense && axes[dense].width == 1 &&
           array.strides[dense - 1] == row * array.strides[last()])
      row *= sides[--dense].windows;
    for (int d = 0; d <= last(); ++d) array.data += sides[d].first * array.strides[d];
    const auto rows = [&](auto& self, int d, char* entry, int64_t corner) -> void {
      for (int64_t i = 0; i < sides[d].windows; ++i) {
        if (d + 1 == dense) visit(entry, int64_t(array.strides[last()]), corner, row);
        else self(self, d + 1, entry, corner);
        entry += array.strides[d], corner += sides[d].step;
      }
    };
    if (dense) rows(rows, 0, array.data, 0);
    else visit(array.data, int64_t(array.strides[last()]), int64_t(0), row);
  }

  // Calls visit(corner, windows) for each row of windows.
  template <class Visit>
  void each_row(Visit visit) const {
    each_row(zeros,
             [&](char*, int64_t, int64_t corner, int64_t windows) { visit(corner, windows); });
  }

  // These copy between such an array and one with an item for each corner.
  template <class Item>
  void store(const Item* from, Strided array) const {
    each_row(array, [=](char* to, int64_t stride, int64_t corner, int64_t count) {
      copy<Item>(reinterpret_cast<const char*>(from + corner), sizeof(Item), to, stride, count);
    });
  }

  template <class Item>
  void fetch(Strided array, Item* to) const {
    std::fill_n(to, corners, Item{});
    each_row(array, [=](char* from, int64_t stride, int64_t corner, int64_t count) {
      copy<Item>(from, stride, reinterpret_cast<char*>(to + corner), sizeof(Item), count);
    });
  }

  const std::vector<Axis>& axes;
  std::vector<Side> sides;
  int64_t size = 0, corners = 0;

 private:
  template <class Item>
  static void copy(const char* from, int64_t from_stride, char* to, int64_t to_stride,
                   int64_t count) {
    constexpr int64_t size = sizeof(Item);
    if (from_stride == size && to_stride == size && count > 1) std::memcpy(to, from, count * size);
    else if (size == 1 && !from_stride && to_stride == 1) std::memset(to, *from, count);
    else
      for (int64_t i = 0; i < count; ++i)
        std::memcpy(to + i * to_stride, from + i * from_stride, size);
  }

  // The cells along an axis that follow one another in the array.
  std::pair<int64_t, int64_t> inner(int d) const {
    const auto within = [&](int64_t i) {
      return std::clamp<int64_t>(i - sides[d].first, 0, sides[d].cells);
    };
    return {within(std::ssize(axes[d].head)), within(axes[d].inner_stop())};
  }

  // A *row* is the dense axis with all those after it. A null `from` stands for the constant.
  template <class Item>
  class Loader {
    static constexpr int64_t size = sizeof(Item);

   public:
    Loader(const Tile& tile, const std::ptrdiff_t* strides, int dense, Item constant, Item nothing)
        : tile_(tile), strides_(strides), dense_(dense), constant_(constant), nothing_(nothing) {
      std::tie(begin_, end_) = tile.inner(dense);
    }

    ORDSTAT_APART void load(int d, const char* from, Item* to) const {
      if (d == dense_) return load_row(from, to);
      const auto [first, windows, cells, step] = tile_.sides[d];
      for (int64_t i = 0; i < cells; ++i, to += step) {
        const int64_t source = tile_.axes[d].source(first + i);
        if (source == no_cell) std::fill_n(to, step, nothing_);
        else if (d + 1 == dense_) load_row(at(from, source, d), to);
        else load(d + 1, at(from, source, d), to);
      }
    }

   private:
    const char* at(const char* from, int64_t source, int d) const {
      return from && source >= 0 ? from + source * strides_[d] : nullptr;
    }

    ORDSTAT_INLINE void load_row(const char* from, Item* to) const {
      const Axis& axis = tile_.axes[dense_];
      const int64_t first = tile_.sides[dense_].first, step = tile_.sides[dense_].step;
      const auto load_edge = [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t source = axis.source(first + i);
          const char* cell = at(from, source, dense_);
          if (!cell) std::fill_n(to + i * step, step, source == no_cell ? nothing_ : constant_);
          else if (step == 1) std::memcpy(to + i, cell, size);
          else std::memcpy(to + i * step, cell, step * size);
        }
      };
      load_edge(0, begin_);
      Item* const run = to + begin_ * step;
      if (const int64_t count = (end_ - begin_) * step; count && from)
        copy<Item>(at(from, axis.source(first + begin_), dense_),
                   step == 1 ? strides_[dense_] : size, reinterpret_cast<char*>(run), size, count);
      else std::fill_n(run, count, constant_);
      load_edge(end_, tile_.sides[dense_].cells);
    }

    const Tile& tile_;
    const std::ptrdiff_t* strides_;
    int dense_;
    Item constant_, nothing_;
    int64_t begin_, end_;  // of the row's cells that follow one another in the array
  };
};

}  // namespace ordstat::local
