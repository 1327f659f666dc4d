// Answers whole lines of a few values each, such as the pixels of a stack of images, a line a lane.
//
// A tile has row r of many lines side by side, which is how a stack lies in memory already. So the
// lines need no bounds and no transposition, and a network sorts them all. A missing value is
// `top`.
#pragma once

#include "select/separate.hpp"
#include "windows/target.hpp"

namespace ordstat {

constexpr int max_short_line = 64;

template <class L>
class LineTile {
 public:
  static constexpr int most = 128;
  alignas(64) L rows[max_short_line][most + 64 / sizeof(L)];  // the excess spreads them in cache

  static int rows_for(int length) {
    return length <= max_short_span ? network_size(length) : (length + 15) / 16 * 16;
  }

  // The rows from `length` up to `rows_for(length)` have to hold `top`.
  void sort(int length, int lines) {
    switch (rows_for(length)) {
      case 4: return sort_with<4>(lines);
      case 8: return sort_with<8>(lines);
      case 12: return sort_with<12>(lines);
      case 16: return sort_with<16>(lines);
      case 20: return sort_with<20>(lines);
      case 24: return sort_with<24>(lines);
      case 32: return sort_with<32>(lines);
      case 48: return sort_with<48>(lines);
      default: return sort_with<max_short_line>(lines);
    }
  }

 private:
  template <int Size>
  ORDSTAT_LOOP void sort_with(int lines) {
    static constexpr auto pairs = comparator_table<Size>();
    for (int first = 0; first < lines; first += Vec<L>::lanes) {
      Vec<L> held[Size];
      unrolled<Size>([&](int i) { held[i] = Vec<L>::load(rows[i] + first); });
      unrolled<comparators(Size)>([&](int i) { order(held[pairs[i][0]], held[pairs[i][1]]); });
      unrolled<Size>([&](int i) { held[i].store(rows[i] + first); });
    }
  }
};

template <class T>
class ShortLines {
  static constexpr bool is_real = std::is_floating_point_v<T>;
  static constexpr bool may_miss = is_real || std::is_same_v<T, Ticks>;
  using L = std::conditional_t<is_real, T, LaneIndex<T>>;
  static constexpr int most = LineTile<L>::most;

 public:
  bool found_gaps = false, found_missing = false;

  // Each line has one span: the `length` rows from `first_row`.
  ShortLines(const WindowPlan& plan, const Lines& values, int64_t first_row, int length)
      : plan_(plan), values_(values), offset_(first_row * values.stride()), length_(length) {
    for (int r = 0; r < tile_.rows_for(length); ++r) std::fill_n(tile_.rows[r], most, top<L>);
    for (int64_t d = values.dimensions - 1, bytes = sizeof(T); d >= 0; bytes *= values.shape[d--])
      are_end_to_end_ &= values.shape[d] == 1 || values.strides[d] == bytes;
    are_end_to_end_ &= length == values.length();
  }

  void run(int64_t first_line, int64_t lines, Target target) {
    Pacer pacer;
    for (int64_t line = first_line, stop = line + lines; line < stop; line += most) {
      answer(line, int(lesser<int64_t>(most, stop - line)), target.from(line));
      pacer.spend(most * length_);
    }
  }

 private:
  void answer(int64_t line, int lines, Target target) {
    const bool is_blank = may_miss && are_end_to_end_ && are_all_missing(line, lines);
    has_negative_zero_ = false;
    if (!is_blank) read(line, lines);
    const auto [fewest, greatest] = is_blank ? std::pair(0, 0) : count(lines);
    found_missing |= fewest < length_;
    if (is_real && has_negative_zero_) note_signs(lines);
    if (greatest) tile_.sort(length_, lines);
    if (is_real && has_negative_zero_) restore_signs(lines);
    for (size_t number = 0; number < plan_.layers.size(); ++number) {
      const Layer& layer = plan_.layers[number];
      if (greatest >= layer.fewest)
        write(layer, lines, plan_.propagates || fewest == greatest ? greatest : 0,
              target.layer<void>(number));
      if (fewest >= layer.fewest) continue;
      mark_gaps(plan_, target, number, {1, 0, lines, lines},
                greatest < layer.fewest ? nullptr : counts_);
      found_gaps = true;
    }
  }

  static T load(const char* at) {
    T value;
    std::memcpy(&value, at, sizeof(T));
    return value;
  }

  // Of lines that lie end to end.
  ORDSTAT_LOOP bool are_all_missing(int64_t line, int lines) const {
    const char* first = values_.line(line) + offset_;
    if (!is_missing(load(first))) return false;
    LaneIndex<T> present = 0;
    for (int i = 0; i < lines * length_; ++i) present += !is_missing(load(first + i * sizeof(T)));
    return !present;
  }

