// Puts rows in the order of their labels, in a few steps a row: by numbering and counting.
#pragma once

#include <cstring>
#include <random>
#include <vector>

#include "sort/ordering.hpp"

namespace ordstat {

// Numbers items of a fixed size in bytes, such as padded text, in order of first appearance.
class Numbering {
 public:
  Numbering(const char* items, int64_t item_size) : items_(items), item_size_(item_size) {}

  // Returns the position of each number's first item.
  std::vector<int64_t> number(int64_t size, int64_t* numbers) {
    interruptibly(
        size, [&](int64_t begin, int64_t end) { number_some(begin, end, numbers); },
        work_between_checkpoints / (1 + item_size_ / 8) + 1);
    return std::move(firsts_);
  }

 private:
  struct Slot {
    uint64_t hash;
    int64_t number = -1;
  };

  // Each process hashes in its own way, so no order of labels is always slow. No answer shows it.
  static inline const uint64_t seed = std::random_device()() * 0x9E3779B97F4A7C15;

  // Items of up to eight bytes have equal hashes only if they are equal.
  uint64_t hash_of(const char* item) const {
    const auto mixed = [](uint64_t bits) {
      bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
      return (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
    };
    uint64_t hash = seed, word = 0;
    if (item_size_ < 8) return std::memcpy(&word, item, item_size_), mixed(hash ^ word);
    for (int64_t at = 0; at < item_size_ - 8; at += 8) {
      std::memcpy(&word, item + at, 8);
      hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 31);
    }
    std::memcpy(&word, item + item_size_ - 8, 8);
    return mixed(hash ^ word);
  }

  // A few hashes are found first, so that their slots can be fetched side by side.
  ORDSTAT_LOOP void number_some(int64_t begin, int64_t end, int64_t* numbers) {
    constexpr int64_t ahead = 32;
    for (int64_t first = begin; first < end; first += ahead) {
      if (4 * (std::ssize(firsts_) + ahead) > std::ssize(slots_)) grow();
      uint64_t hashes[ahead];
      const int64_t count = std::min(ahead, end - first);
      for (int64_t i = 0; i < count; ++i)
        prefetch(&slots_[(hashes[i] = hash_of(item(first + i))) >> shift_]);
      for (int64_t i = 0; i < count; ++i) numbers[first + i] = number_of(first + i, hashes[i]);
    }
  }

  const char* item(int64_t position) const { return items_ + position * item_size_; }

  int64_t number_of(int64_t position, uint64_t hash) {
    for (size_t at = hash >> shift_;; at = (at + 1) & (slots_.size() - 1)) {
      Slot& slot = slots_[at];
      if (slot.number < 0) {
        slot = {hash, std::ssize(firsts_)};
        firsts_.push_back(position);
        return slot.number;
      }
      if (slot.hash == hash &&
          (item_size_ <= 8 || !std::memcmp(item(firsts_[slot.number]), item(position), item_size_)))
        return slot.number;
    }
  }

  void grow() {
    std::vector<Slot> slots;
    make_blank(slots, std::max<int64_t>(256, 2 * std::ssize(slots_)));
    shift_ = 64 - std::countr_zero(slots.size());
    for (const Slot& slot : slots_) {
      if (slot.number < 0) continue;
      size_t at = slot.hash >> shift_;
      while (slots[at].number >= 0) at = (at + 1) & (slots.size() - 1);
      slots[at] = slot;
    }
    slots_ = std::move(slots);
  }

