// A fixed window's statistic of some spans, given how many values each of them has.
#pragma once

#include "lanes/extremes.hpp"
#include "lanes/row_ranks.hpp"
#include "sliding/running.hpp"
#include "sliding/sliding.hpp"
#include "windows/selector.hpp"
#include "windows/target.hpp"

namespace ordstat {

class Answerer {
 public:
  explicit Answerer(const WindowPlan& plan) : plan_(plan) {}

  unsigned kernels_used() const {
    return kernels_used_ | (selector_ ? selector_->kernels_used : 0);
  }

  // Whether a span of the last call may have had no value at all.
  bool may_lack_extremes() const { return extremes_.met_worst; }

  // The spans cover the series. Without `counts`, they are answered as if all were full, and the
  // caller blanks the others or asks for them again. If they are regular, only those of `repeats`
  // need an answer. Separate spans need no flags.
  void answer(const Series& series, Flags flags, const Spans spans, const int32_t* counts,
              const Target target, const Repeats repeats = {}) {
    size_ = spans.size;
    if (plan_.ranks_rows()) return rank_rows(series, flags, spans, counts, repeats, target);
    if (plan_.keeps_totals()) return take_totals(series, spans, target);
    const int item_size = plan_.finds_positions() ? 0 : series.item_size();
    const bool becomes_real =
        plan_.interpolates() && !series.is_real() && series.type != Type::ticks;
    if (plan_.takes_extremes()) {
      using AnswerKind = Extremes::AnswerKind;
      const AnswerKind age =
          target.answer_size == 4 ? AnswerKind::float_age : AnswerKind::double_age;
      const AnswerKind kind = plan_.gives == Gives::ages ? age
                              : becomes_real             ? AnswerKind::real
                                                         : AnswerKind::selected;
      kernels_used_ |= Kernel::extremes;
      for (size_t number = 0; number < plan_.layers.size(); ++number)
        extremes_.select(series, flags, spans, plan_.layers[number].share == 1,
                         {{}, target.layer<void>(number), series.data, item_size}, kind);
      return;
    }
    selections_.clear();
    to_interpolate_.clear();
    for (int64_t number = 0; number < std::ssize(plan_.layers); ++number) {
      const Layer& layer = plan_.layers[number];
      const Place full = layer.at(plan_.width);
      if (!counts && full.low < 0) continue;
      const bool has_two = counts ? layer.has_fractions : full.fraction != 0;
      const bool is_final = !has_two && !becomes_real;
      void* low = is_final ? target.layer<void>(number) : spare(neighbours_, 2 * number, item_size);
      void* high = has_two ? spare(neighbours_, 2 * number + 1, item_size) : low;
      IntSequence lows{nullptr, full.low}, highs{nullptr, full.high};
      if (counts) look_up(number, counts, lows, highs);
      const auto share = counts ? layer.share : std::optional<double>();
      selections_.push_back({lows, low, series.data, item_size, share});
      if (has_two) selections_.push_back({highs, high, series.data, item_size, share, true});
      if (!is_final) to_interpolate_.push_back({number, low, high, counts && has_two});
    }
    if (!selector_) selector_ = Selector::make(plan_.tuning);
    if (plan_.are_separate) selector_->select_separately(series, spans, selections_, 1);
    else if (!selections_.empty())
      selector_->select(series, flags, spans, selections_,
                        spans.starts.array ? repeats : Repeats{});
    for (const Pair& pair : to_interpolate_) interpolate_pair(series, pair, target);
  }

 private:
  // The values on either side of a layer's answers.
  struct Pair {
    int64_t layer;
    const void *low, *high;
    bool fractions_vary;
  };

  // One of two arrays for each layer.
  template <class T>
  T* spare(Buffer<T>& buffer, int64_t slot, int64_t each = 1) {
    return buffer.reserve(2 * plan_.layers.size() * size_ * each) + slot * size_ * each;
  }

  ORDSTAT_LOOP void look_up(int64_t number, const int32_t* counts, IntSequence& lows,
                            IntSequence& highs) {
    const Layer& layer = plan_.layers[number];
    int64_t* __restrict low = spare(ranks_, 2 * number);
    int64_t* __restrict high = spare(ranks_, 2 * number + 1);
    double* __restrict fractions = fractions_.reserve(plan_.layers.size() * size_) + number * size_;
    layer.visit(counts, size_, [=](int64_t i, const Place& place) {
      low[i] = place.low, high[i] = place.high, fractions[i] = place.fraction;
    });
    lows = {low}, highs = {high};
  }

