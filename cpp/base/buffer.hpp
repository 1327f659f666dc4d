// Uninitialised working memory, aligned for vectors.
//
// Large buffers ask Linux for huge pages, as NumPy's arrays do: faulting in 4 KiB pages can cost
// more than sorting what they hold.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace ordstat {

template <class T, bool IsBrief = false>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t size) { reserve(size); }

  // Makes room for `size` items. What was held before may be lost.
  T* reserve(int64_t size) {
    if (size <= capacity_) return data();
    items_.reset();
    capacity_ = 0;
    size_t bytes = size_t(size) * sizeof(T);
    if (IsBrief && bytes % huge_page >= huge_page / 4) bytes += huge_page - bytes % huge_page;
    const std::align_val_t alignment{bytes >= huge_page ? huge_page : 64};
    items_ = {static_cast<T*>(::operator new(bytes, alignment)), Release{alignment}};
    capacity_ = size;
#if defined(MADV_HUGEPAGE)
    if (bytes >= huge_page) madvise(data(), bytes, MADV_HUGEPAGE);
#endif
    return data();
  }

  T* data() const { return items_.get(); }
  T& operator[](int64_t i) const { return data()[i]; }

 private:
  static constexpr size_t huge_page = size_t(2) << 20;

  struct Release {
    std::align_val_t alignment;
    void operator()(T* items) const { ::operator delete(items, alignment); }
  };

  std::unique_ptr<T, Release> items_;
  int64_t capacity_ = 0;
};

// A buffer that lives for one call, and so can afford a whole huge page for a good part of one.
template <class T>
using Scratch = Buffer<T, true>;

}  // namespace ordstat
