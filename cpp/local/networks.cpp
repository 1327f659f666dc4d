#include "local/networks.hpp"

#include <array>

namespace ordstat::local {
namespace {

constexpr std::array sizes{9, 16, 25, 27, 36, 49};

// To spare registers, an input is loaded only once it is needed, and stored as soon as it is final.
struct Comparator {
  int low, high;
  bool loads_low, loads_high, ends_low = false, ends_high = false;
};

// The comparators for N inputs. The wires that these leave over of a power of two count as
// infinities, so their comparators do nothing.
template <int N>
struct Network {
  std::array<Comparator, N * N> comparators{};
  int size = 0;
  bool is_loaded[N]{};

  constexpr Network() {
    sort(0, std::bit_ceil(unsigned(N)));
    bool is_used_later[N]{};
    for (int i = size - 1; i >= 0; --i) {
      comparators[i].ends_low = !std::exchange(is_used_later[comparators[i].low], true);
      comparators[i].ends_high = !std::exchange(is_used_later[comparators[i].high], true);
    }
  }

  constexpr void sort(int first, int count) {
    if (count < 2) return;
    sort(first, count / 2);
    sort(first + count / 2, count / 2);
    merge(first, count, 1);
  }

  constexpr void merge(int first, int count, int step) {
    if (2 * step == count) return add(first, first + step);
    merge(first, count, 2 * step);
    merge(first + step, count, 2 * step);
    for (int i = step; i + step < count; i += 2 * step) add(first + i, first + i + step);
  }

  constexpr void add(int low, int high) {
    if (high >= N) return;
    comparators[size++] = {low, high, !std::exchange(is_loaded[low], true),
                           !std::exchange(is_loaded[high], true)};
  }
};

template <int N>
constexpr Network<N> network;

template <Comparator C, class K, class Take>
ORDSTAT_INLINE bool compare(const K* const* inputs, int64_t at, Vec<K>* wires, Take take) {
  if constexpr (C.loads_low) wires[C.low] = load_once(inputs[C.low] + at);
  if constexpr (C.loads_high) wires[C.high] = load_once(inputs[C.high] + at);
  order(wires[C.low], wires[C.high]);
  if constexpr (C.ends_low) take(C.low, wires[C.low]);
  if constexpr (C.ends_high) take(C.high, wires[C.high]);
  return true;
}

template <int N, class K, class Take, size_t... I>
ORDSTAT_INLINE void sort(const K* const* inputs, int64_t at, Take take, std::index_sequence<I...>) {
  Vec<K> wires[N];
  [[maybe_unused]] const bool steps[]{
      compare<network<N>.comparators[I]>(inputs, at, wires, take)...};
}

// Calls take(rank, keys) for each rank. The compiler drops the steps that lead to none it uses.
template <int N, class K, class Take>
ORDSTAT_INLINE void sort(const K* const* inputs, int64_t at, Take take) {
  sort<N>(inputs, at, take, std::make_index_sequence<network<N>.size>{});
}

template <int N, class K>
ORDSTAT_LOOP void find_medians(const K* const* inputs, int64_t corners, K* out) {
  for (int64_t at = 0; at < corners; at += Vec<K>::lanes)
    sort<N>(inputs, at, [=](int rank, Vec<K> keys) {
      if (rank == N / 2) keys.store(out + at);
    });
}

template <int N, class K>
ORDSTAT_LOOP void sort_lanes(const K* const* inputs, int64_t at, K* sorted) {
  sort<N>(inputs, at, [=](int rank, Vec<K> keys) { keys.store(sorted + rank * Vec<K>::lanes); });
}

template <class K, size_t I = 0>
auto sorter_for(int64_t cells) {
  if constexpr (sizes[I] < network_cells<K>)
    if (cells > sizes[I]) return sorter_for<K, I + 1>(cells);
  return &sort_lanes<sizes[I], K>;
}

// Takes one rank from each lane: the shared one, or else its own.
template <class K>
ORDSTAT_INLINE void take(const K* sorted, int32_t shared, const int32_t* own, int64_t at, K* out) {
  constexpr int lanes = Vec<K>::lanes;
  int32_t differ = 0;
  if (own) {
    shared = own[at];
    ORDSTAT_KEEP_LOOP
    for (int i = 0; i < lanes; ++i) differ |= own[at + i] ^ shared;
  }
  if (!differ) return Vec<K>::load(sorted + greater(shared, 0) * lanes).store(out + at);
  for (int i = 0; i < lanes; ++i) out[at + i] = sorted[greater(own[at + i], 0) * lanes + i];
}

}  // namespace

bool needs_filling(int64_t cells) { return std::ranges::find(sizes, cells) == sizes.end(); }

template <class K>
void select_by_network(const K* keys, std::span<const int32_t> offsets, const K* tops,
                       int64_t corners, std::span<const Pick<K>> picks) {
  const int64_t cells = std::ssize(offsets);
  const K* inputs[network_cells<K>];
  for (int i = 0; i < network_cells<K>; ++i) inputs[i] = i < cells ? keys + offsets[i] : tops;

  if constexpr (network_cells<K> >= 25) {  // the median of 5x5 takes a quarter fewer steps
    const Pick<K>& only = picks[0];
    if (cells == 25 && picks.size() == 1 && !only.low && !only.is_pair() && only.place.low == 12)
      return find_medians<25>(inputs, corners, only.found_low);
  }
  const auto sort = sorter_for<K>(cells);
  alignas(64) K sorted[network_cells<K> * Vec<K>::lanes];
  for (int64_t at = 0; at < corners; at += Vec<K>::lanes) {
    sort(inputs, at, sorted);
    for (const Pick<K>& pick : picks) {
      take(sorted, pick.place.low, pick.low, at, pick.found_low);
      if (pick.is_pair()) take(sorted, pick.place.high, pick.high, at, pick.found_high);
    }
  }
}

#define ORDSTAT_NETWORKS_FOR(K)                                                          \
  template void select_by_network(const K*, std::span<const int32_t>, const K*, int64_t, \
                                  std::span<const Pick<K>>)
ORDSTAT_NETWORKS_FOR(uint8_t);
ORDSTAT_NETWORKS_FOR(uint16_t);
ORDSTAT_NETWORKS_FOR(int32_t);
ORDSTAT_NETWORKS_FOR(int64_t);

}  // namespace ordstat::local