  ORDSTAT_LOOP void read(int64_t line, int lines) {
    const int64_t stride = values_.stride();
    std::fill_n(absent_, most, 0);
    if (values_.side_by_side(line, lines) == lines) {
      const char* first = values_.line(line) + offset_;
      for (int r = 0; r < length_; ++r) read_row(first + r * stride, r, lines);
      return;
    }
    int last = values_.dimensions - 2;  // along which lines are evenly spaced
    while (last > 0 && values_.shape[last] == 1) --last;
    const int64_t across = values_.shape[last], step = values_.strides[last];
    const char* starts[most];
    for (int l = 0; l < lines;) {
      const int run = int(lesser<int64_t>(lines - l, across - (line + l) % across));
      const char* first = values_.line(line + l) + offset_;
      for (int i = 0; i < run; ++i) starts[l + i] = first + i * step;
      l += run;
    }
    T row[most];
    for (int r = 0; r < length_; ++r) {
      for (int l = 0; l < lines; ++l) row[l] = load(starts[l] + r * stride);
      read_row(reinterpret_cast<const char*>(row), r, lines);
    }
  }

  void read_row(const char* __restrict from, int r, int lines) {
    L* __restrict to = tile_.rows[r];
    LaneIndex<T>* __restrict absent = absent_;
    LaneIndex<T> negative_zeros = 0;
    for (int l = 0; l < lines; ++l) {
      const T value = load(from + l * sizeof(T));
      if constexpr (may_miss) absent[l] += is_missing(value);
      if constexpr (is_real) {
        negative_zeros |= std::bit_cast<LaneIndex<T>>(value) == bottom<LaneIndex<T>>;
        to[l] = is_missing(value) ? top<L> : value;
      } else {
        to[l] = is_missing(value) ? top<L> : lane_key(value);
      }
    }
    has_negative_zero_ |= negative_zeros != 0;
  }

  // Returns the lowest and the highest count. A line that a missing value spoils counts as empty.
  ORDSTAT_LOOP std::pair<int32_t, int32_t> count(int lines) {
    if constexpr (!may_miss) {
      std::fill_n(counts_, lines, length_);
      return {length_, length_};
    }
    const int32_t length = length_, needed = plan_.propagates ? length : 0;
    int32_t fewest = length, greatest = 0;
    for (int l = 0; l < lines; ++l) {
      const int32_t present = length - int32_t(absent_[l]), count = present < needed ? 0 : present;
      counts_[l] = count, fewest = lesser(fewest, count), greatest = greater(greatest, count);
    }
    return {fewest, greatest};
  }

  // `shared` is the count of all the lines that have an answer, or 0 if those differ.
  ORDSTAT_LOOP void write(const Layer& layer, int lines, int32_t shared, void* out) {
    T lows[most], highs[most];
    double fractions[most];
    const Place place = layer.at(shared);
    if (shared) {
      for (int l = 0; l < lines; ++l) lows[l] = at(place.low, l), highs[l] = at(place.high, l);
    } else {
      layer.visit(counts_, lines, [&](int64_t l, const Place& own) {
        lows[l] = at(own.low, l), highs[l] = at(own.high, l), fractions[l] = own.fraction;
      });
    }
    const Series low{plan_.type, lows, nullptr, lines};
    if (plan_.gives == Gives::values) std::memcpy(out, lows, lines * sizeof(T));
    else if (plan_.gives == Gives::averaged) average(low, highs, out);
    else if (shared) interpolate(low, highs, place.fraction, out);
    else interpolate(low, highs, fractions, out);
  }

  // A rank that the line lacks gives any value.
  T at(int32_t rank, int64_t l) const {
    const L found = tile_.rows[std::clamp(rank, 0, length_ - 1)][l];
    if constexpr (is_real) return found;
    else return value_with_key<T>(found);
  }

  // The network mixes up 0.0 and -0.0, which are to be ordered by position. So each line keeps the
  // signs of its zeros, with the first in the lowest bit.
  ORDSTAT_LOOP void note_signs(int lines) {
    std::fill_n(signs_, lines, 0);
    for (int r = length_ - 1; r >= 0; --r)
      for (int l = 0; l < lines; ++l) {
        const L value = tile_.rows[r][l];
        const uint64_t sign = std::bit_cast<LaneIndex<T>>(value) < 0;
        signs_[l] = value == 0 ? signs_[l] << 1 | sign : signs_[l];
      }
  }

  ORDSTAT_LOOP void restore_signs(int lines) {
    for (int r = 0; r < length_; ++r)
      for (int l = 0; l < lines; ++l) {
        const L value = tile_.rows[r][l], zero = signs_[l] & 1 ? -L(0) : L(0);
        tile_.rows[r][l] = value == 0 ? zero : value;
        signs_[l] >>= value == 0;
      }
  }

  const WindowPlan& plan_;
  const Lines& values_;
  const int64_t offset_;
  const int32_t length_;
  LineTile<L> tile_;
  uint64_t signs_[most];
  LaneIndex<T> absent_[most];
  int32_t counts_[most];
  bool are_end_to_end_ = true, has_negative_zero_ = false;
};

}  // namespace ordstat
