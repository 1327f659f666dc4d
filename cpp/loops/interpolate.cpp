#include "loops/interpolate.hpp"

#include "base/inlining.hpp"

namespace ordstat {
namespace {

// `fractions` is one double for all, or points at one for each.
template <class T, class Fractions>
ORDSTAT_LOOP void interpolate_each(const T* low, const T* high, Fractions fractions,
                                   Interpolated<T>* out, int64_t size) {
  const auto fraction = [=]([[maybe_unused]] int64_t i) {
    if constexpr (std::is_pointer_v<Fractions>) return fractions[i];
    else return fractions;
  };
  if constexpr (std::is_floating_point_v<T>) {
    // Try the plain formula, which vectorises, before the careful one.
    int64_t unusual = 0;
    for (int64_t i = 0; i < size; ++i) {
      const double gap = double(high[i]) - double(low[i]);
      out[i] = T(across(low[i], high[i], gap, fraction(i)));
      unusual += !(gap <= std::numeric_limits<double>::max());
    }
    if (!unusual) return;
  }
  for (int64_t i = 0; i < size; ++i)
    out[i] = Interpolated<T>(between(low[i], high[i], fraction(i)));
}

template <class T>
ORDSTAT_LOOP void average_each(const T* low, const T* high, Interpolated<T>* out, int64_t size) {
  for (int64_t i = 0; i < size; ++i) out[i] = mean_of(low[i], high[i]);
}

template <class Fractions>
void interpolate_typed(const Series& low, const void* high, Fractions fractions, void* out) {
  low.typed([&]<class T>(const T* lows) {
    interpolate_each(lows, static_cast<const T*>(high), fractions,
                     static_cast<Interpolated<T>*>(out), low.size);
  });
}

}  // namespace

void interpolate(const Series& low, const void* high, double fraction, void* out) {
  interpolate_typed(low, high, fraction, out);
}

void interpolate(const Series& low, const void* high, const double* fractions, void* out) {
  interpolate_typed(low, high, fractions, out);
}

void average(const Series& low, const void* high, void* out) {
  low.typed([&]<class T>(const T* lows) {
    average_each(lows, static_cast<const T*>(high), static_cast<Interpolated<T>*>(out), low.size);
  });
}

}  // namespace ordstat
