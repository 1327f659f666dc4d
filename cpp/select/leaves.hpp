// Sorts short runs of keys, or leaves, a vector's worth at a time and one in each lane.
//
// Leaves of about one length wait for each other. The registers hold two blocks of rows. A network
// over the blocks sorts them all, if each of its comparators merges two.
#pragma once

#include <span>
#include <vector>

#include "lanes/short_spans.hpp"

namespace ordstat {

template <class K>
class Leaves {
  using V = Vec<K>;
  static constexpr int block = 8, step = 2 * block;  // which lies between the networks' lengths

 public:
  static constexpr int longest = 96;
  static constexpr int slack = step;  // what is read beyond a leaf

  struct Wanted {
    int64_t rank;
    K* answer;
  };

  // The ranks count from `first`. The answers are complete only after `finish`.
  void add(const K* keys, int64_t size, std::span<const Wanted> wanted, int64_t first) {
    const int64_t kind = (size - 1) / step;
    Queue& queue = queues_[kind];
    K* leaf = queue.keys[queue.count];
    for (int64_t i = 0; i < size; i += step) std::memcpy(leaf + i, keys + i, step * sizeof(K));
    std::fill_n(leaf + size, step, top<K>);
    for (const Wanted& each : wanted)
      queue.waiting.push_back({(each.rank - first) * V::lanes + queue.count, each.answer});
    if (++queue.count == V::lanes) sort(kind);
  }

  void finish() {
    for (int kind = 0; kind < kinds; ++kind)
      if (queues_[kind].count) sort(kind);
  }

 private:
  static constexpr int kinds = longest / step;
  using Network = std::vector<std::array<uint32_t, 2>>;

  struct Queue {
    K keys[V::lanes][longest + step] = {};
    int count = 0;
    std::vector<Wanted> waiting;  // whose ranks count through the sorted lanes
  };

  static const Network& network(int64_t kind) {
    static const auto networks = [] {
      std::array<Network, kinds> all;
      for (int i = 0; i < kinds; ++i)
        each_comparator(2 * (i + 1), [&](int low, int high) {
          all[i].push_back({uint32_t(low * block * V::lanes), uint32_t(high * block * V::lanes)});
        });
      return all;
    }();
    return networks[kind];
  }

  // The first comparators sort each block, and are skipped if they are sorted already.
  template <int Skipped>
  ORDSTAT_INLINE static void order_blocks(K* low, K* high) {
    static constexpr auto pairs = comparator_table<step>();
    const auto row = [=](int i) { return (i < block ? low : high) + i % block * V::lanes; };
    V held[step];
    unrolled<step>([&](int i) { held[i] = V::load(row(i)); });
    unrolled<comparators(step) - Skipped>(
        [&](int i) { order_integers(held[pairs[Skipped + i][0]], held[pairs[Skipped + i][1]]); });
    unrolled<step>([&](int i) { held[i].store(row(i)); });
  }

  ORDSTAT_LOOP void sort(int64_t kind) {
    Queue& queue = queues_[kind];
    alignas(64) K sorted[longest * V::lanes];
    transposing<K>(
        step * (kind + 1), [&](int64_t row, int lane) { return V::load(queue.keys[lane] + row); },
        [&](int64_t row, int i, V keys) { keys.store(sorted + (row + i) * V::lanes); });
    const Network& pairs = network(kind);
    for (int64_t i = 0; i <= kind; ++i) order_blocks<0>(sorted + pairs[i][0], sorted + pairs[i][1]);
    for (size_t i = kind + 1; i < pairs.size(); ++i)
      order_blocks<2 * comparators(block)>(sorted + pairs[i][0], sorted + pairs[i][1]);
    for (const Wanted& each : queue.waiting) *each.answer = sorted[each.rank];
    queue.waiting.clear();
    queue.count = 0;
  }

  Queue queues_[kinds];
};

}  // namespace ordstat
