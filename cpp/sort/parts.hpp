// Sorts more words than one network should take, on several threads.
//
// A sample gives the bounds of up to 256 parts. Each word is dealt to its part, and each part is
// then sorted on its own, in cache. A sample that misleads only makes some parts long.
#pragma once

#include <array>
#include <vector>

#include "base/threads.hpp"
#include "sort/network.hpp"

namespace ordstat {

class Parts {
 public:
  // A network is quickest just under a power of two, so parts aim at nine tenths of `part_size`.
  Parts(int64_t size, int64_t part_size, int64_t threads)
      : size_(size),
        part_size_(part_size),
        threads_(threads),
        count_(std::min(most, size * 10 / (9 * part_size) + 1)),
        rows_at_once_(std::max(2 * part_size, size / 1024)),
        part_of_(size) {}

  // make(begin, end, out) writes the words of those rows, which are all different.
  template <class Make>
  void sort(uint64_t* words, Make make) {
    find_bounds(make);
    std::vector<Places> next((size_ + rows_at_once_ - 1) / rows_at_once_);
    each_batch(make, [&](int64_t first, const uint64_t* batch, int64_t size) {
      classify(batch, size, &part_of_[first], next[first / rows_at_once_]);
    });
    std::array<int64_t, most + 1> starts{};
    for (int64_t part = 0, place = 0; part < most; starts[++part] = place)
      for (Places& places : next) place += std::exchange(places[part], place);
    each_batch(make, [&](int64_t first, const uint64_t* batch, int64_t size) {
      int64_t* places = next[first / rows_at_once_].data();
      const uint8_t* parts = &part_of_[first];
      if (std::equal(parts + 1, parts + size, parts))
        std::copy_n(batch, size, words + std::exchange(places[*parts], places[*parts] + size));
      else
        for (int64_t i = 0; i < size; ++i) words[places[parts[i]]++] = batch[i];
    });
    part_of_ = {};
    std::atomic<int64_t> taken = 0;
    share_out(threads_, std::min(threads_, count_), [&](int64_t) {
      WordSorter sorter(8 * part_size_);
      for (int64_t part; (part = taken++) < count_; checkpoint())
        sorter.sort(words + starts[part], starts[part + 1] - starts[part]);
    });
  }

 private:
  static constexpr int64_t most = 256, batch_size = 512;
  using Places = std::array<int64_t, most>;

  template <class Make>
  void find_bounds(Make make) {
    const int64_t each = std::clamp<int64_t>(size_ / count_ / 64, 1, 1024), size = each * count_;
    std::vector<uint64_t> sample(size);
    for (int64_t i = 0; i < size; ++i) {
      const uint64_t jitter = uint64_t(i) * 0x9E3779B97F4A7C15 >> 33;  // against periodic data
      const int64_t row =
          std::min<int64_t>(size_ - 1, size_ / size * i + jitter % (size_ / size + 1));
      make(row, row + 1, &sample[i]);
    }
    WordSorter(8 * part_size_).sort(sample.data(), size);
    bounds_.fill(max_word);
    for (int64_t part = 1; part < count_; ++part) bounds_[part] = sample[part * each];
  }

  // Calls visit(first row, words, size). One thread takes all the batches of a piece, in order.
  template <class Make, class Visit>
  void each_batch(Make make, Visit visit) const {
    const auto piece = [&](int64_t begin, int64_t end) {
      uint64_t batch[batch_size];
      for (int64_t first = begin; first < end; first += batch_size) {
        const int64_t size = std::min(batch_size, end - first);
        make(first, first + size, batch);
        visit(first, batch, size);
      }
    };
    share_rows(threads_, size_, piece, rows_at_once_);
  }

  int64_t part_of(uint64_t word) const {
    return std::upper_bound(&bounds_[1], &bounds_[count_], word) - &bounds_[1];
  }

  // So it mostly is where values rise or fall. On others this fails at once.
  bool is_all_in(int64_t part, const uint64_t* words, int64_t size) const {
    const uint64_t low = part ? bounds_[part] : 0, width = bounds_[part + 1] - low;
    return std::all_of(words, words + size, [=](uint64_t word) { return word - low < width; });
  }

  // Eight binary searches at a time, so that none waits for its loads.
  ORDSTAT_LOOP void classify(const uint64_t* words, int64_t size, uint8_t* parts,
                             Places& counts) const {
    if (const int64_t part = part_of(words[0]); is_all_in(part, words, size)) {
      std::fill_n(parts, size, uint8_t(part));
      counts[part] += size;
      return;
    }
    for (int64_t first = 0; first < size; first += 8) {
      uint64_t group[8], found[8] = {};
      unrolled<8>([&](int i) { group[i] = words[std::min(first + i, size - 1)]; });
      for (uint64_t step = std::bit_ceil(uint64_t(count_)) / 2; step; step /= 2)
        unrolled<8>([&](int i) {  // words are below 2 ** 62, so the sign bit compares them
          found[i] += step & ~uint64_t(int64_t(group[i] - bounds_[found[i] + step]) >> 63);
        });
      for (int64_t i = 0; i < std::min<int64_t>(8, size - first); ++i)
        ++counts[parts[first + i] = uint8_t(found[i])];
    }
  }

  int64_t size_, part_size_, threads_, count_, rows_at_once_;
  std::array<uint64_t, most + 1> bounds_;  // the lowest word of each part
  Buffer<uint8_t> part_of_;
};

}  // namespace ordstat
