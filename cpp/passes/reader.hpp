// Gives a pass its values in a lane's type: where they lie if they have that, and else as a copy.
//
// Masked floats become NaN, and other integers than int32 and int64 become keys.
#pragma once

#include "passes/folds.hpp"
#include "passes/pass.hpp"

namespace ordstat {

template <class T>
class PassReader {
 public:
  static constexpr int64_t most = 2048;  // values at a time, which stay in the nearest cache

  struct Piece {
    const T* values;
    const uint8_t* absent;  // null unless some integers are missing
  };

  explicit PassReader(const Pass& pass)
      : pass_(pass), is_native_(!pass.mask.data && is_pass_lane(pass.type)) {}

  // Some neighbours in memory, and the bytes of their mask.
  ORDSTAT_INLINE Piece neighbours(const char* values, const char* mask, int64_t size) {
    if (is_native_ && uintptr_t(values) % sizeof(T) == 0)
      return {reinterpret_cast<const T*>(values), nullptr};
    return converted(values, mask, size);
  }

  // The rows from `first` on in the pass's list. `values` is where that line begins.
  ORDSTAT_INLINE Piece rows(int64_t line, const char* values, int64_t first, int64_t size) {
    if (pass_.mask.data || pass_.rows.array || pass_.values.stride() != pass_.values.item_size)
      return gathered(line, first, size);
    return neighbours(values + pass_.rows[first] * pass_.values.item_size, nullptr, size);
  }

 private:
  ORDSTAT_APART Piece gathered(int64_t line, int64_t first, int64_t size) {
    const auto read = [&](StretchReader& reader, const Lines& array) {
      return static_cast<const char*>(
          reader.read(array, {line, 1, 0, size}, pass_.rows.from(first)));
    };
    return neighbours(read(values_, pass_.values),
                      pass_.mask.data ? read(mask_, pass_.mask) : nullptr, size);
  }

  ORDSTAT_LOOP Piece converted(const char* given, const char* mask, int64_t size) {
    const int64_t item_size = pass_.values.item_size;
    if (uintptr_t(given) % item_size)
      given = static_cast<char*>(std::memcpy(aligned_.reserve(most), given, size * item_size));
    T* __restrict lanes = lanes_.reserve(most);
    uint8_t* __restrict absent = absent_.reserve(most);
    uint8_t any = 0;
    const Series series{pass_.type, given, reinterpret_cast<const uint8_t*>(mask), size};
    series.scan_values(0, size, [&]<class Given>(int64_t i, Given value, bool is_absent) {
      if constexpr (!std::is_same_v<PassLane<Given>, T>) return;
      else if constexpr (std::is_floating_point_v<T>) lanes[i] = is_absent ? gap_mark<T>() : value;
      else lanes[i] = in_pass_lane(value), any |= absent[i] = is_absent;
    });
    return {lanes, any ? absent : nullptr};
  }

  const Pass& pass_;
  bool is_native_;
  StretchReader values_, mask_;
  Buffer<int64_t> aligned_;
  Buffer<T> lanes_;
  Buffer<uint8_t> absent_;
};

}  // namespace ordstat
