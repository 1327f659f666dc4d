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

  // Up to a vector's worth of lines, none shorter than a vector. Returns whether a value is
  // missing.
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
    } else if (stride == sizeof(L)) {
      transposing<L>(
          length, [&](int64_t row, int l) { return V::load(from[l] + row * stride); },
          [&](int64_t row, int i, V values) { rows[row + i] = values; });
    } else {
      for (int64_t i = 0; i < length * lanes; ++i)
        std::memcpy(reinterpret_cast<L*>(rows) + i, from[i % lanes] + i / lanes * stride,
                    sizeof(L));
    }
    has_missing_ = has_infinity_ = false;
    if constexpr (std::is_floating_point_v<L>) count_missing(length);
    return has_missing_;
  }

  // Whether a missing value could tie with one that is present, which positions have to tell apart.
  bool is_ambiguous() const { return has_missing_ && has_infinity_; }

  // Answers the windows [first, stop), and may spoil others in the same lines.
  template <bool IsMax, bool Positions>
  ORDSTAT_LOOP void answer(const WindowPlan& plan, int64_t first, int64_t stop, int64_t lines,
                           void* out) {
    using B = Best<L, IsMax, Positions>;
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
    using Out = std::conditional_t<Positions, int64_t, L>;
    Vec<Answer>* const answers = reinterpret_cast<Vec<Answer>*>(answers_.reserve(plan.size));

    int64_t pivot = greater<int64_t>(0, starts[first]), end = pivot + 1;
    B prefix = entry(pivot);
    for (int64_t i = first, row = starts[first]; i < stop; ++i, row += starts.step) {
      const int64_t start = greater<int64_t>(0, row);
      prefetch(out, int(i * lanes * sizeof(Out)));  // the lines' answers lie end to end
      for (const int64_t next = lesser(length, row + width); end < next; ++end)
        prefix = B::of(prefix, entry(end));
      if (start > pivot) {
        B suffix = prefix = entry(pivot = end - 1);
        for (int64_t at = pivot; at-- > start;)
          (suffix = B::of(entry(at), suffix)).store(suffixes, (pivot - at) * lanes);
      }
      const B best =
          start < pivot ? B::of(B::load(suffixes, (pivot - start) * lanes), prefix) : prefix;
      if constexpr (Positions) answers[i] = best.position;
      else answers[i] = best.value;
      if (!has_missing) continue;
      const Indices allowed =
          missing[start] + broadcast(Index(propagates ? 0 : end - start - fewest));
      answers[i] = if_less(allowed, missing[end],
                           broadcast(Positions ? Answer(-1) : gap_mark<Answer>()), answers[i]);
    }
    first = lesser(first, plan.size - lanes);
    write(answers + first, greater<int64_t>(lanes, stop - first), lines,
          static_cast<Out*>(out) + first, plan.size);
  }

 private:
  using V = Vec<L>;
  using Index = LaneIndex<L>;
  using Indices = Vec<Index>;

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

  template <class Answer, class Out>
  static void write(const Vec<Answer>* answers, int64_t count, int64_t lines, Out* out,
                    int64_t apart) {
    transposing<Answer>(
        count, [&](int64_t i, int j) { return answers[i + j]; },
        [&](int64_t i, int l, Vec<Answer> theirs) {
          Answer each[lanes];
          theirs.store(each);
          Out* to = out + lesser<int64_t>(l, lines - 1) * apart + i;
          if constexpr (sizeof(Answer) == sizeof(Out)) theirs.store(to);
          else
            for (int j = 0; j < lanes; ++j) to[j] = each[j];
        });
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
              const Target& cells, bool& found_missing) {
    const bool positions = plan.gives == Gives::positions;
    const auto with = [&]<class L>(LinesInLanes<L>& held) {
      if (plan.gives == Gives::interpolated && std::is_integral_v<L>) return false;
      for (int64_t done = 0; done < windows.lines; done += held.lanes) {
        const int64_t lines = lesser<int64_t>(held.lanes, windows.lines - done);
        found_missing |= held.read(array, line + done, lines);
        if (positions && held.is_ambiguous()) return false;
        for (size_t layer = 0; layer < plan.layers.size(); ++layer) {
          const auto find = [&]<bool IsMax, bool Positions>() {
            held.template answer<IsMax, Positions>(plan, windows.first, windows.stop, lines,
                                                   cells.from(done * plan.size).layer<void>(layer));
          };
          if (plan.layers[layer].share)
            positions ? find.template operator()<true, true>()
                      : find.template operator()<true, false>();
          else
            positions ? find.template operator()<false, true>()
                      : find.template operator()<false, false>();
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
