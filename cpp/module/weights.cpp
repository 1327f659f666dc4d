// The Python classes for weighted spans, for runs, and for means.

#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
#include "weights/means.hpp"
#include "weights/questions.hpp"
#include "weights/run_bounds.hpp"
#include "weights/runs.hpp"
#include "weights/tiles.hpp"
#include "weights/wavelet.hpp"

namespace ordstat {
namespace {

using KeepsWeights = nb::keep_alive<1, 3>;

Weights weights_for(const Series& series, const HeldSeries& held) {
  const Series& given = held.series;
  require(given.size == series.size && (given.type == Type::u64 || given.type == Type::f64),
          "each value needs a weight, of uint64 or float64");
  return {static_cast<const uint64_t*>(given.data), given.is_real()};
}

SpanLimits limits_for(const Call& call, const HeldSeries& held) {
  require(held.series.size == 1 || held.series.size == call.size,
          "give one limit, or one for each span");
  return {held.series};
}

// Each of `wanted` is some repeats, or a tuple of some shares and `may_round`. Each has two
// outputs.
template <class Structure>
void select_weighted(const Structure& structure, nb::handle starts, nb::handle stops,
                     nb::list wanted_list, nb::list out_list) {
  const nb::tuple wanted(wanted_list), outs(out_list);
  require(wanted.size() && 2 * wanted.size() == outs.size(), "each rank needs two outputs");
  Call call(structure, starts, stops, outs[0]);
  std::vector<WeightedSelection> selections(wanted.size());
  for (size_t j = 0; j < wanted.size(); ++j) {
    WeightedSelection& selection = selections[j];
    selection.low = call.output<int64_t>(outs[2 * j], call.size);
    selection.high = call.output<int64_t>(outs[2 * j + 1], call.size);
    if (nb::isinstance<nb::tuple>(wanted[j])) {
      const nb::object shares = nb::object(wanted[j])[0];
      selection.may_round = nb::cast<bool>(nb::object(wanted[j])[1]);
      selection.share_step = nb::len(shares) != 1;
      selection.shares = call.input<double>(shares, selection.share_step ? call.size : 1);
    } else {
      selection.repeats = call.sequence(wanted[j], call.size);
    }
  }
  const WithoutGil unlocked;
  structure.template each<1>(call.bounds, selections.size(), [&](int64_t j, int64_t i, auto& span) {
    selections[j].answer(i, span);
  });
}

template <class Structure>
void weighted_deviations(const Structure& structure, nb::handle starts, nb::handle stops,
                         nb::handle out) {
  Call call(structure, starts, stops, out);
  uint64_t* answers = call.output<uint64_t>(out, call.size);
  const WithoutGil unlocked;
  int64_t start = 0;
  const bool is_real = structure.series().is_real();
  structure.template each<3>(call.bounds, 1, [&](int64_t, int64_t i, auto& span) {
    answers[i] = is_real ? std::bit_cast<uint64_t>(weighted_deviation<RealDistances>(span, start))
                         : weighted_deviation<WholeDistances>(span, start);
  });
}

template <class Structure>
void weighted_shares(const Structure& structure, nb::handle starts, nb::handle stops,
                     const HeldSeries& limits, bool above, nb::handle out) {
  Call call(structure, starts, stops, out);
  const ShareQuestion question{limits_for(call, limits), above,
                               call.output<double>(out, call.size)};
  const WithoutGil unlocked;
  if constexpr (std::is_same_v<Structure, WeightedTiles>)
    if (structure.find_running(call.bounds, question)) return;
  structure.template each<3>(call.bounds, 1, [&](int64_t, int64_t i, auto& span) {
    question.found(i, span.weight_at_most(question.limits[i]), span.total());
  });
}

// Writes the mean of each span's totals, or with `parts` their sum. Returns the first span whose
// integer does not fit, or -1. `ranks` are passed on to the structure.
template <class Structure, class... Ranks>
int64_t add_up(const Structure& structure, Call& call, uint64_t parts, nb::handle out,
               Ranks... ranks) {
  uint64_t* answers = call.output<uint64_t>(out, call.size);
  const Series series = structure.series();
  const WithoutGil unlocked;
  int64_t overflowed = -1;
  structure.each_total(call.bounds, ranks..., [&](int64_t i, const Means::Totals& totals) {
    const auto bits = parts ? totals.sum(series, parts) : totals.mean(series);
    if (!bits && overflowed < 0) overflowed = i;
    answers[i] = bits.value_or(0);
  });
  return overflowed;
}

template <class Structure>
nb::class_<Structure> bind_totals(nb::class_<Structure> type) {
  const auto find = [](const Structure& self, nb::handle starts, nb::handle stops, nb::handle out) {
    Call call(self, starts, stops, out);
    add_up(self, call, 0, out);
  };
  const auto totals = [](const Structure& self, nb::handle starts, nb::handle stops, uint64_t parts,
                         nb::handle out) {
    require(parts, "a weight of 1 has at least one part");
    Call call(self, starts, stops, out);
    return add_up(self, call, parts, out);
  };
  return type.def("find", find).def("totals", totals);
}

template <class Structure>
nb::class_<Structure> bind_weighted(nb::module_& module, const char* name) {
  return nb::class_<Structure>(module, name)
      .def("select", &select_weighted<Structure>)
      .def("deviations", &weighted_deviations<Structure>)
      .def("shares", &weighted_shares<Structure>);
}

RunBounds bounds_of(Arrays& arrays, nb::handle starts, nb::handle stops, bool are_real) {
  const int64_t size = nb::len(starts);
  return {arrays.input<Key>(starts, size), arrays.input<Key>(stops, size), size, are_real};
}

void lengths_of_runs(nb::handle starts, nb::handle stops, bool are_real, nb::handle out) {
  Arrays arrays;
  const RunBounds runs = bounds_of(arrays, starts, stops, are_real);
  uint64_t* lengths = arrays.output<uint64_t>(out, runs.size);
  const WithoutGil unlocked;
  interruptibly(runs.size,
                [&](int64_t begin, int64_t end) { runs.find_lengths(begin, end, lengths); });
}

void find_overlaps(nb::handle starts, nb::handle stops, bool are_real, nb::handle lows,
                   nb::handle highs, nb::handle group_starts, nb::handle group_stops,
                   nb::handle firsts, nb::handle ends, nb::handle heads, nb::handle tails) {
  Arrays arrays;
  const RunBounds runs = bounds_of(arrays, starts, stops, are_real);
  const int64_t size = nb::len(lows);
  const auto covers = [&](int64_t, int64_t stop) { return stop <= runs.size; };
  const RunBounds::Intervals intervals{arrays.input<Key>(lows, size),
                                       arrays.input<Key>(highs, size),
                                       arrays.spans(group_starts, group_stops, size, covers),
                                       arrays.output<int64_t>(firsts, size),
                                       arrays.output<int64_t>(ends, size),
                                       arrays.output<uint64_t>(heads, size),
                                       arrays.output<uint64_t>(tails, size)};
  const WithoutGil unlocked;
  runs.find_overlaps(intervals);
}

void bind_runs(nb::module_& module) {
  const auto runs = [](Runs* self, const HeldSeries& values, const HeldSeries& lengths,
                       int64_t bins, int64_t block) {
    const Weights checked = weights_for(sortable(values), lengths);
    const WithoutGil unlocked;
    new (self) Runs(values.series, checked, bins, block);
  };
  nb::class_<Runs>(module, "Runs")
      .def("__init__", runs, KeepsSeries(), KeepsWeights())
      .def_prop_ro("nbytes", &Runs::bytes);

  const auto overlaps = [](Overlaps* self, const Runs& on, const HeldSeries& heads,
                           const HeldSeries& tails, bool needs_rows) {
    const Weights first = weights_for(tails.series, heads), last = weights_for(heads.series, tails);
    require(first.are_real == on.has_real_lengths() && last.are_real == first.are_real,
            "the weights of the ends must be of the lengths' type");
    new (self) Overlaps(on, first.bits, last.bits, heads.series.size, needs_rows);
  };
  const auto sums = [](const Overlaps& self, nb::handle starts, nb::handle stops, nb::handle firsts,
                       nb::handle ends, bool mean, nb::handle out) {
    Call call(self, starts, stops, out);
    return add_up(self, call, !mean, out, call.sequence(firsts, call.size),
                  call.sequence(ends, call.size));
  };
  const auto count = [](const Overlaps& self, nb::handle starts, nb::handle stops,
                        const HeldSeries& held, nb::handle out) {
    Call call(self, starts, stops, out);
    const SpanLimits limits = limits_for(call, held);
    uint64_t* counts = call.output<uint64_t>(out, call.size);
    const WithoutGil unlocked;
    self.each<1>(call.bounds, 1, [&](int64_t, int64_t i, auto& span) {
      counts[i] = span.weight_at_most(limits[i]).word[0];
    });
  };
  bind_totals(bind_weighted<Overlaps>(module, "Overlaps"))
      .def("__init__", overlaps, KeepsSeries())
      .def("count_at_most", count)
      .def("sums", sums);

  module.def("lengths_of_runs", &lengths_of_runs).def("find_overlaps", &find_overlaps);
}

}  // namespace

void bind_weights(nb::module_& module) {
  bind_runs(module);
  const auto tiles = [](WeightedTiles* self, const HeldSeries& values, const HeldSeries& weights,
                        nb::handle tuning, int64_t threads) {
    new (self) WeightedTiles(values.series, weights_for(values.series, weights), tuning_of(tuning),
                             threads);
  };
  bind_weighted<WeightedTiles>(module, "WeightedTiles")
      .def("__init__", tiles, KeepsSeries(), KeepsWeights());

  const auto wavelet = [](WeightedWavelet* self, const Wavelet& tree, const HeldSeries& weights) {
    require(!tree.is_borrowed(), "weights need a tree that was built here");
    const Weights checked = weights_for(tree.series(), weights);
    const WithoutGil unlocked;
    new (self) WeightedWavelet(tree, checked);
  };
  bind_weighted<WeightedWavelet>(module, "WeightedWavelet")
      .def("__init__", wavelet, KeepsSeries())
      .def_prop_ro("nbytes", &WeightedWavelet::bytes);

  const auto create = [](Means* self, const HeldSeries& values, const HeldSeries* weights,
                         bool keeps_totals) {
    const Weights checked = weights ? weights_for(values.series, *weights) : Weights{};
    const WithoutGil unlocked;
    new (self) Means(keeps_totals ? sortable(values) : values.series, checked, keeps_totals);
  };
  bind_totals(nb::class_<Means>(module, "Means"))
      .def("__init__", create, nb::arg(), nb::arg().none(), nb::arg(), KeepsSeries(),
           KeepsWeights())
      .def_prop_ro("nbytes", &Means::bytes);
}

}  // namespace ordstat