  const char* items_;
  int64_t item_size_;
  int shift_ = 0;
  std::vector<Slot> slots_;  // at most a quarter are taken
  std::vector<int64_t> firsts_;
};

// Numbers the rows' groups in the order of their labels, with missing labels last. Returns the
// sizes of the groups, that of the missing included; or none, if labels lie further apart than
// their number.
inline std::vector<int64_t> count_groups(const Series& labels, uint32_t* groups) {
  KeyRange range;
  interruptibly(labels.size,
                [&](int64_t begin, int64_t end) { range = widen(range, labels, begin, end); });
  const uint64_t last = range.lowest > range.highest ? 0 : distance(range.lowest, range.highest);
  if (last >= uint64_t(labels.size)) return {};

  std::vector<uint32_t> cells;
  make_blank(cells, last + 2);
  const auto count_some = [&, counts = cells.data()](int64_t begin, int64_t end) {
    uint32_t* __restrict numbers = groups;
    for (int64_t first = begin; first < end; first += 2048) {  // which stay in cache
      const int64_t stop = std::min(end, first + 2048);
      labels.scan(first, stop, [=](int64_t i, Key key, bool absent) {
        numbers[i] = uint32_t(absent ? last + 1 : distance(range.lowest, key));
      });
      for (int64_t i = first; i < stop; ++i) ++counts[lesser<uint64_t>(numbers[i], last + 1)];
    }
  };
  interruptibly(labels.size, count_some);
  std::vector<int64_t> sizes;
  for (uint32_t& cell : cells)
    if (cell || &cell == &cells.back())
      sizes.push_back(std::exchange(cell, uint32_t(sizes.size())));
  if (sizes.size() < cells.size())
    interruptibly(labels.size, [=, numbers = cells.data()](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        groups[i] = numbers[lesser<uint64_t>(groups[i], last + 1)];
    });
  return sizes;
}

// The first row of each of so many groups, or -1. It stops once all have been seen.
inline void first_rows(const uint32_t* groups, int64_t rows, int64_t count, int64_t* out) {
  constexpr uint32_t unseen = top<uint32_t>;
  std::vector<uint32_t> firsts(count + 1, unseen);
  firsts[count] = 0;
  Pacer pacer;
  for (int64_t first = 0, left = count; first < rows && left; first += 256, pacer.spend(256))
    for (int64_t i = first; i < std::min(rows, first + 256); ++i) {
      uint32_t& row = firsts[lesser<int64_t>(groups[i], count)];
      left -= row == unseen, row = lesser(row, uint32_t(i));
    }
  for (int64_t i = 0; i < count; ++i) out[i] = int32_t(firsts[i]);
}

// Gives the rows of each group consecutive slots, from that group's first on.
inline void deal(const uint32_t* groups, int64_t rows, std::vector<uint64_t> firsts,
                 int64_t* slots) {
  interruptibly(rows,
                [=, next = firsts.data(), last = firsts.size() - 1](int64_t begin, int64_t end) {
                  for (int64_t i = begin; i < end; ++i)
                    slots[i] = next[lesser<size_t>(groups[i], last)]++;
                });
}

// Moves each row's item straight to its group's next slot. Going backwards it fills each group from
// its end, so two threads can share the rows with no more counting.
struct Dealer {
  const uint32_t* groups;
  int64_t rows;
  std::vector<uint32_t> ends;  // where each group's next item goes; backwards, the slot after that

  // The slots of a few rows are found first, so that they can be fetched side by side.
  template <class Item, class ItemOf>
  ORDSTAT_LOOP void deal(int64_t first, int64_t stop, int step, ItemOf item_of, Item* out) {
    constexpr int64_t ahead = 64;
    const auto slot_of = [=, groups = groups, next = ends.data(), last = ends.size() - 1,
                          room = uint32_t(rows - 1)](int64_t row) {
      uint32_t& end = next[lesser<size_t>(groups[row], last)];
      return out + lesser<uint32_t>(std::exchange(end, end + step) - (step < 0), room);
    };
    interruptibly(stop - first, [=](int64_t begin, int64_t end) {
      for (int64_t done = begin; done < end; done += ahead) {
        Item* slots[ahead];
        const int64_t count = std::min(ahead, end - done),
                      row = step < 0 ? stop - 1 - done : first + done;
        for (int64_t i = 0; i < count; ++i) prefetch(slots[i] = slot_of(row + i * step));
        for (int64_t i = 0; i < count; ++i) *slots[i] = item_of(row + i * step);
      }
    });
  }
};

}  // namespace ordstat
