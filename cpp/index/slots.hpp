// Which slot of its arrays holds each position of an edited sequence: O(sqrt n) an insertion.
//
// An entry keeps its slot for life, so that nothing else has to move. Positions are cut into
// blocks. Until something is inserted or removed before the end, the layout is plain: a position is
// its own slot, and nothing is stored. From then on each block lists its slots, and a full one is
// split in two.
// Invariant: `home_` of each used slot names its block and its place in that block's list.
#pragma once

#include <numeric>
#include <stdexcept>
#include <vector>

#include "base/interrupt.hpp"
#include "base/search.hpp"
#include "base/series.hpp"

namespace ordstat {

class Slots {
 public:
  Slots(int64_t length, int64_t capacity, int64_t block_size)
      : length_(length), capacity_(capacity), block_size_(block_size) {
    if (length < 0 || length > capacity || capacity > max_length || block_size < 1 ||
        block_size > 3 * most / 4 || capacity / block_size > 3 * most / 4)
      throw std::invalid_argument("these sizes do not suit a sequence");
    blocks_ = capacity / block_size + 1;
    block_limit_ = std::min(most, 2 * blocks_ + 2);
  }

  int64_t length() const { return length_; }
  int64_t capacity() const { return capacity_; }
  int64_t blocks() const { return blocks_; }
  int64_t edits() const { return edits_; }
  bool is_plain() const { return lists_.empty(); }

  // Slots or blocks run out after about n insertions, which pay for laying the sequence out again.
  bool has_room() const { return length_ < capacity_ && blocks_ < block_limit_; }
  int64_t next_slot() const { return is_plain() ? length_ : spare_.back(); }

  int64_t slot(int64_t position) const {
    if (is_plain()) return position;
    const int64_t block = block_at(position);
    return lists_[order_[block]][position - start_of(block)];
  }

  bool is_used(int64_t slot) const {
    if (slot < 0 || slot >= (is_plain() ? length_ : capacity_)) return false;
    if (is_plain()) return true;
    const auto [id, place] = home_[slot];
    return place < lists_[id].size() && lists_[id][place] == slot;
  }

  int64_t position(int64_t slot) const { return is_plain() ? slot : listed_position(slot); }
  int32_t listed_position(int64_t slot) const {
    return starts_[home_[slot].list] + home_[slot].place;
  }

  // Blocks count in the order of their positions. The one past the last starts at the end.
  int64_t start_of(int64_t block) const {
    if (is_plain()) return std::min(length_, block * block_size_);
    return block < blocks_ ? starts_[order_[block]] : length_;
  }

  // The last block that starts at or before a position.
  int64_t block_at(int64_t position) const {
    if (is_plain()) return position / block_size_;
    return count_leading(order_.data(), blocks_, [&](Id id) { return starts_[id] <= position; }) -
           1;
  }

  // Calls visit(slot) for the positions [start, stop).
  template <class Visit>
  void each(int64_t start, int64_t stop, Visit visit) const {
    if (is_plain() || start >= stop) {
      for (int64_t i = start; i < stop; ++i) visit(i);
      return;
    }
    for (int64_t block = block_at(start); start < stop; ++block) {
      const int64_t first = start_of(block), end = std::min(stop, start_of(block + 1));
      const int32_t* list = lists_[order_[block]].data();
      for (; start < end; ++start) visit(list[start - first]);
    }
  }

  // Gives `next_slot` this position. Returns the block that had to be split first, or -1.
  int64_t insert(int64_t position) {
    if (position < 0 || position > length_ || !has_room())
      throw std::out_of_range("no such position, or no room");
    if (position < length_) make_lists();
    if (is_plain()) return ++length_, ++edits_, -1;
    const int64_t found = position ? block_at(position - 1) : block_at(0);
    const bool splits =
        int64_t(lists_[order_[found]].size()) >= std::min(2 * block_size_, most - 1);
    if (splits) split(found);
    const int64_t block = found + (splits && position > start_of(found + 1));
    List& list = lists_[order_[block]];
    const int64_t place = position - start_of(block);
    if (list.size() == list.capacity()) list.reserve(list.size() * 9 / 8 + 1);
    list.insert(list.begin() + place, spare_.back());
    spare_.pop_back();
    shift(block, place, 1);
    return splits ? found : -1;
  }

  // Takes the next slots as the last positions, all at once. The layout must be plain.
  void extend(int64_t count) {
    if (!is_plain() || count < 0 || count > capacity_ - length_) throw std::out_of_range("no room");
    length_ += count, ++edits_;
  }

  void erase(int64_t position) {
    if (position < 0 || position >= length_) throw std::out_of_range("no such position");
    if (position < length_ - 1) make_lists();
    if (is_plain()) return void((--length_, ++edits_));
    const int64_t block = block_at(position), place = position - start_of(block);
    List& list = lists_[order_[block]];
    spare_.push_back(list[place]);
    list.erase(list.begin() + place);
    shift(block, place, -1);
  }

 private:
  using Id = uint16_t;
  using List = std::vector<int32_t>;
  static constexpr int64_t most = 1 << 16;  // of blocks, and of places in one

  struct Home {
    Id list, place;
  };

  void make_lists() {
    if (!is_plain()) return;
    std::vector<List> lists(block_limit_);
    make_blank(home_, capacity_);
    order_.assign(blocks_, 0), starts_.assign(block_limit_, 0), spare_.clear();
    order_.reserve(block_limit_);
    Pacer pacer;
    for (int64_t block = 0; block < blocks_; ++block) {
      order_[block] = Id(block), starts_[block] = int32_t(start_of(block));
      lists[block].resize(start_of(block + 1) - start_of(block));
      std::iota(lists[block].begin(), lists[block].end(), starts_[block]);
      for (const int32_t slot : lists[block]) home_[slot] = {Id(block), Id(slot - starts_[block])};
      pacer.spend(block_size_);
    }
    spare_.reserve(capacity_);  // so that erasing cannot fail
    for (int64_t slot = capacity_ - 1; slot >= length_; --slot) spare_.push_back(int32_t(slot));
    lists_ = std::move(lists);
  }

  void rehouse(Id id, int64_t first) {
    const List& list = lists_[id];
    for (size_t place = first; place < list.size(); ++place) home_[list[place]] = {id, Id(place)};
  }

  // Follows a change in the length of a block, at this place.
  void shift(int64_t block, int64_t place, int change) {
    rehouse(order_[block], place);
    for (int64_t later = block + 1; later < blocks_; ++later) starts_[order_[later]] += change;
    length_ += change, ++edits_;
  }

  void split(int64_t block) {
    const Id old = order_[block], id = Id(blocks_);
    const size_t kept = lists_[old].size() / 2;
    lists_[id].reserve(lists_[old].size());  // so that the insertion that follows cannot fail
    lists_[id].assign(lists_[old].begin() + kept, lists_[old].end());
    lists_[old].resize(kept);
    starts_[id] = int32_t(starts_[old] + kept);
    order_.insert(order_.begin() + block + 1, id);
    ++blocks_;
    rehouse(id, 0);
  }

  int64_t length_, capacity_, block_size_, blocks_, block_limit_, edits_ = 0;
  std::vector<List> lists_;      // by id
  std::vector<int32_t> starts_;  // by id
  std::vector<Id> order_;        // the id of each block
  std::vector<Home> home_;       // by slot
  std::vector<int32_t> spare_;
};

}  // namespace ordstat
