// Range questions on a series that is being edited: O(sqrt n) an edit and a question.
//
// Positions are cut into blocks, and the present values, in order, into buckets. A table counts,
// for each block boundary and bucket, the bucket's values before that boundary. Two rows of it,
// corrected for the ragged ends, give a range's count in every bucket; that names the bucket of its
// k-th value, and a scan of that one bucket finds it. All of it is flat and mostly vectorised.
//
// Ranges, insertions and removals go by position, and all else by slot.
//
// Invariants: each present entry is in exactly one bucket, `bucket_of` names it, and the buckets
// listed in `sequence_` are not empty and follow each other in (value, position) order. Every
// other slot has the bucket 0, which is listed and counted nowhere.
#pragma once

#include <stdexcept>
#include <vector>

#include "base/bits.hpp"
#include "base/int128.hpp"
#include "base/spans.hpp"
#include "index/block_table.hpp"
#include "sort/ordering.hpp"

namespace ordstat {

class Grid {
 public:
  // Buckets begin with `bucket_size` values, and are split when they reach twice that. The slots
  // must be plain, and from now on may change only through the grid.
  Grid(const Series& series, Slots& slots, int64_t bucket_size, int64_t sort_piece)
      : series_(series),
        slots_(slots),
        edits_(slots.edits()),
        bucket_size_(bucket_size),
        entries_{slots, {}} {
    if (!slots.is_plain() || slots.capacity() != series.size || bucket_size < 1 ||
        bucket_size > max_length || series.size / bucket_size > max_first_buckets)
      throw std::invalid_argument("these slots and this bucket size do not suit the series");
    bucket_limit_ = 2 * (series.size / bucket_size) + 4;
    make_blank(entries_.bucket_of, series.size);
    buckets_.emplace_back();
    fill_buckets(sort_piece);
    counts_.build(bucket_limit_, One());
  }
  Grid(const Grid&) = delete;

  const Series& series() const { return series_; }
  const Slots& slots() const { return slots_; }
  bool has_sums() const { return !sums_.empty(); }
  bool covers(int64_t, int64_t stop) const {
    return stop <= slots_.length() && edits_ == slots_.edits();
  }

  // Leaves an entry out. Call it before the value there changes.
  void hide(int64_t slot) {
    const int64_t position = position_of(slot);
    const Id id = entries_.bucket_of[slot];
    if (!id) return;
    Bucket& bucket = buckets_[id];
    bucket.erase(bucket.begin() + place_in(bucket, slot));
    if (bucket.empty()) {
      sequence_.erase(std::find(sequence_.begin(), sequence_.end(), id));
      bucket.shrink_to_fit();
    }
    assign(position, slot, 0);
  }

  // Counts an entry, unless its value is missing. Returns false, and does nothing, once all the
  // buckets are used up. That takes about n edits, which pay for building a new grid.
  bool show(int64_t slot) {
    const int64_t position = position_of(slot);
    if (entries_.bucket_of[slot] || series_.missing(slot)) return true;
    if (int64_t(buckets_.size()) + 2 > bucket_limit_) return false;
    if (sequence_.empty()) sequence_.push_back(add_bucket({}));
    const auto [place, at] = find([&, key = series_.key(slot)](Key other_key, int64_t other) {
      return other_key != key ? other_key < key : slots_.position(other) < position;
    });
    Bucket& bucket = buckets_[sequence_[place]];
    bucket.insert(bucket.begin() + at, int32_t(slot));
    assign(position, slot, sequence_[place]);
    if (int64_t(bucket.size()) >= 2 * bucket_size_) split(place);
    return true;
  }

  // Inserts the value in the next slot at a position, and returns what `show` does.
  bool insert(int64_t position) {
    if (!covers(0, 0)) throw std::out_of_range("the grid has missed an edit");
    if (const int64_t block = slots_.insert(position); block >= 0) {
      counts_.split(block, One());
      if (has_sums()) sums_.split(block, Term{series_});
    }
    edits_ = slots_.edits();
    return show(slots_.slot(position));
  }

  void erase(int64_t position) {
    if (position < 0 || position >= slots_.length()) throw std::out_of_range("no such position");
    hide(slots_.slot(position));
    slots_.erase(position);
    edits_ = slots_.edits();
  }

  // A grid has one span, which it moves from range to range.
  class Span {
   public:
    explicit Span(const Grid& grid) : grid_(grid) {}

