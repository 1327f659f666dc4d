// Where a fixed window's answers go, and what stands where there is none.
#pragma once

#include "loops/interpolate.hpp"
#include "windows/plan.hpp"

namespace ordstat {

// Each layer, and each line, lies so many answers after the one before. `gaps`, if there, marks the
// answers that are lacking, in a type that has no value for that.
struct Target {
  char* answers;
  uint8_t* gaps;
  int64_t answer_size, layer_stride, line_stride = 0;
  int64_t first_window = 0;  // the one with which each line's answers begin

  template <class A>
  A* layer(int64_t number) const {
    return static_cast<A*>(static_cast<void*>(answers + number * layer_stride * answer_size));
  }

  Target from(int64_t cell) const {
    Target rest = *this;
    rest.answers += cell * answer_size;
    if (gaps) rest.gaps += cell;
    return rest;
  }

  Target from_window(int64_t window) const { return from(window - first_window); }
};

// The windows [first, stop) of some lines. Those of a line lie `apart` spans after the last one's.
struct Windows {
  int64_t lines, first, stop, apart;

  int64_t each() const { return stop - first; }
  int64_t spans() const { return (lines - 1) * apart + each(); }
};

// Room for so many answers in each layer, which `copy_back` takes to where they belong.
inline Target spare_target(const WindowPlan& plan, Buffer<char>& buffer, int64_t size) {
  return {buffer.reserve(plan.layers.size() * size * plan.answer_size()), nullptr,
          plan.answer_size(), size};
}

inline void copy_back(const WindowPlan& plan, const Windows windows, const Target from,
                      const Target to) {
  for (size_t layer = 0; layer < plan.layers.size(); ++layer)
    for (int64_t l = 0; l < windows.lines; ++l)
      std::memcpy(to.from(l * to.line_stride).layer<void>(layer),
                  from.from(l * windows.apart).layer<void>(layer), windows.each() * to.answer_size);
}

// Takes answers that lie by line to where they belong among those of interleaved lines.
ORDSTAT_LOOP inline void interleave(const WindowPlan& plan, int64_t line, const Windows windows,
                                    const Target from, const Target to) {
  const int64_t each = windows.each(), step = plan.interleaved, piece = 256;
  with_item_type(to.answer_size, [&]<class Item>(Item) {
    constexpr int64_t size = sizeof(Item);
    for (size_t layer = 0; layer < plan.layers.size(); ++layer)
      for (int64_t first = 0; first < each; first += piece)  // whose cache lines serve all lines
        for (int64_t l = 0; l < windows.lines; ++l) {
          const char* found = from.from(l * from.line_stride).layer<char>(layer);
          char* out = to.from(plan.first_cell(line + l) + windows.first * step).layer<char>(layer);
          for (int64_t i = first, stop = lesser(each, first + piece); i < stop; ++i)
            std::memcpy(out + i * step * size, found + i * size, size);
        }
  });
}

// Marks the windows whose counts are too low for this layer, or without `counts` all of them.
ORDSTAT_LOOP inline void mark_gaps(const WindowPlan& plan, const Target first_line, int64_t layer,
                                   const Windows windows, const int32_t* counts) {
  const int32_t needed = int32_t(lesser<int64_t>(plan.layers[layer].fewest, top<int32_t>));
  const auto put = [=, size = first_line.line_stride]<class A>(A* answers, A mark) {
    for (int64_t l = 0, each = windows.each(); l < windows.lines; ++l) {
      A* __restrict out = answers + l * size + (windows.first - first_line.first_window);
      if (!counts) std::fill_n(out, each, mark);
      else
        for (int64_t i = 0; i < each; ++i)
          out[i] = counts[l * windows.apart + i] < needed ? mark : out[i];
    }
  };
  if (first_line.gaps) put(first_line.gaps + layer * first_line.layer_stride, uint8_t(1));
  if (plan.gives == Gives::positions) return put(first_line.layer<int64_t>(layer), int64_t(-1));
  if (plan.gives == Gives::counts) return put(first_line.layer<int64_t>(layer), int64_t(0));
  if (plan.ranks_rows() || plan.gives == Gives::ages)
    return plan.with_real([&]<class R>(R) { put(first_line.layer<R>(layer), gap_mark<R>()); });
  plan.no_values().typed([&]<class T>(const T*) {
    using Real = Interpolated<T>;
    if (plan.gives == Gives::values) put(first_line.layer<T>(layer), gap_mark<T>());
    else put(first_line.layer<Real>(layer), gap_mark<Real>());
  });
}

}  // namespace ordstat
