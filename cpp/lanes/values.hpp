// A series in a type that vector lanes compare quickly, and the way back from their answers.
//
// Lanes hold a float, a double, an int32 or an int64. Integers are moved by a base that makes them
// fit, in 32 bits whenever they lie close enough together. A missing value becomes `top`.
//
// Minimum and maximum cannot tell 0.0 from -0.0, but the two are ordered by position. So where both
// may occur, each zero becomes a tiny positive number made of its position and its sign.
#pragma once

#include <cmath>

#include "base/buffer.hpp"
#include "loops/scan.hpp"

namespace ordstat {

class LaneValues {
 public:
  static constexpr int64_t slack = 64;  // what can be read beyond the end of a copy

  // What a kernel needs of the values. If they are like that already, they are not copied.
  struct Needs {
    bool copy = false, ignores_nan = false, signed_zeros = false, narrowest = false;
  };

  // Whether values of the type T ever become lanes of the type L.
  template <class T, class L>
  static constexpr bool can_hold =
      std::is_floating_point_v<T> ? std::is_same_v<T, L>
                                  : std::is_integral_v<L> && (sizeof(T) == 8 || sizeof(L) == 4);

  static int lane_size(const Series& series, bool is_narrow) {
    return series.type == Type::f32 || is_narrow ? 4 : series.item_size() == 8 ? 8 : 4;
  }

  // Returns false, rarely, if the series has values as tiny as those that stand for zeros.
  bool read(const Series& series, Flags flags, Needs needs);

  // Calls work(values) with a pointer of the lanes' type. Only a copy may be written to.
  template <class Work>
  void typed(Work work) const {
    void* values = const_cast<void*>(values_);
    if (series_.type == Type::f64) work(static_cast<double*>(values));
    else if (series_.type == Type::f32) work(static_cast<float*>(values));
    else if (lane_size_ == 8) work(static_cast<int64_t*>(values));
    else work(static_cast<int32_t*>(values));
  }

  template <class L>
  L* copy() const {
    return reinterpret_cast<L*>(copy_.data());
  }
  bool is_copy() const { return values_ != series_.data; }

  // Whether an answer in a lane is the caller's value as it is.
  bool is_same() const { return is_same_; }

  // Writes every step-th answer to `out` in the series' own type.
  void write(const void* answers, int64_t step, int64_t count, void* out) const;

  // Writes every step-th answer of an integer series to `out` as the nearest double.
  void write_reals(const void* answers, int64_t step, int64_t count, double* __restrict out) const;

 private:
  template <class Work>
  bool each_type(Work work) const {
    return series_.typed([&]<class T>(const T* values) {
      if constexpr (std::is_floating_point_v<T>) return work(values, static_cast<T*>(nullptr));
      else if constexpr (sizeof(T) < 8) return work(values, static_cast<int32_t*>(nullptr));
      else if (lane_size_ == 4) return work(values, static_cast<int32_t*>(nullptr));
      else return work(values, static_cast<int64_t*>(nullptr));
    });
  }

  // Codes begin at the least normal number, since a processor may be set to flush those below.
  template <class L>
  static LaneIndex<L> zero_code(int64_t position) {
    return std::bit_cast<LaneIndex<L>>(std::numeric_limits<L>::min()) + LaneIndex<L>(2 * position);
  }

  template <class T, class L>
  ORDSTAT_LOOP bool encode(const T* __restrict values) {
    using Bits = std::make_unsigned_t<LaneIndex<L>>;
    L* __restrict lanes = copy<L>();
    const int64_t size = series_.size;
    const Bits base = Bits(base_);
    const auto lane = [=](T value) {
      if constexpr (std::is_floating_point_v<T>) return value;
      else return L(Bits(value) - base);
    };
    for (int64_t i = 0; i < size; ++i) lanes[i] = is_missing(values[i]) ? top<L> : lane(values[i]);
    if (const uint8_t* __restrict mask = series_.mask)
      for (int64_t i = 0; i < size; ++i) lanes[i] = mask[i] ? top<L> : lanes[i];
    std::fill_n(lanes + size, slack, top<L>);

    Bits clashes = 0;
    if constexpr (std::is_floating_point_v<T>) {
      const Bits stop = zero_code<L>(size);
      Bits code = zero_code<L>(0);
      for (int64_t i = 0; codes_zeros_ && i < size; ++i, code += 2) {
        const Bits bits = std::bit_cast<Bits>(lanes[i]);
        clashes |= bits - 1 < stop;
        lanes[i] = std::bit_cast<L>(bits << 1 ? bits : code + (bits != 0));
      }
    }
    return !clashes;
  }

  template <class L, class Step, class T>
  ORDSTAT_LOOP void decode(const L* __restrict from, Step step, int64_t count,
                           T* __restrict out) const {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::make_unsigned_t<LaneIndex<L>>;
      const Bits stop = codes_zeros_ ? zero_code<L>(series_.size) : 0;
      for (int64_t i = 0; i < count; ++i) {
        const Bits bits = std::bit_cast<Bits>(from[i * step]);
        out[i] = std::bit_cast<T>(bits < stop ? Bits(bits << (8 * sizeof(T) - 1)) : bits);
      }
    } else {
      for (int64_t i = 0, base = base_; i < count; ++i) out[i] = T(uint64_t(from[i * step]) + base);
    }
  }

  Series series_{};
  const void* values_ = nullptr;
  int lane_size_ = 0;
  uint64_t base_ = 0;
  bool codes_zeros_ = false, is_same_ = false;
  Buffer<char> copy_;
};

}  // namespace ordstat
