// The minimum, the maximum or the sum of every window of a tile, in O(log length) steps a run.
//
// Each pass makes every cell stand for four times as many cells from it on, so a run is then a few
// of those. They may overlap for an extreme, and not for a sum.
#pragma once

#include "base/interrupt.hpp"
#include "local/footprint.hpp"

namespace ordstat::local {

enum class Fold { min, max, sum };

class Folder {
 public:
  // Returns an item for each corner, which lasts until the next call.
  template <Fold Kind, class T>
  const T* fold(const T* cells, int64_t size, const std::vector<Stage>& stages) {
    int turn = 0;
    for (const Stage& stage : stages) {
      int64_t reach = 0, longest = 0;
      for (const auto [offset, length] : stage.runs) {
        reach = greater(reach, offset + (length - 1) * stage.step);
        longest = greater<int64_t>(longest, length);
      }
      const int64_t corners = size - reach;
      T* const folded = folded_[turn++ % 2].reserve<T>(corners);
      bool is_begun = false;
      for (int64_t covered = 1;; covered *= radix) {
        list_terms<Kind>(stage, covered);
        if (!terms_.empty()) combine<Kind>(cells, corners, std::exchange(is_begun, true), folded);
        if (longest < covered * radix + (Kind != Fold::sum)) break;

        terms_.clear();
        for (int i = 0; i < radix; ++i) terms_.push_back(i * covered * stage.step);
        T* const grown = covered == 1 ? grown_.reserve<T>(size) : const_cast<T*>(cells);
        combine<Kind>(cells, size -= terms_.back(), false, grown);
        cells = grown;
      }
      cells = folded, size = corners;
    }
    return cells;
  }

 private:
  static constexpr int radix = 4;

  // The offsets at which the runs take cells that stand for `covered` each.
  template <Fold Kind>
  void list_terms(const Stage& stage, int64_t covered) {
    terms_.clear();
    for (const auto [offset, length] : stage.runs) {
      const auto take = [&, offset = offset](int64_t i) {
        terms_.push_back(offset + i * stage.step);
      };
      if (Kind == Fold::sum) {
        for (int64_t i = length % covered; i < length % (covered * radix); i += covered) take(i);
      } else if (length <= covered * radix && (length > covered || covered == 1)) {
        for (int64_t i = 0; i < length; i += covered) take(lesser(i, length - covered));
      }
    }
  }

  template <Fold Kind, class T>
  void combine(const T* from, int64_t size, bool adds_to_it, T* to) {
    const int64_t terms = std::ssize(terms_);
    const int64_t piece = slack * (1 + work_between_checkpoints / slack * 8 / terms);
    for (int64_t first = 0; first < size; first += piece) {
      const int64_t count = lesser(piece, size - first);
      combine<Kind>(adds_to_it ? to + first : from + first + terms_[0], from + first,
                    terms_.data() + !adds_to_it, terms_.data() + terms, count, to + first);
      pacer_.spend(count * terms / 8);
    }
  }

  template <Fold Kind, class T>
  ORDSTAT_LOOP static void combine(const T* begun, const T* from, const int64_t* terms,
                                   const int64_t* terms_end, int64_t size, T* to) {
    constexpr int lanes = Vec<T>::lanes, held = 4;
    for (int64_t i = 0; i < size; i += held * lanes) {
      Vec<T> found[held];
      unrolled<held>([&](int j) { found[j] = Vec<T>::load(begun + i + j * lanes); });
      for (const int64_t* term = terms; term < terms_end; ++term)
        unrolled<held>([&](int j) {
          const Vec<T> next = Vec<T>::load(from + *term + i + j * lanes);
          if constexpr (Kind == Fold::sum) found[j] = found[j] + next;
          else found[j] = Kind == Fold::min ? min(found[j], next) : max(found[j], next);
        });
      unrolled<held>([&](int j) { found[j].store(to + i + j * lanes); });
    }
  }

  Cells grown_, folded_[2];
  std::vector<int64_t> terms_;
  Pacer pacer_;
};

}  // namespace ordstat::local
