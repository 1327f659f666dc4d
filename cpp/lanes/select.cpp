#include "lanes/select.hpp"

namespace ordstat {

bool LaneSelector::select(const Series& series, Flags flags, const Spans& spans,
                          const Selections& selections) {
  const bool vary = selections[0].ranks.array;
  const uint32_t* missing = vary ? count_missing(series, missing_) : nullptr;
  const LaneValues::Needs needs{.copy = vary, .signed_zeros = true, .narrowest = true};
  width_ = spans.fixed_width(), windows_ = series.size - width_ + 1;
  for (size_t j = 0, count; j < selections.size(); j += count) {
    if (j) checkpoint();
    if ((!j || vary) && !values_.read(series, flags, needs)) return false;
    count = 1 + is_pair(selections, j, 0);
    const auto pass = std::span(selections).subspan(j, count);
    values_.typed([&](auto* values) {
      if (vary) select_varying(values, missing, spans, pass);
      else select_constant(values, spans, pass);
    });
  }
  return true;
}

}  // namespace ordstat
