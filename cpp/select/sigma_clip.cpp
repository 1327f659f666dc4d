#include "select/sigma_clip.hpp"

#include "passes/summing.hpp"
#include "questions/deviation.hpp"
#include "windows/selector.hpp"

namespace ordstat {
namespace {

using V = Vec<double>;
constexpr int64_t piece = 2048;  // values that stay in the nearest cache

// Copies the values from `lower` to `upper`, and returns the end of the copy. It may be in place.
ORDSTAT_LOOP double* keep_within(const double* values, int64_t size, double lower, double upper,
                                 double* kept) {
  const V lowers = broadcast(lower), uppers = broadcast(upper);
  int64_t i = 0;
  for (; i + V::lanes <= size; i += V::lanes) {
    const V some = V::load(values + i);
    const uint32_t within = (less(some, lowers) | less(uppers, some)) ^ ((1u << V::lanes) - 1);
    marked_first(some, within).store(kept);
    kept += std::popcount(within);
  }
  for (; i < size; ++i) {
    const double value = values[i];
    *kept = value, kept += !(value < lower) & !(upper < value);
  }
  return kept;
}

// A missing value becomes infinite, and so lies outside any bounds.
ORDSTAT_LOOP void read_doubles(const Series values, uint64_t origin, double* __restrict out) {
  values.scan_values(0, values.size, [=]<class T>(int64_t i, T value, bool absent) {
    using Number = std::conditional_t<std::is_same_v<T, Ticks>, int64_t, T>;
    const Number number = Number(value);
    double read = double(number);
    if constexpr (std::is_integral_v<Number> && sizeof(Number) == 8)
      if (origin)
        read = number < Number(origin) ? -double(origin - number) : double(number - origin);
    out[i] = absent ? top<double> : read;
  });
}

// The exact mean of term(value) for values whose terms are not above `largest` in size.
template <class Term>
ORDSTAT_INLINE double mean_of(const double* values, int64_t size, double largest, Term term) {
  const Summing<double> fold{Type::f64, FixedPoint(largest)};
  Summing<double>::Total total{};
  const auto add = [&](int64_t begin, int64_t end) {
    Summing<double>::State state{};
    for (int64_t i = begin; i < end; ++i) state = fold.step(state, term(values[i]), 0);
    total = fold.join(total, fold.total(state));
  };
  interruptibly(size, add, most_folded_rows);
  if (uint64_t mean; fold.answer(0, total, mean)) return std::bit_cast<double>(mean);
  std::vector<double> terms(size);
  std::transform(values, values + size, terms.begin(), term);
  return std::bit_cast<double>(fold.from_values(terms.data(), size));
}

ORDSTAT_LOOP void find_moments(const double* values, int64_t size, SigmaClip::Found& found) {
  double largest = 0;
  interruptibly(size, [&](int64_t begin, int64_t end) {
    largest = greater(largest, largest_finite(values + begin, end - begin));
  });
  found.mean = mean_of(values, size, largest, [](double value) { return value; });
  // Squares of very large or small numbers would leave the range of floats.
  const double scale = largest > 0x1p400 ? 0x1p-600 : largest < 0x1p-400 ? 0x1p600 : 1;
  const double mean = found.mean * scale, furthest = 4 * largest * scale;
  const auto square = [=](double value) { return (value * scale - mean) * (value * scale - mean); };
  found.std = std::sqrt(mean_of(values, size, furthest * furthest, square)) / scale;
}

class Clipper {
 public:
  Clipper(const SigmaClip& rules, const Series& series, const Spans& spans, const Tuning& tuning,
          int64_t threads, SigmaClip::Found* out)
      : rules_(rules),
        series_(series),
        spans_(spans),
        selector_(Selector::make(tuning)),
        threads_(threads),
        out_(out) {}

  // For the spans with these numbers, which have so many rows in all.
  void run(const std::vector<int64_t>& numbers, int64_t rows) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    values_.reserve(rows + V::lanes);
    if (rules_.per_mad) distances_.reserve(rows);
    for (const int64_t i : numbers) out_[i] = {0, none, none, none, none, none};
    load(numbers);
    clipped_.clear();
    for (int64_t round = 0; round < rules_.rounds && !held_.empty(); ++round) {
      describe(rules_.per_mad != 0);
      clip();
      if (!round) clipped_ = held_;
    }
    for (const int64_t i : held_) out_[i].count = 0;  // these have yet to be described
    // Bounds can move outwards, and then take in values that an earlier round dropped.
    load(clipped_);
    describe(false);
  }

