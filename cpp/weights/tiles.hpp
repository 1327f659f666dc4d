// Weighted spans that slide: a window moves through a sorted tile, and marks follow its answers.
//
// A mark walks from one member of the window to the next. To keep a long walk short, the weight of
// each word of 64 ranks is kept too, and that of each 32 words, and so on up.
// Weights that need several words are first tried in one, rounded down. That settles every answer
// which lies clear of a tie, and the exact weights take over at the first that does not.
// Invariant: a mark's `below` is the weight of the window's ranks under its `rank`.
#pragma once

#include "base/threads.hpp"
#include "sliding/sliding.hpp"
#include "weights/shares.hpp"

namespace ordstat {

template <class A, int Marks>
class WeightedWindow {
 public:
  // Empty, at the tile's start. `weights` are by rank.
  WeightedWindow(const Tile& tile, const uint64_t* weights, WeightScale scale,
                 Buffer<uint64_t>& memory)
      : tile_(tile), ranking_(tile.ranking()), weights_(weights), scale_(scale) {
    const int64_t words = tile.size() / 64 + 1;
    int64_t nodes = 0;
    for (int64_t count = words; !levels_ || count > 4; count = (count >> fan_bits) + 1)
      level_start_[levels_++] = std::exchange(nodes, nodes + count);
    const int64_t blank = words + nodes * width;
    members_ = memory.reserve(blank + (keeps_amounts ? tile.size() * width : 0));
    std::fill_n(members_, blank, 0);
    totals_ = reinterpret_cast<A*>(members_ + words);
    amounts_ = totals_ + nodes;
    for (int64_t rank = 0; keeps_amounts && rank < tile.size(); ++rank)
      amounts_[rank] = scale.amount_of<A>(weights[rank]);
    start_ = stop_ = tile.start();
  }

  // Lets an empty window take the whole tile. By rank, that reads and writes memory in order.
  ORDSTAT_APART void take_all() {
    Pacer pacer;
    for (int64_t word = 0; 64 * word < tile_.size(); ++word, pacer.spend(64)) {
      A sum{};
      for (int64_t rank = 64 * word; rank < lesser(tile_.size(), 64 * word + 64); ++rank)
        sum = sum + amount(rank), members_[word] |= uint64_t(1) << rank % 64;
      for (int level = 0; level < levels_; ++level) node(level, word) = node(level, word) + sum;
      total_ = total_ + sum;
    }
    stop_ += tile_.size();
  }

  ORDSTAT_INLINE void move_to(int64_t start, int64_t stop) {
    advance(
        start_, stop_, start, stop, [this](int64_t at) { update<true>(at); },
        [this](int64_t at) { update<false>(at); });
  }

  A total() const { return total_; }
  int64_t position(int64_t rank) const { return ranking_.position(rank); }
  Key key(int64_t rank) const { return tile_.key(rank); }

  int64_t rank_at(A unit, int which) {
    Mark& mark = marks_[which];
    int64_t word = mark.rank / 64;
    uint64_t bits = members_[word] & low_bits(mark.rank % 64);
    if (unit < mark.below) {
      do {
        while (!bits) bits = members_[word = skip_back(word, mark.below, unit)];
        const int bit = 63 - std::countl_zero(bits);
        bits ^= uint64_t(1) << bit;
        mark.rank = word * 64 + bit;
        mark.below = mark.below - amount(mark.rank);
      } while (unit < mark.below);
      return mark.rank;
    }
    for (bits ^= members_[word];; bits &= bits - 1) {
      while (!bits) bits = members_[word = skip_ahead(word + 1, mark.below, unit)];
      mark.rank = word * 64 + std::countr_zero(bits);
      const A through = mark.below + amount(mark.rank);
      if (unit < through) return mark.rank;
      mark.below = through;
    }
  }

  bool is_coarse() const { return scale_.is_coarse(); }
  bool is_tired() const { return is_in_doubt_; }

  // The position at a share of the coarse total. Each weight, and the product, may be a little off.
  int64_t position_near(double share)
    requires(sizeof(A) == 8)
  {
    const uint64_t slack = 2 * tile_.size() + 4096,
                   unit = int64_t(share * double(int64_t(total_.word[0])));
    if ((is_in_doubt_ = unit >= total_.word[0])) return -1;
    const int64_t rank = rank_at(A{{unit}}, 0);
    const uint64_t within = unit - marks_[0].below.word[0];
    is_in_doubt_ = (within < slack) | (amount(rank).word[0] - within < slack);
    return position(rank);
  }

  int64_t rank_after(int64_t rank, A unit) {
    return unit < marks_[0].below + amount(rank) ? rank : rank_at(unit, 0);
  }

  A weight_at_most(Key limit) { return weight_below(tile_.ranks_at_most(limit), 0); }

  A weight_below(int64_t rank, int which) {
    Mark& mark = marks_[which];
    const int64_t word = rank / 64;
    if (mark.rank / 64 != word) {
      mark = {word * 64, {}};
      for (int level = 0; level < levels_; ++level) {
        const int64_t node = word >> fan_bits * level;
        for (int64_t i = level + 1 < levels_ ? node >> fan_bits << fan_bits : 0; i < node; ++i)
          mark.below = mark.below + totals_[level_start_[level] + i];
      }
    }
    each_bit(members_[word] & (low_bits(rank % 64) ^ low_bits(mark.rank % 64)), [&](int bit) {
      const A passed = amount(word * 64 + bit);
      mark.below = rank > mark.rank ? mark.below + passed : mark.below - passed;
    });
    mark.rank = rank;
    return mark.below;
  }

