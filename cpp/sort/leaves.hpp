// Sorts short runs of keys, or leaves, a vector's worth at a time and one in each lane.
//
// Leaves of about one length wait for each other. The network is a table of comparators, so that it
// can be longer than the registers would hold, at the same cost for each step.
#pragma once

#include <span>
#include <vector>

#include "lanes/short_spans.hpp"

namespace ordstat {

template <class K>
class Leaves {
  using V = Vec<K>;
  static constexpr int step = 16;  // between the lengths of the networks

 public:
  // With few lanes, partitioning further is cheaper.
  static constexpr int longest = V::lanes >= 8 ? 96 : 32;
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
        each_comparator(step * (i + 1), [&](int low, int high) {
          all[i].push_back({uint32_t(low * V::lanes), uint32_t(high * V::lanes)});
        });
      return all;
    }();
    return networks[kind];
  }

  ORDSTAT_LOOP void sort(int64_t kind) {
    Queue& queue = queues_[kind];
    alignas(64) K sorted[longest * V::lanes];
    transposing<K>(
        step * (kind + 1), [&](int64_t row, int lane) { return V::load(queue.keys[lane] + row); },
        [&](int64_t row, int i, V keys) { keys.store(sorted + (row + i) * V::lanes); });
    for (const auto [first, second] : network(kind)) {
      V low = V::load(sorted + first), high = V::load(sorted + second);
      order(low, high);
      low.store(sorted + first), high.store(sorted + second);
    }
    for (const Wanted& each : queue.waiting) *each.answer = sorted[each.rank];
    queue.waiting.clear();
    queue.count = 0;
  }

  Queue queues_[kinds];
};

}  // namespace ordstat
