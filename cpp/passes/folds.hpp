// The statistics that one pass finds, as folds. `walker.hpp` takes them over the values.
//
// A fold has these members, for values of a lane's type in which NaN is missing:
//   State                    a few words of one width, so that vectors can hold many side by side
//   start(cell)              the state of no values
//   step(state, value, row)  with one more value, and with no branch
//   along(state, values, size, row)   with that many neighbours
//   Total, total(state)      what a state has found, with room for any number of rows
//   join(earlier, later)     the total of both
//   answer(cell, total, bits)   returns false for a gap, or if `from_values` has to find it
#pragma once

#include "questions/fixed_point.hpp"
#include "questions/sum.hpp"

namespace ordstat {

template <class T>
using PassLane = std::conditional_t<
    std::is_floating_point_v<T>, T,
    std::conditional_t<sizeof(T) < 4 || std::is_same_v<T, int32_t>, int32_t, int64_t>>;

// Whether values of a type are their own lanes, and so can be read where they lie.
constexpr bool is_pass_lane(Type type) {
  return type == Type::f32 || type == Type::f64 || type == Type::i32 || type == Type::i64;
}

template <class T>
PassLane<T> in_pass_lane(T value) {
  if constexpr (std::is_floating_point_v<T>) return value;
  else return PassLane<T>(key_of(value));
}

// `then` where the mask has all its bits set. Unlike a condition, this never becomes a branch.
template <class T>
ORDSTAT_INLINE T where(LaneIndex<T> mask, T then, T otherwise) {
  const auto bits = std::bit_cast<LaneIndex<T>>(otherwise);
  return std::bit_cast<T>(bits ^ ((bits ^ std::bit_cast<LaneIndex<T>>(then)) & mask));
}

template <class Fold, class T>
ORDSTAT_INLINE auto step_through(const Fold fold, typename Fold::State state, const T* values,
                                 int64_t size) {
  for (int64_t i = 0; i < size; ++i) state = fold.step(state, values[i], 0);
  return state;
}

enum class Counted { at_most, share_at_most, share_above };

// How many values are not above a limit, or the share of them on one side of it.
template <class T>
struct Counting {
  using Word = LaneIndex<T>;
  struct State {
    T limit;
    Word count, at_most;
  };
  using Total = State;

  // There is one limit for all the cells, or one for each.
  Counting(const Series& limits, Counted what)
      : what_(what),
        limits_(limits),
        first_(limits.key(0)),
        shared_(at_most(first_)),
        is_shared_(limits.size == 1 && !limits.missing(0)) {}

  State start(int64_t cell) const {
    return {limits_.size == 1 ? shared_ : at_most(limits_.key(cell)), 0, 0};
  }

  static State step(State state, T value, int64_t) {
    return {state.limit, state.count + !is_missing(value), state.at_most + (value <= state.limit)};
  }

  State along(State state, const T* values, int64_t size, int64_t) const {
    return step_through(*this, state, values, size);
  }

  static Total total(State state) { return state; }
  static Total join(Total a, Total b) {
    return {a.limit, a.count + b.count, a.at_most + b.at_most};
  }

  bool answer(int64_t cell, Total found, uint64_t& bits) const {
    const int64_t at = limits_.size == 1 ? 0 : cell;
    if (!is_shared_ && limits_.missing(at)) return false;
    const Key limit = is_shared_ ? first_ : limits_.key(at);
    const int64_t under = std::is_same_v<T, int32_t> && limit < bottom<int32_t> ? 0 : found.at_most;
    if (what_ == Counted::at_most) return bits = under, true;
    const int64_t part = what_ == Counted::share_above ? found.count - under : under;
    return bits = std::bit_cast<uint64_t>(double(part) / double(found.count)), true;
  }

 private:
  // The greatest value of this type that is not above a key's.
  static T at_most(Key key) {
    if constexpr (std::is_floating_point_v<T>) {
      const T near = T(real_of(key));
      return T(near > real_of(key) ? std::nextafter(near, bottom<T>) : near);
    } else {
      return T(std::clamp<Key>(key, bottom<T>, top<T>));
    }
  }

