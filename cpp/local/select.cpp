// Answers a selection tile by tile.
//
// Folds and networks work on the values' keys. The tile is ranked first for the other kernels, for
// positions, for keys too wide for the network, and where the two zeros have to be told apart by
// their place.

#include <atomic>

#include "base/threads.hpp"
#include "local/bisection.hpp"
#include "local/median_3x3.hpp"
#include "local/networks.hpp"
#include "local/questions.hpp"
#include "local/tile_ranks.hpp"
#include "local/walk.hpp"
#include "loops/interpolate.hpp"

namespace ordstat::local {
namespace {

// One layer in the current tile.
struct Slot {
  const Wanted* wanted;
  Place place;                // of all the windows, unless they have their own:
  const int32_t *low, *high;  // as in a `Pick`
  const double* fractions;
  Cells lows, highs, all_fractions, found[2], answers[2];

  bool is_pair() const { return low ? low != high : place.low != place.high; }
};

class Selector {
 public:
  Selector(const Grid& grid, const Input& input, const Selection& selection)
      : grid_(grid),
        selection_(selection),
        held_(grid, input),
        tile_(held_.tile),
        ranks_(grid.tuning.sort_piece, grid.tuning.min_counted / 4) {}

  void select(int64_t number) {
    held_.load(number);
    if (selection_.propagates) held_.spoil_windows_with_holes();
    pacer_.spend(tile_.size);
    if (is_plain_3x3_median() && find_3x3_medians()) return;
    const bool are_extremes = std::ranges::all_of(selection_.layers, &Wanted::is_extreme);
    if (needs_ranks(are_extremes)) {
      if (tile_.size <= lesser<int64_t>(most_short_ranks, grid_.tuning.cached_tile))
        select_on<true>(ranks_.rank<uint16_t>(held_.values));
      else select_on<true>(ranks_.rank<int32_t>(held_.values));
    } else if (are_extremes && grid_.type == Type::f32) {  // a fold is too short to repay recoding
      select_on<false>(static_cast<const float*>(held_.values.data));
    } else if (are_extremes && grid_.type == Type::f64) {
      select_on<false>(static_cast<const double*>(held_.values.data));
    } else {
      with_key_type(grid_.item_size(), [&]<class K>(K) { select_on<false>(held_.keys<K>()); });
    }
  }

  bool found_gaps = false;

 private:
  static constexpr int together = 4;  // layers that share one sort by the network

  bool by_network() const { return selection_.method == Method::network; }

  bool needs_ranks(bool are_extremes) const {
    if (selection_.gives == Gives::positions || held_.contents.has_both_zeros) return true;
    const bool is_too_wide = grid_.item_size() == 8 && grid_.cells > network_cells<int64_t>;
    return !are_extremes && (!by_network() || is_too_wide);
  }

  bool is_plain_3x3_median() {
    const Layer* table = selection_.layers[0].table;
    return grid_.cells == 9 && selection_.layers.size() == 1 && table && table->at(9).low == 4 &&
           table->at(9).high == 4 && by_network() && selection_.gives != Gives::positions &&
           !held_.counts && !held_.contents.has_both_zeros && is_3x3(held_.footprint.offsets());
  }

  // Returns false for a type that has no such kernel.
  bool find_3x3_medians() {
    Series values = held_.values;
    if (held_.contents.are_keys && values.type == Type::f32) values.type = Type::i32;  // quicker
    return values.typed([&]<class T>(const T* cells) {
      if constexpr (has_median_3x3<T>) {
        const Wanted& wanted = selection_.layers[0];
        const bool is_direct = (selection_.gives == Gives::values || held_.values.is_real()) &&
                               wanted.out.strides[tile_.last()] == sizeof(T);
        T* const found = slots_[0].found[0].reserve<T>(tile_.corners);
        if (!is_direct) std::fill_n(found, tile_.corners, T(0));
        Median3x3<T> medians(cells, held_.footprint.offsets());
        tile_.each_row(wanted.out, [&](char* out, int64_t, int64_t corner, int64_t windows) {
          medians.add_row(corner, windows, is_direct ? static_cast<void*>(out) : found + corner);
        });
        medians.finish();
        if (!is_direct) find_places(slots_[0], wanted), write(slots_[0], found, found);
      }
      return has_median_3x3<T>;
    });
  }

