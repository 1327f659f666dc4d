#include "lanes/values.hpp"

namespace ordstat {

bool LaneValues::read(const Series& series, Flags flags, Needs needs) {
  series_ = series;
  codes_zeros_ = needs.signed_zeros && flags.has_negative_zero;
  const bool is_hidden =
      flags.has_missing && (!needs.ignores_nan || series.mask || !series.is_real());
  const bool narrows = needs.narrowest && flags.is_narrow && series.item_size() == 8;
  lane_size_ = lane_size(series, narrows);
  base_ = narrows ? flags.middle : 0;
  if (series.type == Type::u64) base_ ^= uint64_t(lowest_key);
  if (series.type == Type::u32) base_ = 0x80000000;
  is_same_ = !codes_zeros_ && !base_ && lane_size_ == series.item_size();
  values_ = series.data;
  if (is_same_ && !is_hidden && !needs.copy) return true;
  values_ = copy_.reserve((series.size + slack) * lane_size_);
  return each_type([&]<class T, class L>(const T* values, L*) { return encode<T, L>(values); });
}

void LaneValues::write(const void* answers, int64_t step, int64_t count, void* out) const {
  each_type([&]<class T, class L>(const T*, L*) {
    const L* from = static_cast<const L*>(answers);
    with_step(step, [&](auto by) { decode(from, by, count, static_cast<T*>(out)); });
    return true;
  });
}

ORDSTAT_LOOP void LaneValues::write_reals(const void* answers, int64_t step, int64_t count,
                                          double* __restrict out) const {
  each_type([&]<class T, class L>(const T*, L*) {
    if constexpr (std::is_integral_v<T>) {
      const L* __restrict from = static_cast<const L*>(answers);
      const double base = double(int64_t(base_));
      if (sizeof(L) == 4 && step == 1 && !std::is_same_v<T, uint64_t> && std::abs(base) < 0x1p53)
        for (int64_t i = 0; i < count; ++i) out[i] = base + double(from[i]);
      else
        for (int64_t i = 0; i < count; ++i) out[i] = double(T(uint64_t(from[i * step]) + base_));
    }
    return true;
  });
}

}  // namespace ordstat