  Counted what_;
  Series limits_;
  Key first_;
  T shared_;
  bool is_shared_;
};

// The best of some neighbours, with either sign if it is 0. Adds their number to `count`.
template <bool IsMax, class T>
ORDSTAT_INLINE T best_of(const T* values, int64_t size, LaneIndex<T>& count) {
  using V = Vec<T>;
  using Word = LaneIndex<T>;
  constexpr bool is_real = std::is_floating_point_v<T>;
  constexpr T worst = IsMax ? bottom<T> : top<T>;
  const auto better = [](V a, V b) { return IsMax ? max(a, b) : min(a, b); };
  const V lowest = broadcast(bottom<T>), highest = broadcast(top<T>), none = broadcast(worst);
  V best[4] = {none, none, none, none};
  Vec<Word> counts = broadcast(Word(0));
  int64_t i = 0;
  const auto take = [&](int which) {
    const V some = V::load(values + i);
    best[which] = better(some, best[which]), i += V::lanes;
    if constexpr (is_real) counts = count_less(counts, min(lowest, some), highest);
  };
  while (i + 4 * V::lanes <= size) unrolled<4>(take);
  while (i + V::lanes <= size) take(0);

  T lanes[V::lanes], found = worst;
  Word present[V::lanes];
  better(better(best[0], best[1]), better(best[2], best[3])).store(lanes), counts.store(present);
  const auto settle = [&](T value) {
    found = IsMax ? greater(found, value) : lesser(found, value);
  };
  unrolled<V::lanes>([&](int lane) { settle(lanes[lane]), count += present[lane]; });
  if (!is_real) count += Word(i);
  ORDSTAT_KEEP_LOOP
  for (; i < size; ++i) settle(values[i]), count += !is_missing(values[i]);
  return found;
}

// Where the first or the last of some neighbours is that equals a value; or -1.
template <class T>
ORDSTAT_LOOP int64_t find_equal(const T* values, int64_t size, T wanted, bool is_last) {
  const uint32_t flip = 0 - uint32_t(is_last);
  uint32_t found = top<uint32_t>;
  for (uint32_t i = 1; i <= uint32_t(size); ++i)
    found = lesser(found, (i ^ flip) | (0 - uint32_t(values[i - int64_t(1)] != wanted)));
  return found == top<uint32_t> ? -1 : int64_t(found ^ flip) - 1;
}

// The first minimum or the last maximum, as the order by position has it. Zeros keep their signs.
template <class T, bool IsMax>
struct Extreme {
  struct State {
    T best;
    LaneIndex<T> count;
  };
  using Total = State;

  Type type;

  static State start(int64_t) { return {IsMax ? bottom<T> : top<T>, 0}; }

  static State step(State state, T value, int64_t) {
    return {better(state.best, value), state.count + !is_missing(value)};
  }

  static State along(State state, const T* values, int64_t size, int64_t) {
    T best = best_of<IsMax>(values, size, state.count);
    if (std::is_floating_point_v<T> && best == 0 && !is_worse(0, state.best))
      best = values[greater<int64_t>(0, find_equal(values, size, best, IsMax))];
    return {better(state.best, best), state.count};
  }

  static Total total(State state) { return state; }
  static Total join(Total a, Total b) { return {better(a.best, b.best), a.count + b.count}; }

  // A narrower integer is the low bytes of its key.
  bool answer(int64_t, Total found, uint64_t& bits) const {
    return bits = std::bit_cast<LaneIndex<T>>(found.best) ^ (type == Type::u64 ? lowest_key : 0),
           true;
  }

 private:
  static bool is_worse(T later, T earlier) { return IsMax ? later < earlier : later >= earlier; }
  static T better(T earlier, T later) {
    if constexpr (!IsMax) return lesser(earlier, later);
    else if constexpr (std::is_integral_v<T>) return greater(earlier, later);
    else return where(-LaneIndex<T>(later >= earlier), later, earlier);
  }
};

// The position of the first or the last of the extremes, or -1. States hold maxima in reverse
// order.
template <class T>
struct ExtremeRow {
  using Word = LaneIndex<T>;
  struct State {
    T least;
    Word count, row;
  };
  using Total = State;

  Word reverses, takes_last;  // all bits set, or none
  IntSequence positions;      // of the rows

  static State start(int64_t) { return {top<T>, 0, -1}; }

  State step(State state, T value, int64_t row) const {
    const Word is_later = wins(turned(value), state);
    return {lesser(state.least, turned(value)), state.count + !is_missing(value),
            where(is_later, Word(row), state.row)};
  }

  State along(State state, const T* values, int64_t size, int64_t row) const {
    const T best = reverses ? best_of<true>(values, size, state.count)
                            : best_of<false>(values, size, state.count);
    const int64_t at = wins(turned(best), state) ? find_equal(values, size, best, takes_last) : -1;
    return at < 0 ? state : State{turned(best), state.count, Word(row + at)};
  }

  static Total total(State state) { return state; }

  Total join(Total a, Total b) const {
    const bool is_later = wins(b.least, a) && b.row >= 0;
    return {is_later ? b.least : a.least, a.count + b.count, is_later ? b.row : a.row};
  }

  bool answer(int64_t, Total found, uint64_t& bits) const {
    return bits = found.row < 0 ? -1 : positions[found.row], true;
  }

 private:
  T turned(T value) const {
    const Word flips = std::is_floating_point_v<T> ? reverses & bottom<Word> : reverses;
    return std::bit_cast<T>(std::bit_cast<Word>(value) ^ flips);
  }

  // All bits set, or none.
  Word wins(T later, State earlier) const {
    const Word takes_ties = -Word((earlier.row | takes_last) < 0);
    return -Word(later < earlier.least) | (-Word(later == earlier.least) & takes_ties);
  }
};

}  // namespace ordstat
