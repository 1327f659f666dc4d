// Chooses among the sliding kernels by their estimated costs, and runs the one that it chose.

#include "windows/selector.hpp"

#include "lanes/select.hpp"
#include "lanes/sorted_windows.hpp"
#include "select/separate.hpp"
#include "sliding/histogram.hpp"
#include "sliding/sliding.hpp"
#include "sliding/tile_selector.hpp"
#include "windows/costs.hpp"

namespace ordstat {
namespace {

class CheapestKernel final : public Selector {
 public:
  explicit CheapestKernel(const Tuning& tuning)
      : tuning_(tuning), tiles_(tuning), lanes_(tuning.shortlist_steps) {}

  void select(const Series& series, Flags flags, const Spans& spans, const Selections& selections,
              Repeats repeats) override {
    if (!spans.size) return;
    if (selections[0].item_size && flags.is_constant) return fill(series, spans, selections);
    if (!selections[0].item_size || series.size > most_copied)
      return in_any_spans(series, flags, spans, selections);

    const Workload work = workload(series, flags, spans, repeats);
    const int64_t count = selections.size();
    const double of_lanes = lane_cost(work, spans, selections),
                 of_short = cost_of_short_spans(work, count, tuning_),
                 of_any = std::min(cost_on_tiles(work, count, tuning_),
                                   cost_of_quickselect(work, count, false, tuning_)),
                 of_sorted = repeats.rows
                                 ? cost_of_sorted_windows(work, repeats.rows, count, tuning_)
                                 : never,
                 least = std::min({of_lanes, of_short, of_any, of_sorted});
    if (flags.is_narrow && cost_of_histogram(work, count) < least && histogram_tries_.is_due() &&
        histogram_tries_.note(in_histogram(series, flags, spans, selections)))
      return;
    if (of_lanes == least && on_lanes(series, flags, spans, selections)) return;
    if (of_sorted == least && values_.read(series, flags, sortable))
      return in_sorted_windows(repeats, spans, selections);
    if (of_short > of_any || !values_.read(series, flags, sortable))
      return in_any_spans(series, flags, spans, selections);
    by_length(spans, [&](int64_t first, const Spans& some, bool are_short) {
      if (are_short) in_short_spans(some, from(selections, first));
      else in_any_spans(series, flags, some, from(selections, first));
    });
  }

  // Quickselect takes all but short spans, and has no use for a look at the values beforehand.
  void select_separately(const Series& series, const Spans& spans, const Selections& selections,
                         int64_t threads) override {
    if (!spans.size) return;
    const int64_t rows = spans.stops[spans.size - 1] - spans.starts[0];
    const bool are_many = selections.size() > 8 && !selections[0].item_size &&
                          !SeparateSelector<int64_t>::count_lowest(selections);
    if (!tuning_.copied_span || rows <= 2 * tuning_.short_span * spans.size || are_many)
      return select(series, scan_flags(series), spans, selections, {});
    kernels_used |= Kernel::quickselect;
    separately(series, std::nullopt, spans, selections, threads);
  }

  void deviations(const Series& series, Flags flags, const Spans& spans, uint64_t* out) override {
    const uint32_t* missing = nullptr;
    bool is_read = false;
    by_length(spans, [&](int64_t first, const Spans& some, bool are_short) {
      if (!are_short || series.size > most_copied) {
        kernels_used |= Kernel::tiles;
        const Sliding sliding(series, tuning_);
        return deviations_of_each(sliding, some, out + first);
      }
      kernels_used |= Kernel::short_spans;
      if (!std::exchange(is_read, true)) {
        values_.read(series, flags, {.copy = true, .narrowest = true});
        if (flags.has_missing) missing = count_missing(series, missing_);
      }
      values_.typed(
          [&](auto* values) { deviations_of_short_spans(values, missing, some, out + first); });
    });
  }

 private:
  // Kernels that copy the series do not stop for Ctrl-C, and number its zeros within a float.
  static constexpr int64_t most_copied = 1 << 24;
  static constexpr LaneValues::Needs sortable{
      .copy = true, .signed_zeros = true, .narrowest = true};

  // Of repeated spans, one line's are sampled. Even steps over all could hit one place in each.
  static Workload workload(const Series& series, Flags flags, const Spans& spans, Repeats repeats) {
    const int64_t distinct = repeats.rows ? repeats.spans : spans.size;
    const int64_t samples = std::min<int64_t>(distinct, spans.fixed_width() ? 1 : 32);
    double total = 0;
    for (int64_t j = 0; j < samples; ++j) {
      const int64_t i = (2 * j + 1) * distinct / (2 * samples);
      total += double(spans.stops[i] - spans.starts[i]);
    }
    return {LaneValues::lane_size(series, flags.is_narrow),
            !series.is_real(),
            series.size,
            spans.size,
            total / samples,
            spans.is_regular()};
  }

  double lane_cost(const Workload& work, const Spans& spans, const Selections& selections) const {
    const int64_t width = spans.fixed_width();
    const auto is_steady = [=](const Selection& each) {
      return each.share || (each.ranks.steps_by(0) && uint64_t(each.ranks.first) < uint64_t(width));
    };
    if (!width || !std::ranges::all_of(selections, is_steady)) return never;
    double cost = 0;
    for (size_t j = 0, ranks; j < selections.size(); j += ranks) {
      const Selection& low = selections[j];
      ranks = 1 + is_pair(selections, j, 0);
      cost += low.share ? cost_of_varying_ranks(work, *low.share, tuning_)
                        : cost_on_lanes(work, low.ranks.first, int(ranks), tuning_);
    }
    return cost;
  }

