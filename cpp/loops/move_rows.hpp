// Copies rows to scattered slots, or back from them. Unlike NumPy's indexing, it fetches ahead.
#pragma once

#include <cstring>

#include "base/interrupt.hpp"
#include "simd/vec.hpp"

namespace ordstat {

struct RowMove {
  const int64_t* slots;  // of each row; one out of range stands for the last
  int64_t rows, room;    // how many rows and slots there are
  int64_t row_size;      // in bytes

  template <bool ToSlots>
  void run(const char* from, char* to) const {
    interruptibly(rows, [&](int64_t begin, int64_t end) {
      if (row_size == 8) copy<ToSlots, 8>(from, to, begin, end);
      else if (row_size == 4) copy<ToSlots, 4>(from, to, begin, end);
      else if (row_size == 1) copy<ToSlots, 1>(from, to, begin, end);
      else copy<ToSlots, 0>(from, to, begin, end);
    });
  }

 private:
  template <bool ToSlots, int Size>
  ORDSTAT_LOOP void copy(const char* from, char* to, int64_t begin, int64_t end) const {
    constexpr int64_t ahead = 96;
    const int64_t size = Size ? Size : row_size, last_row = rows - 1;
    const auto offset = [=, slots = slots, last = uint64_t(room - 1)](int64_t row) {
      return lesser<uint64_t>(slots[row], last) * size;
    };
    for (int64_t row = begin; row < end; ++row) {
      prefetch((ToSlots ? to : from) + offset(lesser(row + ahead, last_row)));
      if (ToSlots) std::memcpy(to + offset(row), from + row * size, size);
      else std::memcpy(to + row * size, from + offset(row), size);
    }
  }
};

}  // namespace ordstat
