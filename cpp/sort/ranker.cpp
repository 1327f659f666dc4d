#include "sort/ranker.hpp"

#include "base/threads.hpp"

namespace ordstat {

void Ranker::rank(const Series& values, int64_t threads) {
  int32_t* positions = positions_.reserve(values.size + CountingSort::spare);
  int32_t* ranks = ranks_.reserve(values.size + CountingSort::spare);
  if (const auto scale = threads > 1 ? std::nullopt : scale_for_counting(values)) {
    present_ = counting_.sort(values, *scale, positions, ranks);
  } else {
    ordering_.sort(values, threads);
    share_rows(threads, values.size,
               [=, order = ordering_.positions()](int64_t begin, int64_t end) {
                 for (int64_t r = begin; r < end; ++r) positions[r] = int32_t(order[r]);
                 for (int64_t r = begin; r < end; ++r) ranks[positions[r]] = int32_t(r);
               });
    present_ = ordering_.present();
  }
  std::fill_n(positions + values.size, 64, -1);
}

std::optional<Scale> Ranker::scale_for_counting(const Series& values) {
  if (values.size < std::max<int64_t>(1, min_counted_)) return std::nullopt;
  sample_.draw(values, std::min<int64_t>(values.size, 64));
  // Ties cost the counting a second look, which only a longer series makes up for.
  if (sample_.is_in_order() || (sample_.has_ties() && values.size < 4 * min_counted_))
    return std::nullopt;
  return even_scale(values, sample_);
}

}  // namespace ordstat