    void move_to(int64_t start, int64_t stop, bool sums) {
      start_ = start;
      stop_ = stop;
      grid_.counts_.between(start, stop, One(), grid_.buckets_.size(), counts_);
      if (sums) grid_.sums_.between(start, stop, Term{grid_.series_}, counts_.size(), sums_);
      before_.resize(grid_.sequence_.size() + 1);
      int32_t total = 0, *next = before_.data();
      for (const Id id : grid_.sequence_) *++next = total += counts_[id];
    }

    int64_t count() const { return before_.back(); }
    Key key(int64_t k) const { return grid_.series_.key(position(k)); }

    int64_t position(int64_t k) const { return from(k).take(); }  // a slot

    // The slots of the k-th value and the next, which mostly lie close together.
    std::pair<int64_t, int64_t> pair_from(int64_t k) const {
      Members found = from(k);
      const int64_t low = found.take();
      return {low, found.mask ? found.take() : position(k + 1)};
    }

    int64_t count_at_most(Key limit) const {
      if (grid_.sequence_.empty()) return 0;
      const auto [place, end] = grid_.find([=](Key key, int64_t) { return key <= limit; });
      const Bucket& bucket = grid_.buckets_[grid_.sequence_[place]];
      const auto count_among = [&](int64_t first, int64_t stop) {
        int64_t count = 0;
        for (; first < stop; first += 64)
          count += std::popcount(members(&bucket[first], stop - first));
        return count;
      };
      return 2 * end < int64_t(bucket.size())
                 ? before_[place] + count_among(0, end)
                 : before_[place + 1] - count_among(end, bucket.size());
    }

    Int128 sum_of_lowest(int64_t count) const {
      if (!count) return {};
      const int64_t place = place_of(count - 1);
      Int128 total;
      for (int64_t b = 0; b < place; ++b) total += sums_[grid_.sequence_[b]];
      count -= before_[place];
      const Bucket& bucket = grid_.buckets_[grid_.sequence_[place]];
      for (size_t first = 0; count > 0; first += 64)
        each_bit(members(&bucket[first], bucket.size() - first), [&](int i) {
          if (count-- > 0) total += term_at(grid_.series_, bucket[first + i]);
        });
      return total;
    }

   private:
    struct Members {
      const int32_t* slots;
      uint64_t mask;

      int64_t take() { return slots[std::countr_zero(std::exchange(mask, mask & (mask - 1)))]; }
    };

    // The k-th value, and those after it among the same 64 of its bucket.
    Members from(int64_t k) const {
      const int64_t place = place_of(k);
      const Bucket& bucket = grid_.buckets_[grid_.sequence_[place]];
      k -= before_[place];
      for (size_t first = 0;; first += 64) {
        const uint64_t mask = members(&bucket[first], bucket.size() - first);
        if (k < std::popcount(mask))
          return {&bucket[first], mask & ~low_bits(select_bit(mask, int(k)))};
        k -= std::popcount(mask);
      }
    }

    // A mask of which among up to 64 slots lie in the range.
    uint64_t members(const int32_t* slots, int64_t size) const {
      const Slots& layout = grid_.slots_;
      if (size >= 64 && layout.is_plain()) return mask_within(slots, start_, stop_);
      int32_t positions[64];
      size = std::min<int64_t>(size, 64);
      std::fill_n(positions, 64, -1);
      if (layout.is_plain()) std::copy_n(slots, size, positions);
      else
        for (int64_t i = 0; i < size; ++i) positions[i] = layout.listed_position(slots[i]);
      return mask_within(positions, start_, stop_);
    }

    int64_t place_of(int64_t k) const {
      return count_leading(before_.data(), before_.size(), [=](int64_t n) { return n <= k; }) - 1;
    }

    const Grid& grid_;
    int64_t start_ = 0, stop_ = 0;
    std::vector<int32_t> counts_;  // by bucket id
    std::vector<Int128> sums_;     // by bucket id
    std::vector<int32_t> before_;  // by place in the sequence of buckets
  };

  template <bool Sums = false, class Visit>
  void each(const Spans& spans, Visit visit) {
    if (Sums && !has_sums()) sums_.build(bucket_limit_, Term{series_});
    visit_each(spans, [&](int64_t i) { visit(i, span(spans.starts[i], spans.stops[i], Sums)); });
  }

  const Span& span(int64_t start, int64_t stop, bool sums) {
    span_.move_to(start, stop, sums);
    return span_;
  }

  void select(const Spans& spans, const Selections& selections) {
    select_each(*this, spans, selections);
  }

