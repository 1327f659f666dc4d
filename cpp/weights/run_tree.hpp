// A tree of wide nodes over weighted rows, which grows only where questions lead.
//
// A node has some rows, in their order. Its table cuts their values into 64 bins at the quantiles
// of a sample, and holds each bin's running weight at every few rows. So any range's weight in each
// bin is the difference of two lines of the table, mended by the rows near its ends. A value that
// is common gets a bin to itself, and a search ends there. Any other bin has a child, with its
// rows. Nothing is ever sorted: a range of few rows is searched as it lies.
//
// Tables, and a table's children, are made at their first use, without a lock. If two threads make
// the same one, the later is thrown away.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "base/buffer.hpp"
#include "base/search.hpp"
#include "weights/means.hpp"

namespace ordstat {

// Something that is made when it is first asked for, and that threads may share.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  ~Lazy() { delete made_.load(); }

  template <class... Arguments>
  const T& get(const Arguments&... arguments) const {
    T* known = made_.load(std::memory_order_acquire);
    return known ? *known : make(arguments...);
  }

  int64_t bytes() const {
    const T* known = made_.load(std::memory_order_acquire);
    return known ? sizeof(T) + known->bytes() : 0;
  }

 private:
  template <class... Arguments>
  ORDSTAT_APART const T& make(const Arguments&... arguments) const {
    auto fresh = std::make_unique<T>(arguments...);
    T* known = nullptr;
    return made_.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
  }

  mutable std::atomic<T*> made_ = nullptr;
};

// What all the nodes of a tree share. One word holds only whole weights, as they are.
template <class A>
struct RunScale {
  bool are_real;
  int unit;        // floats count in units of 2 ** unit
  int splitters;   // from 2 to 63
  int block_bits;  // a table has a line for each 2 ** block_bits rows

  A amount_of(uint64_t word) const {
    if (sizeof(A) == 8 || !are_real) return {{word}};
    const Binary weight = Binary::of_double(word);
    return A::of({weight.mantissa, weight.exponent - unit});
  }

  int64_t most_unbinned() const { return int64_t(2) << block_bits; }
};

template <class A>
class RunNode;
template <class A>
class RunChildren;

template <class A>
class RunTable {
 public:
  static constexpr int bins = 64;
  using Histogram = std::array<A, bins + 1>;  // the last bin is for rows that do not count

  explicit RunTable(const RunNode<A>& node) : node_(node), bits_(node.scale.block_bits) {
    const int64_t size = node.values.size;
    choose_splitters();
    bins_.reserve(size), before_.reserve(((size >> bits_) + 1) * bins);
    interruptibly(size, [&](int64_t begin, int64_t end) { classify(begin, end); });
    Histogram running{};
    Pacer pacer;
    for (int64_t line = 0; line <= size >> bits_; ++line, pacer.spend(int64_t(1) << bits_)) {
      std::copy_n(running.begin(), bins, &before_[line * bins]);
      tally<true>(running, line << bits_, std::min(size, (line + 1) << bits_));
    }
  }

  int64_t bytes() const { return bins_.bytes() + before_.bytes() + children_.bytes(); }

  // A bin has the keys above the `highest` of the bin before it, up to its own.
  Key highest(int bin) const { return highest_[bin]; }
  ORDSTAT_INLINE int bin_of(Key key) const {
    const int first = 8 * std::popcount(mask_below<8>(each_eighth_, key));
    return first + std::popcount(mask_below<8>(highest_ + first, key));
  }
  const uint8_t* bins_of_rows() const { return bins_.data(); }
  // If the bin has room for only one key, a row of the whole series that has it; or else -1.
  int64_t only_value(int bin) const { return examples_[bin]; }
  const RunChildren<A>& children() const { return children_.get(node_, *this); }

  // Starts to fetch what `weigh` will read for one end of a range.
  void expect(int64_t place) const {
    const char* line = reinterpret_cast<const char*>(&before(nearest_line(place), 0));
    unrolled<8>([&](int i) { prefetch(line + 64 * i); });
    prefetch(bins_.data() + place);
  }

  ORDSTAT_LOOP void weigh(int64_t start, int64_t stop, Histogram& weights) const {
    const int64_t first = nearest_line(start), last = nearest_line(stop);
    for (int bin = 0; bin < bins; ++bin) weights[bin] = before(last, bin) - before(first, bin);
    tally<true>(weights, start, first << bits_), tally<false>(weights, first << bits_, start);
    tally<true>(weights, last << bits_, stop), tally<false>(weights, stop, last << bits_);
  }

