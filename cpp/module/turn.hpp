// A structure that changes cannot take two calls at once. Python's locks see to that, and this
// turns a slip there into an error instead of a corrupt heap.
#pragma once

#include <atomic>
#include <cstdint>
#include <stdexcept>

namespace ordstat {

template <class Structure>
struct Exclusive : Structure {
  using Structure::Structure;
  std::atomic_flag busy;
  int64_t turns = 0;  // so far
};

// Holds an `Exclusive` structure for one call, and lets any other be shared.
class Turn {
 public:
  template <class Structure>
  explicit Turn(Structure& structure) {
    if constexpr (requires { structure.busy; }) {
      if (structure.busy.test_and_set()) throw std::runtime_error("the structure is in use");
      busy_ = &structure.busy;
      ++structure.turns;
    }
  }
  Turn(const Turn&) = delete;
  ~Turn() {
    if (busy_) busy_->clear();
  }

 private:
  std::atomic_flag* busy_ = nullptr;
};

}  // namespace ordstat
