// Takes a fold (see folds.hpp) over the cells of a pass, in the order in which memory has them.
//
//   along      a span's values are neighbours, and vectors take them as they come
//   across     neighbouring lines lie side by side, and each has a lane
//   scattered  rows come in no order of their groups, and each steps the state of its own
//
// Threads take a stretch of the rows each, and their totals are joined in order.
#pragma once

#include <array>

#include "base/threads.hpp"
#include "passes/reader.hpp"

namespace ordstat {

// The cells that one walker takes, and the threads among which it may share a span's rows.
struct Share {
  int64_t first_line, stop_line, first_span, stop_span, threads;
};

// What one thread needs. It does not depend on the fold, which shortens the build.
template <class T>
struct PassRoom {
  static constexpr int64_t together = 4;  // rows that are read at a time

  ORDSTAT_APART explicit PassRoom(const Pass& pass)
      : readers{PassReader<T>(pass), PassReader<T>(pass), PassReader<T>(pass),
                PassReader<T>(pass)} {}
  ORDSTAT_APART ~PassRoom() {}

  PassReader<T> readers[together];
  Buffer<char> states, totals;
  Pacer pacer;
  Pass::Found found;
};

template <class Item>
Item* room_for(Buffer<char>& buffer, int64_t count) {
  return reinterpret_cast<Item*>(buffer.reserve(count * sizeof(Item)));
}

template <class T, class Fold>
class Walker {
 public:
  Walker(const Pass& pass, const Fold& fold, Share share)
      : pass_(pass), fold_(fold), share_(share) {}

  Pass::Found run() {
    Room room(pass_);
    for (int64_t line = share_.first_line; line < share_.stop_line;) {
      const int64_t lines = pass_.groups ? 1 : side_by_side(line);
      if (pass_.groups) answer_groups(room, line);
      else if (lines > 1) answer_lines(room, line, lines);
      else answer_line(room, line);
      line += lines;
    }
    return room.found;
  }

 private:
  using State = typename Fold::State;
  using Total = typename Fold::Total;
  using Room = PassRoom<T>;
  using Reader = PassReader<T>;
  using Word = std::conditional_t<alignof(State) == 8, int64_t, int32_t>;
  using Words = std::array<Word, sizeof(State) / sizeof(Word)>;
  static constexpr int64_t strip = 512, together = Room::together;  // lines, and their rows

  static constexpr bool may_fail = requires(Fold fold, T* values) { fold.from_values(values, 0); };

  int64_t cell(int64_t line, int64_t span) const { return line * pass_.cells_apart + span; }
  const char* line_of(const Lines& array, int64_t line) const {
    return array.data ? array.line(pass_.first_line + line) : nullptr;
  }

  // How many lines from this one on follow each other item by item.
  ORDSTAT_APART int64_t side_by_side(int64_t line) const {
    if (!interleaves_) return 1;
    const auto run = [&](const Lines& array, int64_t most) {
      return array.data ? array.side_by_side(pass_.first_line + line, most) : most;
    };
    return run(pass_.mask, run(pass_.values, lesser(strip, share_.stop_line - line)));
  }

  // Returns false if the cell has to be repaired.
  ORDSTAT_INLINE bool finish(Room& room, int64_t at, const Total& total, int64_t rows) const {
    const bool is_short = total.count < rows;
    room.found.missing |= is_short;
    if (total.count >= pass_.fewest && !(is_short && pass_.propagates)) {
      if (uint64_t bits; fold_.answer(at, total, bits)) return pass_.write(at, bits), true;
      if (may_fail) return false;
    }
    pass_.write(at, pass_.mark);
    if (pass_.gaps) pass_.gaps[at] = true;
    return room.found.gaps = true;
  }

  ORDSTAT_APART void answer_line(Room& room, int64_t line) const {
    const char* values = line_of(pass_.values, line);
    for (int64_t i = share_.first_span; i < share_.stop_span; ++i) {
      const int64_t start = pass_.spans.starts[i], stop = pass_.spans.stops[i], at = cell(line, i);
      const auto walk = [&](Room& own, int64_t begin, int64_t end, Total* totals) {
        *totals = along(own, line, values, at, begin, end);
      };
      const Total total =
          stop - start <= piece_
              ? fold_.total(step_along(room, line, values, fold_.start(at), start, stop))
              : *shared(room, start, stop, 1, 1, std::ref(walk));
      room.pacer.spend(stop - start + 8);
      if (!finish(room, at, total, stop - start)) repair(room, line, i);
    }
  }

  ORDSTAT_APART void answer_lines(Room& room, int64_t line, int64_t lines) const {
    for (int64_t i = share_.first_span; i < share_.stop_span; ++i) {
      const int64_t start = pass_.spans.starts[i], stop = pass_.spans.stops[i];
      const auto walk = [&](Room& own, int64_t begin, int64_t end, Total* totals) {
        across(own, line, lines, i, begin, end, totals);
      };
      const Total* totals = shared(room, start, stop, lines, lines, std::ref(walk));
      for (int64_t l = 0; l < lines; ++l)
        if (!finish(room, cell(line + l, i), totals[l], stop - start)) repair(room, line + l, i);
    }
  }