  // Calls work(first, spans, are_short) for stretches of spans that are all short, or not all.
  template <class Work>
  void by_length(const Spans& spans, Work work) const {
    constexpr int64_t piece = 128;
    const auto are_short = [&](int64_t first) {
      int64_t longest = spans.fixed_width();
      if (!longest)
        spans.part(first, std::min(spans.size, first + piece))
            .each([&](int64_t, int64_t start, int64_t stop) {
              longest = std::max(longest, stop - start);
            });
      return tuning_.short_span && longest <= std::min(tuning_.short_span, max_short_span);
    };
    for (int64_t first = 0, stop; first < spans.size; first = stop) {
      const bool kind = are_short(first);
      for (stop = first + piece; stop < spans.size && are_short(stop) == kind;) stop += piece;
      work(first, spans.part(first, std::min(stop, spans.size)), kind);
    }
  }

  void fill(const Series& series, const Spans& spans, const Selections& selections) {
    kernels_used |= Kernel::constant;
    series.typed([&]<class T>(const T* values) {
      for (const Selection& selection : selections)
        std::fill_n(static_cast<T*>(selection.out), spans.size, T(values[0]));
    });
  }

  // Tiles or quickselect. A sample could miss a few long spans, so here all are measured.
  void in_any_spans(const Series& series, Flags flags, const Spans& spans,
                    const Selections& selections) {
    Workload work = workload(series, flags, spans, {});
    const auto suits_tiles = [&, count = selections.size()] {
      const double refills = double((count - 1) / 2) * work.rows;  // for each further pair of ranks
      return cost_on_tiles(work, count, tuning_) + refills <=
             cost_of_quickselect(work, count, !selections[0].item_size, tuning_);
    };
    if (!suits_tiles()) {
      int64_t rows = 0;
      spans.each([&](int64_t, int64_t start, int64_t stop) { rows += stop - start; });
      work.length = double(rows) / double(spans.size);
    }
    kernels_used |= suits_tiles() ? Kernel::tiles : Kernel::quickselect;
    if (suits_tiles()) tiles_.select(series, spans, selections);
    else separately(series, flags, spans, selections, 1);
  }

  void separately(const Series& series, std::optional<Flags> flags, const Spans& spans,
                  const Selections& selections, int64_t threads) {
    const auto run = [&]<class Kernel>(std::unique_ptr<Kernel>& kernel) {
      if (!kernel) kernel = std::make_unique<Kernel>(tuning_);
      kernel->select(series, flags, spans, selections, threads);
    };
    series.item_size() == 8 ? run(wide_) : run(narrow_);
  }

  bool on_lanes(const Series& series, Flags flags, const Spans& spans,
                const Selections& selections) {
    if (!lanes_.select(under(series, spans, 0, spans.size), flags, spans, selections)) return false;
    kernels_used |= Kernel::lanes;
    return true;
  }

  void in_short_spans(const Spans& spans, const Selections& selections) {
    kernels_used |= Kernel::short_spans;
    const int64_t piece = 1024;  // whose answers stay in cache
    values_.typed([&]<class L>(const L* values) {
      L* answers = reinterpret_cast<L*>(answers_.reserve(selections.size() * piece * sizeof(L)));
      for (int64_t first = 0; first < spans.size; first += piece) {
        const Spans some = spans.part(first, std::min(spans.size, first + piece));
        const Selections theirs = from(selections, first);
        select_in_short_spans(values, some, theirs, answers, piece);
        for (size_t j = 0; j < theirs.size(); ++j)
          values_.write(answers + j * piece, 1, some.size, theirs[j].out);
      }
    });
  }

  void in_sorted_windows(Repeats repeats, const Spans& spans, const Selections& selections) {
    kernels_used |= Kernel::sorted_windows;
    values_.typed([&]<class L>(const L* values) {
      L* answers =
          reinterpret_cast<L*>(answers_.reserve(selections.size() * spans.size * sizeof(L)));
      select_in_sorted_windows(values, repeats, spans, selections, answers);
      for (size_t j = 0; j < selections.size(); ++j)
        values_.write(answers + j * spans.size, 1, spans.size, selections[j].out);
    });
  }

  bool in_histogram(const Series& series, Flags flags, const Spans& spans,
                    const Selections& selections) {
    values_.read(series, flags, sortable);
    if (!histogram_.read(values_.copy<int32_t>(), series.size,
                         std::min<int64_t>(tuning_.histogram_cells, series.size)))
      return false;
    int32_t* answers = reinterpret_cast<int32_t*>(answers_.reserve(2 * spans.size * 4));
    for (size_t j = 0; j < selections.size(); j += 1 + is_pair(selections, j, spans.size - 1)) {
      if (j) checkpoint();
      const bool are_two = is_pair(selections, j, spans.size - 1);
      if (are_two ? !histogram_.select<2>(spans, &selections[j], answers)
                  : !histogram_.select<1>(spans, &selections[j], answers))
        return false;
      for (int r = 0; r <= are_two; ++r)
        values_.write(answers + r * spans.size, 1, spans.size, selections[j + r].out);
    }
    kernels_used |= Kernel::histogram;
    return true;
  }

  Tuning tuning_;
  TileSelector tiles_;
  LaneSelector lanes_;
  std::unique_ptr<SeparateSelector<int64_t>> wide_;
  std::unique_ptr<SeparateSelector<int32_t>> narrow_;
  Histogram histogram_;
  Tries histogram_tries_;
  LaneValues values_;
  Buffer<char> answers_;
  Buffer<uint32_t> missing_;
};

}  // namespace

std::unique_ptr<Selector> Selector::make(const Tuning& tuning) {
  return std::make_unique<CheapestKernel>(tuning);
}

}  // namespace ordstat
