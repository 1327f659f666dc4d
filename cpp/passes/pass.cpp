#include "passes/pass.hpp"

#include "passes/summing.hpp"
#include "passes/walker.hpp"
#include "sort/sample.hpp"

namespace ordstat {
namespace {

// Calls work(lane) with a value of the type in which the pass reads.
template <class Work>
Pass::Found in_lanes(const Pass& pass, Work work) {
  return Series{pass.type, nullptr, nullptr, 0}.typed(
      [&]<class T>(const T*) { return work(PassLane<T>()); });
}

int64_t rows_under(const Spans& spans) { return spans.stops[spans.size - 1] - spans.starts[0]; }

// Threads take some lines each, or some spans, or else some rows of each span.
Pass::Found shared_out(const Pass& pass, const std::function<Pass::Found(const Share&)>& walk) {
  const int64_t rows = rows_under(pass.spans), spans = pass.spans.size;
  const int64_t parts = threads_for(rows * pass.lines, pass.threads, pass.tuning);
  const int64_t side_by_side = pass.values.interleave() ? 64 : 1;
  const bool by_lines = pass.lines >= 4 * parts * side_by_side;
  if (parts == 1 || !(by_lines || (spans >= 16 * parts && !pass.groups)))
    return walk({0, pass.lines, 0, spans, parts});
  const auto span_at = [&](int64_t row) {
    const int64_t start = pass.spans.starts[0] + row;
    return row == rows
               ? spans
               : first_where(0, spans, [&](int64_t i) { return pass.spans.starts[i] >= start; });
  };
  std::vector<Pass::Found> each(parts);
  share_evenly(
      parts, 0, by_lines ? pass.lines : rows, [&](int64_t part, int64_t begin, int64_t end) {
        each[part] = walk(by_lines ? Share{begin, end, 0, spans, 1}
                                   : Share{0, pass.lines, span_at(begin), span_at(end), 1});
      });
  return {std::ranges::any_of(each, &Pass::Found::gaps),
          std::ranges::any_of(each, &Pass::Found::missing)};
}

template <class T, class Fold>
Pass::Found walk(const Pass& pass, const Fold& fold) {
  return shared_out(pass,
                    [&](const Share& share) { return Walker<T, Fold>(pass, fold, share).run(); });
}

// A unit with room for values far above those of a sample. A wrong guess costs only time.
template <class T>
FixedPoint guessed_unit(const Pass& pass) {
  constexpr int64_t size = 64;
  constexpr double room = 256;
  const int64_t rows = rows_under(pass.spans);
  T sample[size] = {};
  for (int64_t i = 0; i < size && rows; ++i) {
    const int64_t line = pass.first_line + sampled_position(i * 37 % size, size, pass.lines);
    const int64_t row =
        lesser<uint64_t>(pass.rows[pass.spans.starts[0] + sampled_position(i, size, rows)],
                         pass.values.length() - 1);
    if (!pass.mask.data || !pass.mask.line(line)[row * pass.mask.stride()])
      std::memcpy(sample + i, pass.values.line(line) + row * pass.values.stride(), sizeof(T));
  }
  const double largest = largest_finite(sample, size);
  return FixedPoint(room * (largest ? largest : 1));
}

Pass::Found counted(const Pass& pass, const Series& limits, Counted what) {
  return in_lanes(pass, [&]<class T>(T) { return walk<T>(pass, Counting<T>(limits, what)); });
}

}  // namespace

Pass::Found Pass::count_at_most(const Series& limits) const {
  return counted(*this, limits, Counted::at_most);
}

Pass::Found Pass::shares(const Series& limits, bool above) const {
  return counted(*this, limits, above ? Counted::share_above : Counted::share_at_most);
}

Pass::Found Pass::count() const {
  const Series no_values{type, nullptr, nullptr, 0};
  if (!mask.data && !no_values.is_real() && type != Type::ticks) {
    for (int64_t line = 0; line < lines; ++line)
      spans.each([&](int64_t i, int64_t start, int64_t stop) {
        write(line * cells_apart + i, stop - start);
      });
    return {};
  }
  const Key highest = no_values.is_real() ? key_of(top<double>) : highest_key;
  return count_at_most({Type::i64, &highest, nullptr, 1});
}

Pass::Found Pass::extremes(bool is_max) const {
  return in_lanes(*this, [&]<class T>(T) {
    return is_max ? walk<T>(*this, Extreme<T, true>{type})
                  : walk<T>(*this, Extreme<T, false>{type});
  });
}

Pass::Found Pass::positions_of_extremes(bool is_max, bool takes_last) const {
  return in_lanes(*this, [&]<class T>(T) {
    return walk<T>(*this, ExtremeRow<T>{-int(is_max), -int(takes_last), rows});
  });
}

Pass::Found Pass::sums(bool mean) const {
  const bool are_long = rows_under(spans) / spans.size >= tuning.folded_rows / 128 && !groups;
  return in_lanes(*this, [&]<class T>(T) {
    if constexpr (!std::is_floating_point_v<T>)
      return walk<T>(*this, Summing<T>{type, FixedPoint(1), mean});
    else if (are_long && mean)
      return walk<T>(*this, Summing<T, false>{type, guessed_unit<T>(*this)});
    else return walk<T>(*this, Summing<T>{type, guessed_unit<T>(*this), mean});
  });
}

}  // namespace ordstat
