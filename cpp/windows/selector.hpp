// Finds the answers at the places that a fixed window's table gives: selects, then interpolates.
#pragma once

#include "loops/interpolate.hpp"
#include "loops/scan.hpp"
#include "windows/on_lanes.hpp"
#include "windows/plan.hpp"

namespace ordstat {

// Where answers go. Each layer lies so many answers after the one before.
struct Target {
  char* answers;
  int64_t answer_size, layer_stride;

  template <class A>
  A* layer(int64_t number) const {
    return static_cast<A*>(static_cast<void*>(answers + number * layer_stride * answer_size));
  }
};

class PlaceSelector {
 public:
  int64_t answered_on_lanes = 0;

  PlaceSelector(const WindowPlan& window, int64_t item_size)
      : window_(window), item_size_(item_size) {}

  // Answers spans with these counts. Without `counts`, it answers them as if all were full.
  void select(const Series& series, Flags flags, const Spans spans, const int64_t* counts,
              const Target target) {
    const int64_t layers = window_.layers.size(), width = window_.width;
    const bool becomes_real =
        window_.gives == Gives::interpolated && !series.is_real() && series.type != Type::ticks;
    const int selected_size = window_.gives == Gives::positions ? 0 : int(item_size_);
    size_ = spans.size;
    selections_.clear();
    to_interpolate_.clear();
    for (int64_t layer = 0; layer < layers; ++layer) {
      const PlaceTable& places = window_.layers[layer];
      if (!counts && places[width].low < 0) continue;
      const bool has_two = counts ? places.has_fractions() : places[width].fraction != 0;
      const bool is_final = !has_two && !becomes_real;
      void* low = is_final ? target.layer<void>(layer) : neighbours(2 * layer);
      void* high = has_two ? neighbours(2 * layer + 1) : low;
      selections_.push_back(
          {ranks(places, &Place::low, counts, 2 * layer), low, series.data, selected_size});
      if (has_two)
        selections_.push_back(
            {ranks(places, &Place::high, counts, 2 * layer + 1), high, series.data, selected_size});
      if (!is_final) to_interpolate_.push_back({layer, low, high});
    }
    if (!selections_.empty()) run_selections(series, flags, spans, !counts);
    for (const Pair& pair : to_interpolate_) interpolate_pair(series, pair, counts, target);
  }

 private:
  // The values on either side of a layer's answers.
  struct Pair {
    int64_t layer;
    const void *low, *high;
  };

  // Each layer has two slots, for its low and its high rank.
  void* neighbours(int64_t slot) {
    const int64_t bytes = size_ * item_size_;
    return neighbours_.reserve(2 * window_.layers.size() * bytes) + slot * bytes;
  }

  IntSequence ranks(const PlaceTable& places, int64_t Place::* rank, const int64_t* counts,
                    int64_t slot) {
    if (!counts) return {nullptr, places[window_.width].*rank};
    int64_t* each = ranks_.reserve(2 * window_.layers.size() * size_) + slot * size_;
    for (int64_t i = 0, size = size_; i < size; ++i) each[i] = places[counts[i]].*rank;
    return {each};
  }

  void run_selections(const Series& series, Flags flags, const Spans spans, bool are_full) {
    const Sliding tiles(series, window_.sizes);
    if (flags.is_constant && window_.gives != Gives::positions) {
      series.typed([&]<class T>(const T* values) {
        for (const Selection& selection : selections_)
          std::fill_n(static_cast<T*>(selection.out), spans.size, T(values[0]));
      });
    } else if (are_full && window_.on_lanes && fits_lanes(series, window_.width)) {
      select_on_lanes(tiles, spans, window_.width, selections_, flags.has_negative_zero);
      answered_on_lanes += spans.size;
    } else {
      tiles.select(spans, selections_);
    }
  }

  void interpolate_pair(const Series& series, Pair pair, const int64_t* counts, Target target) {
    const PlaceTable& places = window_.layers[pair.layer];
    double* fractions = counts ? fractions_.reserve(size_) : nullptr;
    for (int64_t i = 0; counts && i < size_; ++i) fractions[i] = places[counts[i]].fraction;
    series.typed([&]<class T>(const T*) {
      const T *low = static_cast<const T*>(pair.low), *high = static_cast<const T*>(pair.high);
      auto* out = target.layer<Interpolated<T>>(pair.layer);
      if (counts) interpolate<T, const double*>(low, high, fractions, out, size_);
      else interpolate(low, high, places[window_.width].fraction, out, size_);
    });
  }

  const WindowPlan& window_;
  int64_t item_size_, size_ = 0;
  Selections selections_;
  std::vector<Pair> to_interpolate_;
  Buffer<int64_t> ranks_;
  Buffer<double> fractions_;
  Buffer<char> neighbours_;
};

}  // namespace ordstat