 private:
  // Holds the finite values within each span's bounds, unless those are the ones last described.
  void load(const std::vector<int64_t>& numbers) {
    constexpr double most = std::numeric_limits<double>::max();
    held_.clear(), ends_.assign(1, 0);
    for (const int64_t i : numbers) {
      const double lower = greater(-most, out_[i].lower), upper = lesser(most, out_[i].upper);
      double* end = values_.data() + ends_.back();
      for (int64_t row = spans_.starts[i], stop = spans_.stops[i]; row < stop; row += piece) {
        const int64_t size = lesser(piece, stop - row);
        read_doubles(series_.slice(row, row + size), rules_.origins[i], end);
        end = keep_within(end, size, lower, upper, end);
        pacer_.spend(size);
      }
      hold_if_changed(i, end);
    }
  }

  void clip() {
    std::swap(held_, earlier_held_), std::swap(ends_, earlier_ends_);
    held_.clear(), ends_.assign(1, 0);
    for (size_t j = 0; j < earlier_held_.size(); ++j) {
      SigmaClip::Found& found = out_[earlier_held_[j]];
      const double spread = rules_.per_mad ? middles_[j] * rules_.per_mad : found.std;
      found.lower = found.median - spread * rules_.sigma;
      found.upper = found.median + spread * rules_.sigma;
      const double* values = values_.data() + earlier_ends_[j];
      double* end = values_.data() + ends_.back();
      interruptibly(earlier_ends_[j + 1] - earlier_ends_[j], [&](int64_t begin, int64_t stop) {
        end = keep_within(values + begin, stop - begin, found.lower, found.upper, end);
      });
      hold_if_changed(earlier_held_[j], end);
    }
  }

  // Takes the values after those held so far, up to `end`, as those of span i.
  void hold_if_changed(int64_t i, const double* end) {
    constexpr double none = std::numeric_limits<double>::quiet_NaN();
    const int64_t stop = end - values_.data();
    SigmaClip::Found& found = out_[i];
    if (stop == ends_.back()) found = {0, none, none, none, found.lower, found.upper};
    else if (double(stop - ends_.back()) != found.count) held_.push_back(i), ends_.push_back(stop);
  }

  // Finds the statistics of the held spans, and leaves their MADs in `middles_` if it is to.
  void describe(bool finds_mads) {
    find_medians(values_.data());
    for (size_t j = 0; j < held_.size(); ++j) {
      SigmaClip::Found& found = out_[held_[j]];
      const int64_t size = ends_[j + 1] - ends_[j];
      const double* values = values_.data() + ends_[j];
      found.count = double(size), found.median = middles_[j];
      find_moments(values, size, found);
      pacer_.spend(size + 16);
      if (finds_mads)
        std::transform(values, values + size, distances_.data() + ends_[j],
                       [median = found.median](double value) { return std::abs(value - median); });
    }
    if (finds_mads) find_medians(distances_.data());
  }

  void find_medians(const double* values) {
    const int64_t size = held_.size();
    ranks_.resize(2 * size), middles_.resize(2 * size);
    int64_t *lows = ranks_.data(), *highs = lows + size;
    double* middles = middles_.data();
    for (int64_t j = 0; j < size; ++j)
      lows[j] = (ends_[j + 1] - ends_[j] - 1) / 2, highs[j] = (ends_[j + 1] - ends_[j]) / 2;
    selector_->select_separately(
        {Type::f64, values, nullptr, ends_.back()}, {{ends_.data()}, {ends_.data() + 1}, size},
        {{{lows}, middles, values, 8}, {{highs}, middles + size, values, 8}}, threads_);
    for (int64_t j = 0; j < size; ++j) middles[j] = between(middles[j], middles[size + j], 0.5);
  }

  const SigmaClip rules_;
  const Series series_;
  const Spans spans_;
  const std::unique_ptr<Selector> selector_;
  const int64_t threads_;
  SigmaClip::Found* const out_;
  Scratch<double> values_, distances_;
  // Span held_[j] has the values [ends_[j], ends_[j + 1]).
  std::vector<int64_t> held_, ends_, earlier_held_, earlier_ends_, clipped_, ranks_;
  std::vector<double> middles_;
  Pacer pacer_;
};

}  // namespace

void SigmaClip::run(const Series& series, const Spans& spans, const Tuning& tuning, int64_t threads,
                    Found* out) const {
  const auto is_repeat = [&](int64_t i) {  // as the buckets of neighbouring rows are
    return i && spans.starts[i] == spans.starts[i - 1] && spans.stops[i] == spans.stops[i - 1];
  };
  Clipper clipper(*this, series, spans, tuning, threads, out);
  std::vector<int64_t> batch;
  for (int64_t i = 0, rows = 0; i < spans.size; ++i) {
    if (!is_repeat(i)) batch.push_back(i), rows += spans.stops[i] - spans.starts[i];
    if (rows < tuning.cached_batch / 2 && i + 1 < spans.size) continue;
    clipper.run(batch, std::exchange(rows, 0));
    batch.clear();
  }
  for (int64_t i = 0; i < spans.size; ++i)
    if (is_repeat(i)) out[i] = out[i - 1];
}

}  // namespace ordstat