  ORDSTAT_APART void answer_groups(Room& room, int64_t line) const {
    const int64_t count = pass_.spans.size;
    const auto walk = [&](Room& own, int64_t begin, int64_t end, Total* totals) {
      scattered(own, line, begin, end, totals);
    };
    const Total* totals = shared(room, 0, pass_.values.length(), 1, count, std::ref(walk));
    std::vector<bool> failed;
    for (int64_t i = 0; i < count; ++i)
      if (!finish(room, cell(line, i), totals[i], pass_.spans.stops[i] - pass_.spans.starts[i]))
        failed.resize(count + 1), failed[i] = true;
    if (!failed.empty()) repair_groups(room, line, failed);
  }

  using Walk = std::function<void(Room&, int64_t begin, int64_t end, Total*)>;

  // Has a walk fill in so many totals, for rows of `width` values each.
  ORDSTAT_APART const Total* shared(Room& room, int64_t start, int64_t stop, int64_t width,
                                    int64_t count, const Walk& walk) const {
    const int64_t parts = threads_for((stop - start) * width, share_.threads, pass_.tuning);
    Total* totals = room_for<Total>(room.totals, parts * count);
    if (parts == 1) return walk(room, start, stop, totals), totals;
    share_evenly(parts, start, stop, [&](int64_t part, int64_t begin, int64_t end) {
      Room own(pass_);
      walk(own, begin, end, totals + part * count);
    });
    for (int64_t i = count; i < parts * count; ++i)
      totals[i % count] = fold_.join(totals[i % count], totals[i]);
    return totals;
  }

  // Takes at most a piece.
  ORDSTAT_LOOP State step_along(Room& room, int64_t line, const char* values, State state,
                                int64_t start, int64_t stop) const {
    if (start == stop) return state;
    const auto [some, absent] =
        room.readers[0].rows(pass_.first_line + line, values, start, stop - start);
    if (!absent) return fold_.along(state, some, stop - start, start);
    for (int64_t i = 0; i < stop - start; ++i)
      if (!absent[i]) state = fold_.step(state, some[i], start + i);
    return state;
  }

  ORDSTAT_APART Total along(Room& room, int64_t line, const char* values, int64_t at, int64_t start,
                            int64_t stop) const {
    State state = fold_.start(at);
    Total total = fold_.total(state);
    for (int64_t row = start; row < stop; row += piece_) {
      state = step_along(room, line, values, state, row, lesser(stop, row + piece_));
      if constexpr (!std::is_same_v<State, Total>)
        total = fold_.join(total, fold_.total(std::exchange(state, fold_.start(at))));
      room.pacer.spend(piece_ / 4 + 1);
    }
    if constexpr (std::is_same_v<State, Total>) return state;
    return total;
  }

  // Word w of the state of line l is lanes[w * strip + l].
  ORDSTAT_INLINE static State load(const Word* lanes, int64_t l) {
    Words words;
    unrolled<std::tuple_size_v<Words>>([&](int w) { words[w] = lanes[w * strip + l]; });
    return std::bit_cast<State>(words);
  }

  ORDSTAT_INLINE static void store(Word* lanes, int64_t l, State state) {
    const Words words = std::bit_cast<Words>(state);
    unrolled<std::tuple_size_v<Words>>([&](int w) { lanes[w * strip + l] = words[w]; });
  }

  ORDSTAT_LOOP static void step_lanes(const Fold fold, Word* __restrict lanes, int64_t lines,
                                      const std::array<const T*, together> rows, int64_t row) {
    for (int64_t l = 0; l < lines; ++l) {
      State state = load(lanes, l);
      unrolled<together>([&](int r) { state = fold.step(state, rows[r][l], row + r); });
      store(lanes, l, state);
    }
  }

  ORDSTAT_LOOP static void step_lanes(const Fold fold, Word* __restrict lanes, int64_t lines,
                                      const typename Reader::Piece piece, int64_t row) {
    for (int64_t l = 0; l < lines; ++l)
      if (std::is_floating_point_v<T> || !piece.absent || !piece.absent[l])
        store(lanes, l, fold.step(load(lanes, l), piece.values[l], row));
  }