  // Whether the invariants hold, for the tests.
  bool is_sound() const {
    if (!covers(0, 0)) return false;
    const auto& bucket_of = entries_.bucket_of;
    int64_t present = 0, listed = 0, position = 0;
    bool are_placed = true;
    slots_.each(0, slots_.length(), [&](int64_t slot) {
      present += !series_.missing(slot);
      are_placed &= slots_.position(slot) == position && slots_.slot(position) == slot;
      ++position;
    });
    std::pair<Key, int64_t> last{lowest_key, -1};
    for (const Id id : sequence_) {
      if (buckets_[id].empty()) return false;
      for (const int64_t slot : buckets_[id]) {
        const std::pair entry{series_.key(slot), slots_.position(slot)};
        if (bucket_of[slot] != id || series_.missing(slot) || entry <= last) return false;
        last = entry;
        ++listed;
      }
    }
    BlockTable<int32_t> fresh(entries_);
    fresh.build(bucket_limit_, One());
    const int64_t unlisted = std::count(bucket_of.begin(), bucket_of.end(), 0);
    return are_placed && listed == present && listed + unlisted == series_.size &&
           fresh.equals(counts_);
  }

 private:
  using Id = uint16_t;
  using Bucket = std::vector<int32_t>;
  static constexpr int64_t max_first_buckets = 30000;  // twice as many still have an Id each

  struct One {
    int32_t operator()(int64_t) const { return 1; }
  };
  struct Term {
    const Series& series;
    Int128 operator()(int64_t slot) const { return term_at(series, slot); }
  };

  int64_t position_of(int64_t slot) const {
    if (!slots_.is_used(slot) || !covers(0, 0)) throw std::out_of_range("no such entry");
    return slots_.position(slot);
  }

  static int64_t place_in(const Bucket& bucket, int64_t slot) {
    size_t first = 0;
    while (first + 64 < bucket.size() && !mask_within(&bucket[first], slot, slot + 1)) first += 64;
    return std::find(bucket.begin() + first, bucket.end(), slot) - bucket.begin();
  }

  // Where precedes(key, slot) stops being true: a place in the sequence, and one in that bucket.
  template <class Precedes>
  std::pair<int64_t, int64_t> find(Precedes precedes) const {
    return series_.typed([&](auto* values) {
      const auto is_before = [&](int32_t slot) { return precedes(key_of(values[slot]), slot); };
      const int64_t place = count_leading(sequence_.data(), sequence_.size() - 1,
                                          [&](Id id) { return is_before(buckets_[id].back()); });
      const Bucket& bucket = buckets_[sequence_[place]];
      return std::pair{
          place, first_where(0, bucket.size(), [&](int64_t i) { return !is_before(bucket[i]); })};
    });
  }

  void fill_buckets(int64_t sort_piece) {
    Ordering ordering(sort_piece);
    ordering.sort(series_.slice(0, slots_.length()));
    for (int64_t first = 0; first < ordering.present(); first += bucket_size_) {
      Bucket bucket(std::min(bucket_size_, ordering.present() - first));
      for (size_t i = 0; i < bucket.size(); ++i)
        bucket[i] = int32_t(ordering.positions()[first + i]);
      sequence_.push_back(add_bucket(std::move(bucket)));
      checkpoint();
    }
  }

  Id add_bucket(Bucket bucket) {
    const Id id = Id(buckets_.size());
    buckets_.push_back(std::move(bucket));
    for (const int32_t slot : buckets_.back()) entries_.bucket_of[slot] = id;
    return id;
  }

  // Moves an entry from bucket 0 to another, or back.
  void assign(int64_t position, int64_t slot, Id id) {
    const Id old = std::exchange(entries_.bucket_of[slot], id);
    counts_.add(position, id ? id : old, id ? 1 : -1);
    if (has_sums()) sums_.add(position, id ? id : old, term_at(series_, slot).negated_if(!id));
  }

  void split(int64_t place) {
    const Id old = sequence_[place];
    const Id id = add_bucket(Bucket(buckets_[old].begin() + bucket_size_, buckets_[old].end()));
    buckets_[old].resize(bucket_size_);
    buckets_[old].shrink_to_fit();
    sequence_.insert(sequence_.begin() + place + 1, id);
    counts_.move(buckets_[id], old, id, One());
    if (has_sums()) sums_.move(buckets_[id], old, id, Term{series_});
  }

  Series series_;
  Slots& slots_;
  int64_t edits_, bucket_size_, bucket_limit_;
  BucketedSlots entries_;
  std::vector<Id> sequence_;
  std::vector<Bucket> buckets_;
  BlockTable<int32_t> counts_{entries_};
  BlockTable<Int128> sums_{entries_};  // built when a sum is first asked for
  Span span_{*this};
};

}  // namespace ordstat
