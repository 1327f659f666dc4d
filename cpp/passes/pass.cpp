#include "passes/pass.hpp"

#include "passes/summing.hpp"
#include "passes/walker.hpp"
#include "sort/sample.hpp"

namespace ordstat {
namespace {

// Walks the fold that make(lane) gives, for a value of the type in which the pass reads.
template <class Make>
void walk(const Pass& pass, Make make) {
  const auto in_lanes = [&]<class T>(T lane) {
    Walker<T, decltype(make(lane))>(pass, make(lane)).run();
  };
  Series{pass.type, nullptr, nullptr, 0}.typed([&]<class T>(const T*) { in_lanes(PassLane<T>()); });
}

// A unit with room for values far above those of a sample. A wrong guess costs only time.
template <class T>
FixedPoint guessed_unit(const Pass& pass) {
  constexpr int64_t size = 64;
  constexpr double room = 256;
  if (!std::is_floating_point_v<T> || !pass.spans.size) return FixedPoint(1);
  const int64_t start = pass.spans.starts[0], stop = pass.spans.stops[pass.spans.size - 1];
  T sample[size] = {};
  for (int64_t i = 0; i < size && start < stop; ++i) {
    const int64_t line = pass.first_line + sampled_position(i * 37 % size, size, pass.lines);
    const int64_t row = lesser<uint64_t>(pass.rows[start + sampled_position(i, size, stop - start)],
                                         pass.values.length() - 1);
    if (!pass.mask.data || !pass.mask.line(line)[row * pass.mask.stride()])
      std::memcpy(sample + i, pass.values.line(line) + row * pass.values.stride(), sizeof(T));
  }
  const double largest = largest_finite(sample, size);
  return FixedPoint(room * (largest ? largest : 1));
}

}  // namespace

void Pass::count_at_most(const Series& limits, int64_t* out) const {
  walk(*this, [&]<class T>(T) { return Counting<T>(limits, out); });
}

void Pass::extremes(bool is_max, void* out) const {
  const size_t size = values.item_size;
  char* bytes = static_cast<char*>(out);
  if (is_max) walk(*this, [&]<class T>(T) { return Extreme<T, true>{type, size, bytes}; });
  else walk(*this, [&]<class T>(T) { return Extreme<T, false>{type, size, bytes}; });
}

void Pass::rows_of_extremes(bool is_max, bool takes_last, int64_t* out) const {
  walk(*this, [&]<class T>(T) { return ExtremeRow<T>{-int(is_max), -int(takes_last), out}; });
}

void Pass::means(uint64_t* out) const {
  walk(*this, [&]<class T>(T) { return Summing<T>{type, guessed_unit<T>(*this), out}; });
}

}  // namespace ordstat
