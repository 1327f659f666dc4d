// Keeps a guess that goes on failing from costing much: it gets a try only at each power of two.
#pragma once

#include <bit>
#include <cstdint>

namespace ordstat {

class Tries {
 public:
  bool is_due() { return std::has_single_bit(++since_success_); }
  bool note(bool succeeded) {
    if (succeeded) since_success_ = 0;
    return succeeded;
  }

 private:
  uint64_t since_success_ = 0;
};

}  // namespace ordstat
