// The minimum, the maximum or the sum of every window of a tile, in O(log length) steps a run.
//
// Each pass makes every cell stand for four times as many cells from it on, so a run is then a few
// of those. They may overlap for an extreme, and not for a sum. A long run across rows takes two
// passes at any length, by the method of van Herk, Gil and Werman.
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
      if (stage.runs.size() == 1 && longest > radix * radix && stage.step >= 4 * Vec<T>::lanes) {
        fold_in_blocks<Kind>(cells + stage.runs[0].offset, corners, longest, stage.step, folded);
      } else {
        const int64_t piece = greater<int64_t>(cached_bytes / sizeof(T), 8 * reach);
        for (int64_t first = 0; first < corners; first += piece)
          fold_by_growing<Kind>(cells + first, lesser(piece, corners - first), reach, longest,
                                stage, folded + first);
      }
      cells = folded, size = corners;
    }
    return cells;
  }

 private:
  static constexpr int radix = 4;
  static constexpr int64_t cached_bytes = 1 << 14;

  template <Fold Kind, class T>
  static T both(T a, T b) {
    return Kind == Fold::sum ? T(a + b) : Kind == Fold::min ? lesser(a, b) : greater(a, b);
  }

  template <Fold Kind, class T>
  ORDSTAT_LOOP static void merge(const T* __restrict from, int64_t size, T* __restrict into) {
    for (int64_t i = 0; i < size; ++i) into[i] = both<Kind>(into[i], from[i]);
  }

  // A run is the end of one block of `length` rows, and then the start of the next.
  template <Fold Kind, class T>
  void fold_in_blocks(const T* cells, int64_t corners, int64_t length, int64_t step, T* folded) {
    T* const running = grown_.reserve<T>(step);
    for (int64_t first = 0; first < corners; first += length * step) {
      const int64_t width = lesser(step, corners - first), end = first + length * step;
      std::copy_n(cells + end - step, width, running);
      for (int64_t row = end - step; row >= first; row -= step) {
        if (row + step < end) merge<Kind>(cells + row, width, running);
        if (row < corners) std::copy_n(running, lesser(step, corners - row), folded + row);
        pacer_.spend(width / 8);
      }
      for (int64_t row = first + step; row < lesser(end, corners); row += step) {
        const int64_t count = lesser(step, corners - row);
        const T* const last = cells + row + (length - 1) * step;
        if (row == first + step) std::copy_n(last, count, running);
        else merge<Kind>(last, count, running);
        merge<Kind>(running, count, folded + row);
        pacer_.spend(count / 8);
      }
    }
  }

  template <Fold Kind, class T>
  void fold_by_growing(const T* cells, int64_t corners, int64_t reach, int64_t longest,
                       const Stage& stage, T* folded) {
    bool is_begun = false;
    for (int64_t covered = 1, size = corners + reach;; covered *= radix) {
      list_terms<Kind>(stage, covered);
      if (!terms_.empty()) combine<Kind>(cells, corners, std::exchange(is_begun, true), folded);
      if (longest < covered * radix + (Kind != Fold::sum)) return;

      terms_.clear();
      for (int i = 0; i < radix; ++i) terms_.push_back(i * covered * stage.step);
      T* const grown = covered == 1 ? grown_.reserve<T>(size) : const_cast<T*>(cells);
      combine<Kind>(cells, size -= terms_.back(), false, grown);
      cells = grown;
    }
  }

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
