// The extremes of many short lines, one line in each lane, straight from the caller's array.
//
// Edges cut the windows of all lanes alike, so nothing is padded, and no window lies across two
// lines. A window is a suffix that ends at a pivot, and the prefix from there. When its start
// passes the pivot, the suffixes are made again.
#pragma once

#include "lanes/best.hpp"
#include "windows/target.hpp"

namespace ordstat {

template <class L>
class LinesInLanes {
 public:
  static constexpr int lanes = Vec<L>::lanes;

  // Up to a vector's worth of lines. Returns whether a value is missing.
  ORDSTAT_LOOP bool read(const Lines& array, int64_t first_line, int64_t lines) {
    const int64_t length = array.length(), stride = array.stride();
    V* rows = rows_.reserve(length);
    const char* from[lanes];
    bool side_by_side = true;
    for (int l = 0; l < lanes; ++l) {
      from[l] = array.line(first_line + lesser<int64_t>(l, lines - 1));
      side_by_side &= from[l] - from[0] == l * std::ptrdiff_t(sizeof(L));
    }
    if (side_by_side) {
      for (int64_t row = 0; row < length; ++row) {
        prefetch(from[0] + row * stride, 128);  // the lines that come next
        rows[row] = V::load(from[0] + row * stride);
      }
    } else if (stride == sizeof(L) && length >= lanes) {
      transposing<L>(
          length, [&](int64_t row, int l) { return V::load(from[l] + row * stride); },
          [&](int64_t row, int i, V values) { rows[row + i] = values; });
    } else {
      for (int64_t row = 0; row < length; ++row) {
        L each[lanes];
        unrolled<lanes>([&](int l) { std::memcpy(each + l, from[l] + row * stride, sizeof(L)); });
        rows[row] = V::load(each);
      }
    }
    has_missing_ = has_infinity_ = false;
    if constexpr (std::is_floating_point_v<L>)
      if (holds_nan(length)) count_missing(length);
    return has_missing_;
  }

  // Whether a missing value could tie with one that is present, which positions have to tell apart.
  bool is_ambiguous() const { return has_missing_ && has_infinity_; }

  // Answers some windows of the lines that were read, which begin with this one. It may spoil their
  // other answers, unless those are interleaved. `Out` is a float for ages.
  template <bool IsMax, bool Positions, class Out>
  ORDSTAT_LOOP void answer(const WindowPlan& plan, int64_t line, const Windows windows, Out* out) {
    constexpr bool are_ages = Positions && std::is_floating_point_v<Out>;
    using B = Best<L, IsMax, Positions, IsMax || are_ages>;
    const int64_t first = windows.first, stop = windows.stop;
    const int64_t length = plan.length, width = plan.width, fewest = plan.fewest();
    const IntSequence starts = plan.starts;
    const bool has_missing = has_missing_, propagates = plan.propagates;
    const V* const rows = rows_.data();
    const Indices* const missing = missing_.data();
    const Entries<L> suffixes{values_.reserve(length * lanes), positions_.reserve(length * lanes)};
    const auto entry = [&](int64_t row) {
      return B{B::without_nan(rows[row]), broadcast(Index(row))};
    };
    using Answer = std::conditional_t<Positions, Index, L>;
    const Out* const ahead = plan.interleaved == 1 ? out + line * plan.size : nullptr;
    Vec<Answer>* const answers = reinterpret_cast<Vec<Answer>*>(answers_.reserve(plan.size));

    int64_t pivot = greater<int64_t>(0, starts[first]), end = pivot + 1;
    B prefix = entry(pivot);
    for (int64_t i = first, row = starts[first]; i < stop; ++i, row += starts.step) {
      const int64_t start = greater<int64_t>(0, row);
      if (ahead)
        prefetch(ahead, int(i * lanes * sizeof(Out)));  // the lines' answers lie end to end
      for (const int64_t next = lesser(length, row + width); end < next; ++end)
        prefix = B::of(prefix, entry(end));
      if (start > pivot) {
        B suffix = prefix = entry(pivot = end - 1);
        for (int64_t at = pivot; at-- > start;)
          (suffix = B::of(entry(at), suffix)).store(suffixes, (pivot - at) * lanes);
      }
      const B best =
          start < pivot ? B::of(B::load(suffixes, (pivot - start) * lanes), prefix) : prefix;
      // An age is held as its complement, which leaves 0 for a gap.
      if constexpr (are_ages) answers[i] = best.position + broadcast(Index(-end));
      else if constexpr (Positions) answers[i] = best.position;
      else answers[i] = best.value;
      if (!has_missing) continue;
      const Indices allowed =
          missing[start] + broadcast(Index(propagates ? 0 : end - start - fewest));
      answers[i] =
          if_less(allowed, missing[end],
                  broadcast(Positions && !are_ages ? Answer(-1) : gap_mark<Answer>()), answers[i]);
    }
    write(plan, answers, line, windows, out, [](Answer answer) {
      if constexpr (are_ages) return answer ? Out(~int32_t(answer)) : gap_mark<Out>();
      else return Out(answer);
    });
  }

