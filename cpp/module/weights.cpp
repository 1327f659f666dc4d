// The Python classes for weighted spans, and for means.

#include "module/bindings.hpp"
#include "module/plans.hpp"
#include "module/questions.hpp"
#include "weights/means.hpp"
#include "weights/questions.hpp"
#include "weights/tiles.hpp"
#include "weights/wavelet.hpp"

namespace ordstat {
namespace {

Weights weights_for(const Series& series, const HeldSeries& held) {
  const Series& given = held.series;
  require(given.size == series.size && (given.type == Type::u64 || given.type == Type::f64),
          "each value needs a weight, of uint64 or float64");
  return {static_cast<const uint64_t*>(given.data), given.is_real()};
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
nb::class_<Structure> bind_weighted(nb::module_& module, const char* name) {
  return nb::class_<Structure>(module, name)
      .def("select", &select_weighted<Structure>)
      .def("deviations", &weighted_deviations<Structure>);
}

}  // namespace

void bind_weights(nb::module_& module) {
  using KeepsWeights = nb::keep_alive<1, 3>;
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
  const auto find = [](const Means& self, nb::handle starts, nb::handle stops, nb::handle out) {
    Call call(self, starts, stops, out);
    uint64_t* answers = call.output<uint64_t>(out, call.size);
    const WithoutGil unlocked;
    self.find(call.bounds, answers);
  };
  nb::class_<Means>(module, "Means")
      .def("__init__", create, nb::arg(), nb::arg().none(), nb::arg(), KeepsSeries(),
           KeepsWeights())
      .def("find", find)
      .def_prop_ro("nbytes", &Means::bytes);
}

}  // namespace ordstat