 private:
  static constexpr int fan_bits = 5, width = sizeof(A) / 8;
  static constexpr bool keeps_amounts = width <= 2;

  struct Mark {
    int64_t rank = 0;
    A below;
  };

  A amount(int64_t rank) const {
    return keeps_amounts ? amounts_[rank] : scale_.amount_of<A>(weights_[rank]);
  }

  A& node(int level, int64_t word) const {
    return totals_[level_start_[level] + (word >> fan_bits * level)];
  }

  template <bool Enters>
  ORDSTAT_INLINE void update(int64_t position) {
    const uint64_t rank = ranking_.rank(position);
    const A change = Enters ? amount(rank) : A{} - amount(rank);
    members_[rank / 64] ^= uint64_t(1) << rank % 64;
    total_ = total_ + change;
    totals_[rank / 64] = totals_[rank / 64] + change;
    for (int level = 1; level < levels_; ++level)
      node(level, rank / 64) = node(level, rank / 64) + change;
    for (Mark& mark : marks_) mark.below = mark.below + change.kept_if(int64_t(rank) < mark.rank);
  }

  bool begins_node(int level, int64_t word) const {
    return level < levels_ && !(word & low_bits(fan_bits * level));
  }

  // From the start of a word, on to the word that holds the unit. `below` follows to its start.
  int64_t skip_ahead(int64_t word, A& below, A unit) const {
    for (int level = 0; level >= 0;) {
      const A through = below + node(level, word);
      if (unit < through) --level;
      else below = through, word += 1 << fan_bits * level, level += begins_node(level + 1, word);
    }
    return word;
  }

  // From the start of a word, back to the word that holds the unit. `below` follows to its end.
  int64_t skip_back(int64_t word, A& below, A unit) const {
    for (int level = 0; level >= 0;) {
      const A before = below - node(level, word - 1);
      if (!(unit < before)) --level;
      else below = before, word -= 1 << fan_bits * level, level += begins_node(level + 1, word);
    }
    return word - 1;
  }

  const Tile& tile_;
  Ranking ranking_;
  const uint64_t* weights_;
  WeightScale scale_;
  uint64_t* members_;
  A *totals_, *amounts_;
  int64_t level_start_[8], start_, stop_;
  int levels_ = 0;
  A total_;
  Mark marks_[Marks];
  bool is_in_doubt_ = false;
};

class WeightedTiles : public Sliding {
 public:
  // So many threads may share the sorting of a long tile.
  WeightedTiles(const Series& series, Weights weights, const Tuning& tuning, int64_t threads)
      : Sliding(series, tuning), weights_(weights), threads_(threads) {}

  // Calls visit(pass, i, span) for each span in each pass. The passes share the sorting.
  template <int Marks, class Visit>
  void each(const Spans& spans, int64_t passes, Visit visit) const {
    Tile tile(tuning().sort_piece, tuning().min_counted);
    Buffer<uint64_t> by_rank, memory;
    Pacer pacer;
    each_run(spans, tuning(), [&](int64_t first, int64_t last) {
      const Series values = under(series(), spans, first, last);
      const int64_t threads = values.size > tuning().sort_piece ? threads_ : 1;
      tile.sort(values, spans.starts[first], threads);
      uint64_t* weights = by_rank.reserve(tile.size());
      gather_weights(tile, threads, weights);
      const WeightScale scale({weights, weights_.are_real}, tile.size());
      for (int64_t pass = 0; pass < passes; ++pass) {
        int64_t next = first;
        const auto one = [&](int64_t i, auto& window) { visit(pass, i, window); };
        const auto go_on = [&]<class A>(A, WeightScale used) {
          WeightedWindow<A, Marks> window(tile, weights, used, memory);
          if (spans.stops[next] - spans.starts[next] == tile.size()) window.take_all();
          // Inlining a MAD, or wide amounts, would gain little and take long to compile.
          if constexpr (Marks == 1 && sizeof(A) <= 16)
            next = visit_run(window, spans, next, last, one);
          else next = visit_in_turn(window, spans, next, last, one);
          next -= window.is_tired();
        };
        if (Marks == 1 && !scale.fits_one_word()) go_on(Amount<1>(), scale.coarse());
        if (next < last) scale.typed([&](auto zero) { go_on(zero, scale); });
        pacer.spend(tile.size());
      }
    });
  }

  // Answers without sorting, and returns true, unless spans with different limits overlap much.
  bool find_running(const Spans& spans, const ShareQuestion& question) const {
    int64_t rows = 0;
    spans.each([&](int64_t, int64_t start, int64_t stop) { rows += stop - start; });
    if (!question.limits.are_shared() && rows > tuning().min_tile / 4 * series().size) return false;
    const WeightScale scale(weights_, series().size);
    scale.typed([&]<class A>(A) {
      RunningShares<A>(series(), weights_.bits, scale).answer(spans, question);
    });
    return true;
  }

 private:
  ORDSTAT_APART void gather_weights(const Tile& tile, int64_t threads, uint64_t* by_rank) const {
    share_rows(threads, tile.present(),
               [=, ranking = tile.ranking(), given = weights_.bits](int64_t begin, int64_t end) {
                 for (int64_t r = begin; r < end; ++r) by_rank[r] = given[ranking.position(r)];
               });
    std::fill(by_rank + tile.present(), by_rank + tile.size(), 0);
  }

  Weights weights_;
  int64_t threads_;
};

}  // namespace ordstat
