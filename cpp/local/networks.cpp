#include "local/networks.hpp"

#include <array>

namespace ordstat::local {
namespace {

constexpr std::array sizes{9, 16, 25, 27, 36, 49};

struct Comparator {
  int low, high;
  bool loads_low, loads_high;  // each input is loaded only once it is needed, to spare registers
};

// The comparators for N inputs. The wires of the next power of two that these leave over count as
// infinities, a few of them negative, so their comparators do nothing.
template <int N>
struct Network {
  static constexpr int wires = std::bit_ceil(unsigned(N)), first_wire = N == 9 || N == 25;

  std::array<Comparator, N * N> comparators{};
  int size = 0;
  bool is_loaded[N]{};

  constexpr Network() { sort(0, 1, wires); }

  constexpr void sort(int first, int step, int count) {
    if (count < 2) return;
    for (int i = 0; i < count; i += 2) add(first + i * step, first + (i + 1) * step);
    sort(first, 2 * step, count / 2);
    sort(first + step, 2 * step, count / 2);
    for (int gap = count / 2; gap > 1; gap /= 2)
      for (int i = 1; i + gap <= count; i += 2) add(first + i * step, first + (i + gap - 1) * step);
  }

  constexpr void add(int low, int high) {
    if ((low -= first_wire) < 0 || (high -= first_wire) >= N) return;
    comparators[size++] = {low, high, !std::exchange(is_loaded[low], true),
                           !std::exchange(is_loaded[high], true)};
  }
};

template <int N>
constexpr Network<N> network;

template <Comparator C, class K>
ORDSTAT_INLINE void compare(const K* const* inputs, int64_t at, Vec<K>* wires) {
  if constexpr (C.loads_low) wires[C.low] = Vec<K>::load(inputs[C.low] + at);
  if constexpr (C.loads_high) wires[C.high] = Vec<K>::load(inputs[C.high] + at);
  order(wires[C.low], wires[C.high]);
}

// The compiler drops the steps that lead to no wire that is read afterwards.
template <int N, class K>
ORDSTAT_INLINE void sort(const K* const* inputs, int64_t at, Vec<K>* wires) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    [[maybe_unused]] const bool steps[] = {
        (compare<network<N>.comparators[I]>(inputs, at, wires), true)...};
  }(std::make_index_sequence<network<N>.size>{});
}

template <int N, class K>
ORDSTAT_LOOP void find_medians(const K* const* inputs, int64_t corners, K* __restrict out) {
  const K* held[N];
  std::copy_n(inputs, N, held);
  for (int64_t at = 0; at < corners; at += Vec<K>::lanes) {
    Vec<K> wires[N];
    sort<N>(held, at, wires);
    wires[N / 2].store(out + at);
  }
}

template <int N, class K>
ORDSTAT_LOOP void sort_lanes(const K* const* inputs, int64_t at, K* __restrict sorted) {
  Vec<K> wires[N];
  sort<N>(inputs, at, wires);
  unrolled<N>([&](int i) { wires[i].store(sorted + i * Vec<K>::lanes); });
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

  const Pick<K>& first = picks[0];
  if (picks.size() == 1 && !first.low && !first.is_pair() && first.place.low == cells / 2) {
    if (cells == 9) return find_medians<9>(inputs, corners, first.found_low);
    if constexpr (network_cells<K> >= 25)
      if (cells == 25) return find_medians<25>(inputs, corners, first.found_low);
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