  // The place of the bin's row that has this unit, counted from `start`; or else `stop`.
  int64_t place_with(int bin, int64_t start, int64_t stop, A unit) const {
    const int64_t first = start >> bits_;
    for (int64_t i = first << bits_; i < start; ++i) unit = unit + amount_in(bin, i);
    const auto since = [&](int64_t line) { return before(line, bin) - before(first, bin); };
    const auto passes = [&](int64_t line) { return unit < since(line); };
    const int64_t line = first_where(first + 1, (stop >> bits_) + 1, passes) - 1;
    A through = since(line);
    for (int64_t i = line << bits_; i < stop; ++i)
      if (unit < (through = through + amount_in(bin, i))) return i;
    return stop;
  }

 private:
  static constexpr int sampled = 512, piece = 256;

  const A& before(int64_t line, int bin) const { return before_[line * bins + bin]; }
  A amount_in(int bin, int64_t i) const { return node_.amount(i).kept_if(bins_[i] == bin); }

  int64_t nearest_line(int64_t place) const {
    return std::min(place + (int64_t(1) << bits_) / 2, node_.values.size) >> bits_;
  }

  template <bool Adds>
  void tally(Histogram& weights, int64_t start, int64_t stop) const {
    const uint8_t* const of_row = bins_.data();
    const uint64_t* const words = node_.weights;
    const RunScale<A> scale = node_.scale;
    for (int64_t i = start; i < stop; ++i) {
      A& weight = weights[of_row[i]];
      weight = Adds ? weight + scale.amount_of(words[i]) : weight - scale.amount_of(words[i]);
    }
  }

  // A key that is two of the quantiles gets a splitter on either side. So every child has fewer
  // distinct keys than its parent, if the sample has any.
  void choose_splitters() {
    std::vector<std::pair<Key, int64_t>> sample;
    uint64_t random = node_.values.size;
    for (int i = 0; i < sampled; ++i) {
      random = random * 6364136223846793005 + 1442695040888963407;
      const int64_t place = (random >> 32) * node_.values.size >> 32;
      if (node_.weights[place] && !node_.values.missing(place))
        sample.emplace_back(node_.values.key(place), node_.row(place));
    }
    std::sort(sample.begin(), sample.end());
    std::fill_n(highest_, bins, highest_key), std::fill_n(examples_, bins, -1);
    const int count = sample.empty() ? 0 : node_.scale.splitters;
    const auto quantile = [&](int i) { return sample[(i + 1) * sample.size() / (count + 1)]; };
    for (int bin = 0; bin < count; ++bin) {
      const auto [key, row] = quantile(bin);
      const bool repeats = bin + 1 < count && quantile(bin + 1).first == key && key > lowest_key;
      highest_[bin] = key - repeats;
      const bool is_alone = key == lowest_key || (bin && highest_[bin - 1] == key - 1);
      if (is_alone && !repeats) examples_[bin] = row;
    }
    for (int i = 0; i < 8; ++i) each_eighth_[i] = highest_[8 * i + 7];
  }

  ORDSTAT_LOOP void classify(int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += piece) {
      Key keys[piece];
      uint8_t are_left_out[piece];
      const int64_t size = std::min<int64_t>(piece, end - first);
      node_.values.scan(first, first + size,
                        [&, weights = node_.weights](int64_t i, Key key, bool absent) {
                          keys[i - first] = key, are_left_out[i - first] = absent | !weights[i];
                        });
      uint8_t* const out = &bins_[first];
      for (int64_t i = 0; i < size; ++i) out[i] = uint8_t(bin_of(keys[i]));
      for (int64_t i = 0; i < size; ++i) out[i] = are_left_out[i] ? uint8_t(bins) : out[i];
    }
  }

  const RunNode<A>& node_;
  int bits_;
  Key highest_[bins], each_eighth_[8];
  int64_t examples_[bins];
  Buffer<uint8_t> bins_;  // of each row
  Buffer<A> before_;
  Lazy<RunChildren<A>> children_;
};

// It borrows its arrays. The root has no `rows`, which are those of the whole series.
template <class A>
class RunNode {
 public:
  RunNode(const Series& series, const uint64_t* words, RunScale<A> shared,
          const int32_t* rows = nullptr)
      : values(series), weights(words), scale(shared), rows_(rows) {}

