// The extremes of windows that reach the start of their line, or its end, as expanding ones do.
//
// Each such window has the rows of its neighbour and a few more. So one pass from that edge answers
// them all, and needs no memory that grows with the window.
#pragma once

#include "windows/target.hpp"

namespace ordstat {

class RunningExtreme {
 public:
  // The series has just the rows of the windows that will be asked for.
  RunningExtreme(const WindowPlan& plan, const Series& series, int64_t layer, bool from_start)
      : plan_(plan),
        series_(series),
        layer_(layer),
        from_start_(from_start),
        flip_(plan.layers[layer].share ? 0 : -1),
        takes_ties_((!flip_ || plan.gives == Gives::ages) == from_start) {}

  // Answers the windows [first, stop) of a line. Returns whether any of them is a gap.
  bool answer(int64_t first, int64_t stop, const Target line) {
    bool has_gaps = false;
    Pacer pacer;
    for (int64_t done = 0; done < stop - first; done += piece) {
      const int64_t size = std::min(piece, stop - first - done);
      const int64_t begin = from_start_ ? first + done : stop - done - size;
      const bool is_settled = skip_to(from_start_ ? begin + size - 1 : begin);
      if (is_settled) std::fill_n(positions_, size, position_);
      series_.typed([&](auto* values) {
        if (!is_settled) find(values, begin, size);
        write(values, begin, size, line.from_window(begin));
      });
      if (!is_settled && std::min(counts_[0], counts_[size - 1]) < plan_.layers[layer_].fewest) {
        mark_gaps(plan_, line, layer_, {1, begin, begin + size, 0}, counts_);
        has_gaps = true;
      }
      pacer.spend(size * plan_.starts.step);
    }
    return has_gaps;
  }

 private:
  static constexpr int64_t piece = 256;

  int64_t rows_of(int64_t window) const {
    const int64_t start = plan_.starts[window];
    return from_start_ ? start + plan_.width : plan_.length - start;
  }

  bool beats(Key key, Key best) const { return (key > best) | ((key == best) & takes_ties_); }

  // A new extreme is rare. This takes in a window's further rows at once, if they change no answer.
  ORDSTAT_LOOP bool skip_to(int64_t window) {
    if (present_ < plan_.layers[layer_].fewest) return false;
    const int64_t rows = std::min(rows_of(window), series_.size), more = rows - seen_;
    const int64_t first = from_start_ ? seen_ : series_.size - rows;
    int64_t better = 0, absent = 0;
    series_.scan(first, first + more, [&](int64_t, Key key, bool is_absent) {
      better += beats(key ^ flip_, best_) & !is_absent;
      absent += is_absent;
    });
    if (better || (plan_.propagates && (absent || present_ < seen_))) return false;
    seen_ = rows, present_ += more - absent;
    return true;
  }

  // The positions and counts of so many windows from `first` on, taken in order of their length.
  template <class T>
  ORDSTAT_LOOP void find(const T* values, int64_t first, int64_t size) {
    const int64_t way = from_start_ ? 1 : -1, nearest = from_start_ ? 0 : size - 1;
    const int64_t edge = from_start_ ? 0 : series_.size - 1, all = series_.size;
    const int64_t step = plan_.starts.step;
    const uint8_t* mask = series_.mask;
    int64_t seen = seen_, present = present_, position = position_, rows = rows_of(first + nearest);
    Key best = best_;
    for (int64_t i = nearest, left = size; left--; i += way, rows += step) {
      for (; seen < lesser(rows, all); ++seen) {
        const int64_t at = edge + way * seen;
        if (is_missing(values[at]) || (mask && mask[at])) continue;
        const Key key = key_of(values[at]) ^ flip_;
        const bool is_first = !present++, wins = beats(key, best) | is_first;
        position += (at - position) & -int64_t(wins);  // a noisy trend would defeat a branch
        best = std::max(best, key);
      }
      positions_[i] = position;
      counts_[i] = int32_t(plan_.propagates && present < seen ? 0 : present);
    }
    seen_ = seen, present_ = present, position_ = position, best_ = best;
  }

  template <class T>
  ORDSTAT_LOOP void write(const T* values, int64_t first, int64_t size, const Target cells) const {
    const auto put = [&]<class A>(A* __restrict out) {
      for (int64_t i = 0; i < size; ++i) out[i] = A(values[positions_[i]]);
    };
    if (plan_.gives == Gives::values) return put(cells.layer<T>(layer_));
    if (plan_.interpolates()) return put(cells.layer<Interpolated<T>>(layer_));
    const int64_t first_row = from_start_ ? 0 : plan_.length - series_.size;
    if (plan_.gives == Gives::ages)
      return plan_.with_real([&]<class R>(R) {
        const int64_t last = plan_.starts[first] + plan_.width - 1 - first_row;
        for (int64_t i = 0; i < size; ++i) cells.layer<R>(layer_)[i] = R(last + i - positions_[i]);
      });
    int64_t* __restrict out = cells.layer<int64_t>(layer_);
    for (int64_t i = 0; i < size; ++i) out[i] = first_row + positions_[i];
  }

  const WindowPlan& plan_;
  const Series series_;
  const int64_t layer_;
  const bool from_start_;
  const Key flip_;         // inverts the keys for a minimum, so that the highest is the best
  const bool takes_ties_;  // so as to find the first minimum, or else the last extreme
  Key best_ = lowest_key;
  int64_t seen_ = 0, present_ = 0, position_ = 0;  // rows from the edge, and the best among them
  int64_t positions_[piece];
  int32_t counts_[piece];
};

}  // namespace ordstat
