// Lets Ctrl-C stop a long loop. Everything is held by destructors, so stopping is just a throw.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace ordstat {

// Throws if the user has asked to stop. The Python module defines it.
void checkpoint();

// Work is counted in steps of a few nanoseconds.
constexpr int64_t work_between_checkpoints = 1 << 18, tree_step = 64;

// For a loop whose turns vary in length: makes a checkpoint whenever enough work has added up.
class Pacer {
 public:
  void spend(int64_t work) {
    if ((spent_ += work) < work_between_checkpoints) return;
    spent_ = 0;
    checkpoint();
  }

 private:
  int64_t spent_ = 0;
};

// Calls work(begin, end) over [0, size) in pieces, with a checkpoint between them.
template <class Work>
void interruptibly(int64_t size, Work work, int64_t piece = work_between_checkpoints) {
  for (int64_t begin = 0; begin < size; begin += piece) {
    if (begin) checkpoint();
    work(begin, std::min(size, begin + piece));
  }
}

// Makes `items` so many blank ones. Touching fresh memory can take seconds.
template <class T>
void make_blank(std::vector<T>& items, int64_t size) {
  items.clear();
  items.reserve(size);
  interruptibly(size, [&](int64_t, int64_t end) { items.resize(end); });
}

}  // namespace ordstat
