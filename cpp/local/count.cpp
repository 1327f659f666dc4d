// Counts up to one limit are sums of the cells that pass. With a limit for each window, every cell
// is compared, a window a lane.

#include "local/questions.hpp"

namespace ordstat::local {
namespace {

template <class K>
ORDSTAT_LOOP void count_above(const K* keys, std::span<const int32_t> offsets, const K* limits,
                              int64_t corners, int64_t* __restrict out) {
  using Count = std::make_unsigned_t<K>;
  constexpr int held = slack / sizeof(K), together = 4;
  constexpr int64_t most = 255 / together * together;  // which fits any lane
  Pacer pacer;
  for (int64_t at = 0; at < corners; at += held) {
    std::fill_n(out + at, held, 0);
    for (int64_t first = 0; first < std::ssize(offsets); first += most) {
      Count above[held]{};
      const auto add = [&]<int N>(int64_t i) {
        const K* cells[N];
        unrolled<N>([&](int n) { cells[n] = keys + at + offsets[i + n]; });
        ORDSTAT_KEEP_LOOP
        for (int j = 0; j < held; ++j)
          unrolled<N>([&](int n) { above[j] += cells[n][j] > limits[at + j]; });
      };
      const int64_t stop = lesser<int64_t>(std::ssize(offsets), first + most);
      int64_t i = first;
      for (; i + together <= stop; i += together) add.template operator()<together>(i);
      for (; i < stop; ++i) add.template operator()<1>(i);
      for (int j = 0; j < held; ++j) out[at + j] += above[j];
      pacer.spend(stop - first);
    }
  }
}

class Counter {
 public:
  Counter(const Grid& grid, const Input& input) : grid_(grid), held_(grid, input) {}

  void count(int64_t number, Strided limits, Strided out) {
    held_.load(number);
    const int64_t corners = held_.tile.corners;
    int64_t* const counts = counts_.reserve<int64_t>(corners);
    if (limits.data) with_key_type(grid_.item_size(), [&]<class K>(K) { at_most<K>(limits, counts); });
    else if (held_.counts) std::copy_n(held_.counts, corners, counts);
    else std::fill_n(counts, corners, grid_.cells);
    held_.tile.store(counts, out);
  }

 private:
  template <class K>
  void at_most(Strided given, int64_t* counts) {
    const Tile& tile = held_.tile;
    const bool is_shared = std::count(given.strides, given.strides + tile.last() + 1, 0) > tile.last();
    K* const limits = limits_.reserve<K>(tile.corners);
    if (is_shared) std::memcpy(limits, given.data, sizeof(K));
    else tile.fetch(given, limits);
    Recoder<K>(held_.values).recode(limits, is_shared ? 1 : tile.corners, limits);

    // An absent cell is above any limit but the highest, where the window's own count is lower.
    const K* keys = held_.filled(held_.keys<K>(), top<K>);
    if (is_shared) {
      const auto passes = [=, limit = *limits](int64_t i) { return keys[i] <= limit; };
      std::copy_n(held_.count_where(passes), tile.corners, counts);
    } else {
      count_above(keys, held_.footprint.offsets(), limits, tile.corners, counts);
      for (int64_t i = 0, size = tile.corners; i < size; ++i) counts[i] = grid_.cells - counts[i];
    }
    if (const int32_t* present = held_.counts)
      for (int64_t i = 0, size = tile.corners; i < size; ++i)
        counts[i] = lesser<int64_t>(counts[i], present[i]);
  }

  const Grid& grid_;
  TileValues held_;
  Cells limits_, counts_;
};

}  // namespace

void count(const Grid& grid, const Input& input, Strided limits, Strided out) {
  Counter counter(grid, input);
  for (int64_t number = 0; number < grid.tiles; ++number) counter.count(number, limits, out);
}

}  // namespace ordstat::local