  void interpolate_pair(const Series& series, Pair pair, Target target) {
    const Series low{series.type, pair.low, nullptr, size_};
    void* out = target.layer<void>(pair.layer);
    if (plan_.gives == Gives::averaged) return average(low, pair.high, out);
    if (pair.fractions_vary)
      return interpolate(low, pair.high, &fractions_[pair.layer * size_], out);
    const double fraction = plan_.layers[pair.layer].at(plan_.width).fraction;
    interpolate(low, pair.high, pair.low == pair.high ? 0 : fraction, out);
  }

  void take_totals(const Series& series, const Spans spans, const Target target) {
    kernels_used_ |= Kernel::running_totals;
    for (size_t number = 0; number < plan_.layers.size(); ++number) {
      if (plan_.gives == Gives::counts) {
        running_.count_at_most(series, 0, spans, plan_.layers[number].limit,
                               target.layer<int64_t>(number));
      } else if (target.answer_size == 8) {
        running_.means(series, 0, spans, target.layer<uint64_t>(number));
      } else {
        uint64_t* means = wide_means_.reserve(spans.size);
        running_.means(series, 0, spans, means);
        std::transform(means, means + spans.size, target.layer<float>(number),
                       [](uint64_t bits) { return float(std::bit_cast<double>(bits)); });
      }
    }
  }

  void rank_rows(const Series& series, Flags flags, const Spans spans, const int32_t* counts,
                 Repeats repeats, const Target target) {
    if (repeats.lines == 1 || (repeats.rows - repeats.spans) * plan_.width < 200)
      repeats = {1, 0, spans.size};
    const int64_t windows = (repeats.spans - 1) * spans.starts.step + 1;  // of one line
    const int64_t room = windows + LaneValues::slack;
    int32_t *below = compared_.reserve(2 * room), *through = below + room;
    const int32_t width = int32_t(plan_.width);
    const double vectors =
        double(width) * LaneValues::lane_size(series, flags.is_narrow) / sizeof(Vec<double>);
    const bool compares =
        vectors * windows <= plan_.tuning.compared_vectors * double(windows + width);
    kernels_used_ |= compares ? Kernel::comparisons : Kernel::tiles;
    const bool fills_lanes = !are_few_to_compare<double>(windows);
    if (compares) values_.read(series, flags, {.copy = fills_lanes, .narrowest = fills_lanes});
    for (int64_t line = 0, first = 0; line < repeats.lines; ++line, first += repeats.rows) {
      if (compares) compare_rows(series, flags, first, windows, below, through);
      else rank_on_tiles(series, first, windows, below, through);
      const int32_t* theirs = counts ? counts + first : nullptr;
      if (plan_.gives == Gives::signed_ranks)
        plan_.with_real([&]<class R>(R) {
          to_signed_ranks(below, through, windows, theirs, width, target.layer<R>(0) + first);
        });
      else
        to_ranks(below, through, spans.part(0, repeats.spans), theirs, width, plan_.layers[0].share,
                 plan_.gives == Gives::percent_ranks, target.layer<double>(0) + first);
    }
  }

  void compare_rows(const Series& series, Flags flags, int64_t first, int64_t windows,
                    int32_t* below, int32_t* through) {
    values_.typed([&](auto* values) {
      compare_with_own(values + first, windows, plan_.width, plan_.own, below, through);
    });
    if (flags.has_missing)
      series.slice(first + plan_.own, first + plan_.own + windows)
          .scan_values(0, windows,
                       [=](int64_t i, auto, bool absent) { through[i] = absent ? 0 : through[i]; });
  }

  void rank_on_tiles(const Series& series, int64_t first, int64_t windows, int32_t* below,
                     int32_t* through) const {
    const Spans spans{{nullptr, first, 1}, {nullptr, first + plan_.width, 1}, windows};
    Sliding(series, plan_.tuning)
        .each(spans, [=, own = first + plan_.own](int64_t i, const auto& span) {
          const RowRank found = span.rank_of_row(own + i);
          below[i] = int32_t(found.below), through[i] = int32_t(found.through);
        });
  }

  const WindowPlan& plan_;
  int64_t size_ = 0;
  unsigned kernels_used_ = 0;
  std::unique_ptr<Selector> selector_;  // extremes and ranks would only pay for setting it up
  Extremes extremes_;
  Running running_;
  LaneValues values_;
  Selections selections_;
  std::vector<Pair> to_interpolate_;
  Buffer<int64_t> ranks_;
  Buffer<uint64_t> wide_means_;
  Buffer<int32_t> compared_;
  Buffer<double> fractions_;
  Buffer<char> neighbours_;
};

}  // namespace ordstat