  ORDSTAT_APART void across(Room& room, int64_t line, int64_t lines, int64_t span, int64_t start,
                            int64_t stop, Total* totals) const {
    const char *values = line_of(pass_.values, line), *mask = line_of(pass_.mask, line);
    const int64_t stride = pass_.values.stride(), mask_stride = mask ? pass_.mask.stride() : 0;
    const uint64_t last = pass_.values.length() - 1;
    Word* lanes = room_for<Word>(room.states, std::tuple_size_v<Words> * strip);
    for (int64_t first = start; first == start || first < stop; first += pass_.tuning.folded_rows) {
      const int64_t end = lesser(stop, first + pass_.tuning.folded_rows);
      for (int64_t l = 0; l < lines; ++l) store(lanes, l, fold_.start(cell(line + l, span)));
      for (int64_t row = first; row < end; row += together) {
        typename Reader::Piece pieces[together] = {};
        const int64_t count = lesser(together, end - row);
        bool are_plain = count == together;
        for (int64_t r = 0; r < count; ++r) {
          const int64_t at = lesser<uint64_t>(pass_.rows[row + r], last);
          pieces[r] =
              room.readers[r].neighbours(values + at * stride, mask + at * mask_stride, lines);
          are_plain &= !pieces[r].absent;
        }
        if (are_plain)
          step_lanes(fold_, lanes, lines,
                     {pieces[0].values, pieces[1].values, pieces[2].values, pieces[3].values}, row);
        for (int64_t r = 0; !are_plain && r < count; ++r)
          step_lanes(fold_, lanes, lines, pieces[r], row + r);
        room.pacer.spend(lines);
      }
      for (int64_t l = 0; l < lines; ++l) {
        const Total found = fold_.total(load(lanes, l));
        totals[l] = first == start ? found : fold_.join(totals[l], found);
      }
    }
  }

  // Calls visit(group, value, row). The rows that are in no group have the number after the last.
  template <class Visit>
  ORDSTAT_LOOP void each_row(Room& room, int64_t line, int64_t start, int64_t stop,
                             Visit visit) const {
    const char* values = line_of(pass_.values, line);
    const uint32_t *groups = pass_.groups, none = uint32_t(pass_.spans.size);
    for (int64_t row = start; row < stop; row += Reader::most) {
      const int64_t size = lesser(Reader::most, stop - row);
      const auto [some, absent] = room.readers[0].rows(pass_.first_line + line, values, row, size);
      for (int64_t i = 0; i < size; ++i)
        visit(absent && absent[i] ? none : lesser(groups[row + i], none), some[i], row + i);
      room.pacer.spend(size);
    }
  }

  // Only the states of long groups have to be emptied into their totals on the way.
  ORDSTAT_APART void scattered(Room& room, int64_t line, int64_t start, int64_t stop,
                               Total* totals) const {
    const Fold fold = fold_;
    const int64_t count = pass_.spans.size, piece = pass_.tuning.folded_rows;
    State* __restrict states = room_for<State>(room.states, count + 1);
    std::vector<int64_t> long_groups;
    for (int64_t i = 0; i < count; ++i) {
      totals[i] = fold.total(states[i] = fold.start(cell(line, i)));
      if (pass_.spans.stops[i] - pass_.spans.starts[i] > piece) long_groups.push_back(i);
    }
    const auto empty = [&](int64_t i) {
      const State state = std::exchange(states[i], fold.start(cell(line, i)));
      totals[i] = fold.join(totals[i], fold.total(state));
    };
    for (int64_t first = start; first < stop; first += piece) {
      states[count] = states[0];
      each_row(
          room, line, first, lesser(stop, first + piece),
          [=](uint32_t i, T value, int64_t row) { states[i] = fold.step(states[i], value, row); });
      for (const int64_t i : long_groups) empty(i);
    }
    for (int64_t i = 0; i < count; ++i) empty(i);
  }

  // A cell whose answer the fold could not settle gets a copy of its values.
  ORDSTAT_APART void repair([[maybe_unused]] Room& room, [[maybe_unused]] int64_t line,
                            [[maybe_unused]] int64_t span) const {
    if constexpr (may_fail) {
      const int64_t start = pass_.spans.starts[span], size = pass_.spans.stops[span] - start;
      const char* values = line_of(pass_.values, line);
      Buffer<T> copy(size);
      for (int64_t done = 0; done < size; done += Reader::most) {
        const int64_t some = lesser(Reader::most, size - done);
        const auto piece =
            room.readers[0].rows(pass_.first_line + line, values, start + done, some);
        std::copy_n(piece.values, some, copy.data() + done);
        room.pacer.spend(some);
      }
      pass_.write(cell(line, span), fold_.from_values(copy.data(), size));
    }
  }

  ORDSTAT_APART void repair_groups([[maybe_unused]] Room& room, [[maybe_unused]] int64_t line,
                                   [[maybe_unused]] const std::vector<bool>& failed) const {
    if constexpr (may_fail) {
      std::vector<std::vector<T>> copies(pass_.spans.size);
      each_row(room, line, 0, pass_.values.length(), [&](uint32_t i, T value, int64_t) {
        if (failed[i]) copies[i].push_back(value);
      });
      for (int64_t i = 0; i < pass_.spans.size; ++i)
        if (failed[i])
          pass_.write(cell(line, i), fold_.from_values(copies[i].data(), copies[i].size()));
    }
  }

  const Pass pass_;
  const Fold fold_;
  const Share share_;
  const int64_t piece_ = lesser<int64_t>(Reader::most, pass_.tuning.folded_rows);
  const bool interleaves_ = pass_.values.interleave();
};

}  // namespace ordstat
