// Selects values on lanes, in spans of a fixed width, whether values are missing or not.
//
// Lanes find the same few ranks in every window. A window with missing values wants a lower rank,
// by about `share` for each. So that share of the missing values, evenly spread, is put below all
// others, and the rest above. Every answer then lies within a rank or two of a full window's, and
// the number of low ones in the window says exactly where.
#pragma once

#include <span>

#include "lanes/lists.hpp"
#include "lanes/shortlist.hpp"
#include "lanes/values.hpp"

namespace ordstat {

class LaneSelector {
 public:
  explicit LaneSelector(int64_t shortlist_steps) : shortlist_steps_(shortlist_steps) {}

  // The ranks are all constants within the width, or all arrays with a share and -1 for no answer.
  // The spans cover the series. Returns false if its values do not suit the lanes.
  bool select(const Series& series, Flags flags, const Spans& spans, const Selections& selections);

 private:
  static constexpr int most_ranks = 4;

  template <class L>
  L* answers(int64_t rows) {
    return reinterpret_cast<L*>(answers_.reserve(rows * windows_ * sizeof(L)));
  }

  template <class L>
  void run(const L* values, int64_t rank, int ranks, L* const* outs) const {
    if (ranks <= 2 && try_shortlist(values, windows_, width_, rank, ranks, outs, shortlist_steps_))
      return;
    if (ranks == 1) Lanes<L, 1>(width_, rank).run(values, windows_, outs);
    else if (ranks == 2) Lanes<L, 2>(width_, rank).run(values, windows_, outs);
    else if (ranks == 3) Lanes<L, 3>(width_, rank).run(values, windows_, outs);
    else Lanes<L, most_ranks>(width_, rank).run(values, windows_, outs);
  }

  template <class L>
  void select_constant(const L* values, const Spans& spans, std::span<const Selection> pass) {
    const int ranks = int(pass.size());
    const bool is_direct = values_.is_same() && spans.is_regular();
    L* outs[2] = {};
    for (int r = 0; r < ranks; ++r)
      outs[r] = is_direct ? static_cast<L*>(pass[r].out) : answers<L>(ranks) + r * windows_;
    run(values, pass[0].ranks.first, ranks, outs);
    for (int r = 0; r < ranks && !is_direct; ++r)
      values_.write(outs[r], spans.starts.step, spans.size, pass[r].out);
  }

  template <class L>
  void select_varying(L* values, const uint32_t* missing, const Spans& spans,
                      std::span<const Selection> pass) {
    const uint32_t* lows = sink_share(values, missing, *pass[0].share);
    int32_t* wanted = wanted_.reserve(2 * spans.size);
    RankRange range;
    for (size_t r = 0; r < pass.size(); ++r)
      range = shift_ranks(pass[r].ranks.array, lows, spans, wanted + r * spans.size, range);
    if (range.highest < range.lowest) return;

    const int64_t ranks = range.highest - range.lowest + 1;
    L *found = answers<L>(ranks + 1), *picked = found + ranks * windows_;
    for (int64_t done = 0; done < ranks; done += most_ranks) {
      const int now = int(std::min<int64_t>(most_ranks, ranks - done));
      L* outs[most_ranks] = {};
      for (int r = 0; r < now; ++r) outs[r] = found + (done + r) * windows_;
      run(values, range.lowest + done, now, outs);
    }
    for (size_t r = 0; r < pass.size(); ++r) {
      L* out = values_.is_same() ? static_cast<L*>(pass[r].out) : picked;
      pick(found, range, wanted + r * spans.size, spans, out);
      if (out == picked) values_.write(picked, 1, spans.size, pass[r].out);
    }
  }

  // Sinks a share of the missing values to the bottom, and gives how many lie before each position.
  template <class L>
  ORDSTAT_LOOP const uint32_t* sink_share(L* __restrict values, const uint32_t* __restrict missing,
                                          double share) {
    const int64_t size = windows_ + width_ - 1;
    uint32_t* __restrict lows = lows_.reserve(size + 1);
    for (int64_t i = 0; i <= size; ++i) lows[i] = int32_t(int32_t(missing[i]) * share);
    for (int64_t i = 0; i < size; ++i) values[i] = lows[i + 1] != lows[i] ? bottom<L> : values[i];
    return lows;
  }

  struct RankRange {
    int32_t lowest = top<int32_t>, highest = -1;
  };

  // The ranks that count the sunk values too. Spans without an answer keep a negative one.
  ORDSTAT_LOOP RankRange shift_ranks(const int64_t* __restrict ranks,
                                     const uint32_t* __restrict lows, const Spans spans,
                                     int32_t* __restrict wanted, RankRange range) const {
    const int64_t width = width_;
    uint32_t lowest = range.lowest;
    int32_t highest = range.highest;
    with_step(spans.starts.step, [&](auto step) {
      for (int64_t i = 0; i < spans.size; ++i) {
        const int32_t rank = int32_t(ranks[i]), sunk = lows[i * step + width] - lows[i * step];
        wanted[i] = lesser((rank + sunk) | rank >> 31, int32_t(width - 1));
        lowest = lesser(lowest, uint32_t(wanted[i]));
        highest = greater(highest, wanted[i]);
      }
    });
    return {int32_t(lowest), highest};
  }

  template <class L>
  ORDSTAT_LOOP void pick(const L* __restrict found, RankRange range,
                         const int32_t* __restrict wanted, const Spans spans,
                         L* __restrict out) const {
    with_step(spans.starts.step, [&](auto step) {
      for (int64_t i = 0; i < spans.size; ++i) out[i] = found[i * step];
      for (int32_t rank = range.lowest + 1; rank <= range.highest; ++rank) {
        found += windows_;
        for (int64_t i = 0; i < spans.size; ++i) {
          const L kept = out[i], other = found[i * step];
          out[i] = wanted[i] == rank ? other : kept;
        }
      }
    });
  }

  int64_t shortlist_steps_, width_ = 0, windows_ = 0;
  LaneValues values_;
  Buffer<char> answers_;
  Buffer<uint32_t> missing_, lows_;
  Buffer<int32_t> wanted_;
};

}  // namespace ordstat