  int64_t bytes() const { return table_.bytes() + means_.bytes(); }
  A amount(int64_t place) const { return scale.amount_of(weights[place]); }
  int64_t row(int64_t place) const { return rows_ ? rows_[place] : place; }

  const RunTable<A>& table() const { return table_.get(*this); }
  const Means& means() const { return means_.get(values, Weights{weights, scale.are_real}, true); }

  Series values;
  const uint64_t* weights;
  RunScale<A> scale;

 private:
  const int32_t* rows_;
  Lazy<RunTable<A>> table_;
  Lazy<Means> means_;
};

// A copy of a node's rows, bin by bin, without those of the bins that have only one value.
template <class A>
class RunChildren {
  static constexpr int bins = RunTable<A>::bins;
  using Places = std::array<int32_t, bins + 1>;

 public:
  RunChildren(const RunNode<A>& parent, const RunTable<A>& table)
      : bits_(parent.scale.block_bits + 3) {
    Places steps{};
    for (int bin = 0; bin < bins; ++bin) steps[bin] = table.only_value(bin) < 0;
    const Places sizes = count(table.bins_of_rows(), parent.values.size, steps);
    int32_t size = 0;
    for (int bin = 0; bin <= bins; ++bin) firsts_[bin] = size, size += sizes[bin] + !steps[bin];
    rows_.reserve(size), weights_.reserve(size),
        values_.reserve(size * int64_t(parent.values.item_size()));
    parent.values.typed([&](auto* values) { deal(parent, values, table.bins_of_rows(), steps); });
    const Series all{parent.values.type, values_.data(), nullptr, size};
    for (int bin = 0; bin < bins; ++bin) {
      const int64_t first = firsts_[bin];
      nodes_[bin].emplace(all.slice(first, first + sizes[bin]), weights_.data() + first,
                          parent.scale, rows_.data() + first);
    }
  }

  int64_t bytes() const {
    int64_t total = rows_.bytes() + weights_.bytes() + values_.bytes() + before_.bytes();
    for (const auto& node : nodes_) total += node->bytes();
    return total;
  }

  const RunNode<A>& operator[](int bin) const { return *nodes_[bin]; }

  // How many of a child's rows come before a row of the whole series, given how many of the
  // parent's do.
  int64_t place_of(int bin, int64_t row, int64_t in_parent) const {
    const int64_t line = in_parent >> bits_, first = before_[line][bin];
    return first + count_leading(rows_.data() + firsts_[bin] + first,
                                 before_[line + 1][bin] - first,
                                 [=](int32_t each) { return each < row; });
  }

 private:
  ORDSTAT_LOOP Places count(const uint8_t* of_row, int64_t size, const Places steps) {
    Places sizes{};
    Pacer pacer;
    before_.reserve((size >> bits_) + 2)[0] = sizes;
    for (int64_t line = 0; line <= size >> bits_; ++line, pacer.spend(int64_t(1) << bits_)) {
      Places seen[4] = {};  // neighbours often share a bin, and should not wait for each other
      const int64_t stop = std::min(size, (line + 1) << bits_);
      for (int64_t i = line << bits_; i < stop; ++i) ++seen[i & 3][of_row[i]];
      for (const Places& each : seen)
        for (int bin = 0; bin < bins; ++bin) sizes[bin] += each[bin] * steps[bin];
      before_[line + 1] = sizes;
    }
    return sizes;
  }

  // A bin whose step is 0 has one place, to which all its rows are written in vain.
  template <class T>
  ORDSTAT_LOOP void deal(const RunNode<A>& parent, const T* values, const uint8_t* of_row,
                         const Places steps) {
    Places next = firsts_;
    T* const dealt = reinterpret_cast<T*>(values_.data());
    uint64_t* const weights = weights_.data();
    int32_t* const rows = rows_.data();
    interruptibly(parent.values.size, [&, given = parent.weights](int64_t i, int64_t end) {
      for (; i < end; ++i) {
        const int bin = of_row[i];
        const int32_t to = std::exchange(next[bin], next[bin] + steps[bin]);
        dealt[to] = values[i], weights[to] = given[i], rows[to] = int32_t(parent.row(i));
      }
    });
  }

  int bits_;
  Places firsts_;
  Buffer<Places> before_;  // how many rows each bin has before every 2 ** bits_ of the parent's
  Buffer<int32_t> rows_;
  Buffer<uint64_t> weights_;
  Buffer<char> values_;
  std::optional<RunNode<A>> nodes_[bins];
};

}  // namespace ordstat
