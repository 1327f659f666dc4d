#include "lanes/extremes.hpp"

namespace ordstat {

void Extremes::select(const Series& series, Flags flags, const Spans& spans, bool is_max,
                      const Selection& selection, AnswerKind kind) {
  values_.read(series, flags,
               {.copy = series.size - spans.fixed_width() < fewest_windows,
                .ignores_nan = true,
                .narrowest = true});
  values_.typed([&](auto* values) {
    is_max ? find<true>(values, series, flags.has_missing, spans, selection, kind)
           : find<false>(values, series, flags.has_missing, spans, selection, kind);
  });
}

}  // namespace ordstat