  template <bool AreRanks, class K>
  void select_on(const K* keys) {
    const void* answers = AreRanks ? answer_of_each_cell() : nullptr;
    const auto finish = [&](Slot& slot, const K* low, const K* high) {
      const auto decoded = [&](const K* found, Cells& memory) -> const void* {
        if constexpr (AreRanks) return look_up(found, answers, memory);
        else if constexpr (std::is_floating_point_v<K>) return found;
        else return as_values(found, memory);
      };
      const void* lows = decoded(low, slot.answers[0]);
      write(slot, lows, high == low ? lows : decoded(high, slot.answers[1]));
    };
    const auto with_tops = [&] { return AreRanks ? keys : held_.filled(keys, top<K>); };

    Pick<K> picks[together];
    size_t size = 0;
    for (const Wanted& wanted : selection_.layers) {
      Slot& slot = slots_[size];
      find_places(slot, wanted);
      if (!slot.low && slot.place.low < 0) {
        mark_gaps(slot);
      } else if (wanted.is_extreme()) {
        const K* found =
            wanted.table->share
                ? held_.fold<Fold::max>(held_.filled(keys, AreRanks ? K(0) : bottom<K>))
                : held_.fold<Fold::min>(with_tops());
        finish(slot, found, found);
      } else {
        K* const low = slot.found[0].reserve<K>(tile_.corners);
        K* const high = slot.is_pair() ? slot.found[1].reserve<K>(tile_.corners) : low;
        picks[size++] = {slot.place, slot.low, slot.high, low, high};
      }
      const size_t most = by_network() ? together : 1;
      if (size == most || (size && &wanted == &selection_.layers.back())) {
        if constexpr (std::is_integral_v<K>) find<AreRanks, K>(with_tops(), {picks, size});
        for (size_t i = 0; i < size; ++i)
          finish(slots_[i], picks[i].found_low, picks[i].found_high);
        size = 0;
      }
    }
  }

  template <bool AreRanks, class K>
  void find(const K* keys, std::span<const Pick<K>> picks) {
    if (by_network()) {
      K* const tops = tops_.reserve<K>(tile_.corners);
      if (needs_filling(grid_.cells)) std::fill_n(tops, tile_.corners, top<K>);
      select_by_network<K>(keys, held_.footprint.offsets(), tops, tile_.corners, picks);
    } else if constexpr (AreRanks) {
      if (selection_.method == Method::bisection)
        select_by_bisection(tile_, held_.footprint, keys, picks[0]);
      else select_by_walk(tile_, held_.footprint, keys, ranks_.positions(), picks[0], walk_memory_);
    }
  }

  ORDSTAT_LOOP void find_places(Slot& slot, const Wanted& wanted) {
    const int64_t corners = tile_.corners, cells = grid_.cells;
    const int32_t* counts = held_.counts;
    slot.wanted = &wanted, slot.low = slot.high = nullptr, slot.fractions = nullptr;
    slot.place = wanted.table ? wanted.table->at(cells) : Place{};
    if (wanted.table && !counts) return;

    int32_t* __restrict low = slot.lows.reserve<int32_t>(corners);
    slot.low = slot.high = low, slot.place.fraction = 0;
    if (!wanted.table) {
      int64_t* ranks = given_ranks_.reserve<int64_t>(corners);
      tile_.fetch(wanted.ranks, ranks);
      for (int64_t i = 0; i < corners; ++i)
        low[i] = uint64_t(ranks[i]) < uint64_t(counts ? counts[i] : cells) ? int32_t(ranks[i]) : -1;
    } else if (wanted.is_extreme()) {
      const int32_t fewest = int32_t(lesser(wanted.table->fewest, cells + 1));
      for (int64_t i = 0; i < corners; ++i) low[i] = -(counts[i] < fewest);
    } else if (!wanted.table->has_fractions) {
      wanted.table->visit(counts, corners, [=](int64_t i, Place place) { low[i] = place.low; });
    } else {
      int32_t* __restrict high = slot.highs.reserve<int32_t>(corners);
      double* __restrict fractions = slot.all_fractions.reserve<double>(corners);
      wanted.table->visit(counts, corners, [=](int64_t i, Place place) {
        low[i] = place.low, high[i] = place.high, fractions[i] = place.fraction;
      });
      slot.high = high, slot.fractions = fractions;
    }
  }

