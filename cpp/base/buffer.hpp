// Uninitialised working memory, aligned for vectors.
//
// Large buffers ask Linux for huge pages, as NumPy's arrays do: faulting in 4 KiB pages can cost
// more than sorting what they hold. NumPy's switch for that, NUMPY_MADVISE_HUGEPAGE=0, holds here
// too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>

#include "base/inlining.hpp"

#if defined(__linux__)
#include <sys/mman.h>
#endif

// Lets AddressSanitizer see where a buffer ends.
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#define ORDSTAT_POISON ASAN_POISON_MEMORY_REGION
#else
#define ORDSTAT_POISON(first, bytes)
#endif

namespace ordstat {

#if defined(MADV_HUGEPAGE)
inline const bool wants_huge_pages = [] {
  const char* const setting = std::getenv("NUMPY_MADVISE_HUGEPAGE");
  return !setting || std::atoi(setting);
}();
#endif

template <class T, bool IsBrief = false>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t size) { reserve(size); }

  // Makes room for `size` items. What was held before may be lost.
  T* reserve(int64_t size) {
    if (size > capacity_) allocate(size);
    return data();
  }

  int64_t bytes() const { return capacity_ * sizeof(T); }
  T* data() const { return items_; }
  T& operator[](int64_t i) const { return data()[i]; }

 private:
  static constexpr size_t huge_page = size_t(2) << 20;

  ORDSTAT_APART void allocate(int64_t size) {
    *this = Buffer();
    size_t bytes = size_t(size) * sizeof(T);
    if (IsBrief && bytes % huge_page >= huge_page / 4) bytes += huge_page - bytes % huge_page;
    // Asking the allocator for the alignment would be a good part of a short call's time.
    const size_t alignment = bytes >= huge_page ? huge_page : 64;
    memory_.reset(new char[bytes + alignment]);
    char* const first = memory_.get() + (0 - uintptr_t(memory_.get())) % alignment;
    ORDSTAT_POISON(memory_.get(), first - memory_.get());
    ORDSTAT_POISON(first + bytes, memory_.get() + alignment - first);
    items_ = reinterpret_cast<T*>(first), capacity_ = size;
#if defined(MADV_HUGEPAGE)
    if (bytes >= huge_page && wants_huge_pages) madvise(data(), bytes, MADV_HUGEPAGE);
#endif
  }

  std::unique_ptr<char[]> memory_;
  T* items_ = nullptr;
  int64_t capacity_ = 0;
};

// A buffer that lives for one call, and so can afford a whole huge page for a good part of one.
template <class T>
using Scratch = Buffer<T, true>;

}  // namespace ordstat
