// Lets Ctrl-C stop a long loop. Everything is held by destructors, so stopping is just a throw.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ordstat {

// Throws if the user has asked to stop. The Python module defines it.
void checkpoint();

// Calls work(begin, end) over [0, size) in pieces, with a checkpoint between them.
template <class Work>
void interruptibly(int64_t size, Work work, int64_t piece = 1 << 18) {
  for (int64_t begin = 0; begin < size; begin += piece) {
    if (begin) checkpoint();
    work(begin, std::min(size, begin + piece));
  }
}

}  // namespace ordstat