  // What is answered if a cell is selected: its value, or its position.
  const void* answer_of_each_cell() {
    if (selection_.gives != Gives::positions) return held_.values.data;
    int64_t* const positions = positions_.reserve<int64_t>(tile_.size);
    tile_.load_positions(positions);
    return positions;
  }

  template <class Rank>
  ORDSTAT_LOOP const void* look_up(const Rank* found, const void* answers, Cells& memory) {
    const int32_t* cell_of = ranks_.positions();
    const void* done = nullptr;
    with_key_type(selection_.gives == Gives::positions ? 8 : grid_.item_size(),
                  [&]<class Item>(Item) {
                    Item* __restrict out = memory.reserve<Item>(tile_.corners);
                    for (int64_t i = 0, size = tile_.corners; i < size; ++i)
                      out[i] = static_cast<const Item*>(answers)[cell_of[found[i]]];
                    done = out;
                  });
    return done;
  }

  template <class K>
  const K* as_values(const K* found, Cells& memory) {
    if (!held_.needs_recoding<K>()) return found;
    K* const values = memory.reserve<K>(tile_.corners);
    Recoder<K>(held_.values).recode(found, tile_.corners, values);
    return values;
  }

  ORDSTAT_APART void write(const Slot& slot, const void* low, const void* high) {
    const Series lows{grid_.type, low, nullptr, tile_.corners};
    const bool keeps_type = lows.is_real() || lows.type == Type::ticks;
    if (selection_.gives == Gives::interpolated && (low != high || !keeps_type)) {
      void* const between = interpolated_.reserve<double>(tile_.corners);
      if (slot.fractions) interpolate(lows, high, slot.fractions, between);
      else interpolate(lows, high, slot.place.fraction, between);
      low = between;
    }
    with_key_type(selection_.answer_size, [&]<class Item>(Item) {
      tile_.store(static_cast<const Item*>(low), slot.wanted->out);
    });
    if (slot.low) mark_gaps(slot);
  }

  ORDSTAT_APART void mark_gaps(const Slot& slot) {
    int32_t signs = slot.low ? 0 : -1;
    for (int64_t i = 0, size = slot.low ? tile_.corners : 0; i < size; ++i) signs |= slot.low[i];
    if (signs >= 0) return;
    const auto mark = [&](Strided array, uint64_t bytes, int size) {
      tile_.each_row(array, [&](char* entry, int64_t stride, int64_t corner, int64_t windows) {
        for (int64_t i = 0; i < windows; ++i)
          if (!slot.low || slot.low[corner + i] < 0)
            std::memcpy(entry + i * stride, &bytes, size), found_gaps = true;
      });
    };
    mark(slot.wanted->out, selection_.gap_mark, selection_.answer_size);
    if (slot.wanted->gaps.data) mark(slot.wanted->gaps, 1, 1);
  }

  const Grid& grid_;
  const Selection& selection_;
  TileValues held_;
  const Tile& tile_;
  TileRanks ranks_;
  WalkMemory walk_memory_;
  Slot slots_[together];
  Cells given_ranks_, tops_, positions_, interpolated_;
  Pacer pacer_;
};

}  // namespace

bool select(const Grid& grid, const Input& input, const Selection& selection, int64_t threads) {
  std::atomic<int64_t> next = 0;
  std::atomic<bool> found_gaps = false;
  share_out(threads, threads, [&](int64_t) {
    Selector selector(grid, input, selection);
    for (int64_t number; (number = next++) < grid.tiles;) selector.select(number);
    if (selector.found_gaps) found_gaps = true;
  });
  return found_gaps;
}

}  // namespace ordstat::local