 private:
  using V = Vec<L>;
  using Index = LaneIndex<L>;
  using Indices = Vec<Index>;

  bool holds_nan(int64_t length) const {
    const Indices none = broadcast<Index>(0);
    Indices count = none;
    for (int64_t row = 0; row < length; ++row)
      count = count_less(count, max(rows_[row], broadcast(bottom<L>)),
                         min(rows_[row], broadcast(top<L>)));
    return less(none, count);
  }

  void count_missing(int64_t length) {
    Indices* missing = missing_.reserve(length + 1);
    Indices count = missing[0] = broadcast<Index>(0);
    V lowest = broadcast<L>(0), highest = lowest;
    for (int64_t row = 0; row < length; ++row) {
      const V low = max(rows_[row], broadcast(bottom<L>)),
              high = min(rows_[row], broadcast(top<L>));
      missing[row + 1] = count = count_less(count, low, high);  // only NaN makes them differ
      lowest = min(lowest, high), highest = max(highest, low);
    }
    const Indices none = broadcast<Index>(0);
    const Indices finite =
        count_less(count_less(none, broadcast(bottom<L>), lowest), highest, broadcast(top<L>));
    has_missing_ = less(none, count);
    has_infinity_ = less(finite, broadcast<Index>(2));
  }

  template <class Answer, class Out, class Convert>
  static void write(const WindowPlan& plan, const Vec<Answer>* answers, int64_t line,
                    const Windows windows, Out* out, Convert convert) {
    const auto put = [=](Vec<Answer> some, Out* __restrict to) {
      if constexpr (std::is_same_v<Answer, Out>) return some.store(to);
      Answer each[lanes];
      some.store(each);
      ORDSTAT_KEEP_LOOP
      for (int j = 0; j < lanes; ++j) to[j] = convert(each[j]);
    };
    const int64_t step = plan.interleaved;
    Out* to[lanes];
    for (int l = 0; l < lanes; ++l)
      to[l] = out + plan.first_cell(line + lesser<int64_t>(l, windows.lines - 1));
    if (step == 1 && plan.size >= lanes) {
      const int64_t first = lesser(windows.first, plan.size - lanes);
      transposing<Answer>(
          greater<int64_t>(lanes, windows.stop - first),
          [&](int64_t i, int j) { return answers[first + i + j]; },
          [&](int64_t i, int l, Vec<Answer> theirs) { put(theirs, to[l] + first + i); });
    } else if (windows.lines == lanes && to[lanes - 1] - to[0] == lanes - 1) {
      for (int64_t i = windows.first; i < windows.stop; ++i) put(answers[i], to[0] + i * step);
    } else {
      for (int64_t i = windows.first; i < windows.stop; ++i) {
        Out each[lanes];
        put(answers[i], each);
        unrolled<lanes>([&](int l) { to[l][i * step] = each[l]; });
      }
    }
  }

  Buffer<V> rows_, answers_;
  Buffer<Indices> missing_;  // before each row
  Buffer<L> values_;
  Buffer<Index> positions_;
  bool has_missing_ = false, has_infinity_ = false;
};

class LineExtremes {
 public:
  // Answers some lines from this one on. Returns false if their type or values need another kernel.
  bool answer(const WindowPlan& plan, const Lines& array, int64_t line, const Windows& windows,
              const Target& target, bool& found_missing) {
    const auto with = [&]<class L>(LinesInLanes<L>& held) {
      using Real = Interpolated<L>;
      for (int64_t done = 0; done < windows.lines; done += held.lanes) {
        const Windows some{lesser<int64_t>(held.lanes, windows.lines - done), windows.first,
                           windows.stop, 0};
        found_missing |= held.read(array, line + done, some.lines);
        if (plan.finds_positions() && held.is_ambiguous()) return false;
        for (size_t layer = 0; layer < plan.layers.size(); ++layer) {
          const auto find = [&]<bool Positions, class Out>() {
            Out* out = target.layer<Out>(layer);
            if (plan.layers[layer].share)
              held.template answer<true, Positions>(plan, line + done, some, out);
            else held.template answer<false, Positions>(plan, line + done, some, out);
          };
          if (plan.gives == Gives::values) find.template operator()<false, L>();
          else if (plan.interpolates()) find.template operator()<false, Real>();
          else if (plan.gives == Gives::ages) find.template operator()<true, Real>();
          else find.template operator()<true, int64_t>();
        }
      }
      return true;
    };
    switch (plan.type) {
      case Type::f64: return with(doubles_);
      case Type::f32: return with(floats_);
      case Type::i64: return with(longs_);
      case Type::i32: return with(ints_);
      default: return false;
    }
  }

 private:
  LinesInLanes<double> doubles_;
  LinesInLanes<float> floats_;
  LinesInLanes<int64_t> longs_;
  LinesInLanes<int32_t> ints_;
};

}  // namespace ordstat
