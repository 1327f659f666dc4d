#include "lanes/extremes.hpp"

namespace ordstat {

void Extremes::select(const Series& series, Flags flags, const Spans& spans, bool is_max,
                      const Selection& selection, Form form) {
  values_.read(series, flags,
               {.copy = series.size - spans.fixed_width() < fewest_windows,
                .ignores_nan = true,
                .narrowest = true});
  values_.typed([&](auto* values) {
    is_max ? find<true>(values, series, flags.has_missing, spans, selection, form)
           : find<false>(values, series, flags.has_missing, spans, selection, form);
  });
}

}  // namespace ordstat
