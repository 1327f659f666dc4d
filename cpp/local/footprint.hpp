// The cells of a window, as offsets from its corner in tiles of one shape.
#pragma once

#include <optional>
#include <vector>

#include "base/interrupt.hpp"
#include "local/tile.hpp"

namespace ordstat::local {

// Cells that follow one another along an axis.
struct Run {
  int32_t offset, length;
};

// A fold over these runs, of what the stage before gave. A box is one run along each axis.
struct Stage {
  int64_t step;
  std::vector<Run> runs;
};

// The cells that a window gains and loses with one step along an axis, from its new corner.
struct Border {
  std::vector<int32_t> entering, leaving;
};

// Each list is made when it is first asked for, since a large box needs few of them.
class Footprint {
 public:
  // `marks` has a byte for each cell of the bounding box, in row-major order. A box has none.
  Footprint(const Tile& tile, const std::vector<uint8_t>& marks) : tile_(tile), marks_(marks) {}

  bool is_box() const { return marks_.empty(); }

  // Call this whenever the tile has changed.
  void follow_tile() {
    const auto is_same = [](const Tile::Side& a, const Tile::Side& b) { return a.step == b.step; };
    if (tile_.size <= size_ && std::ranges::equal(tile_.sides, sides_, is_same)) return;
    sides_ = tile_.sides, size_ = tile_.size;
    offsets_.clear(), members_.clear(), patch_members_.clear(), stages_.clear(), borders_.clear();
  }

  // They rise.
  const std::vector<int32_t>& offsets() {
    if (offsets_.empty()) {
      int64_t mark = 0;
      list_offsets(0, 0, mark);
    }
    return offsets_;
  }

  // Whether each offset is the window's, for those within the tile's size either way.
  const uint8_t* members() {
    const bool is_known = !members_.empty();
    if (!is_known) make_blank(members_, 3 * size_ + 1);
    uint8_t* const origin = members_.data() + size_ + 1;
    if (!is_known)
      for (const int32_t offset : offsets()) origin[offset] = 1;
    return origin;
  }

  // The same for a patch of windows, from its first corner: a byte for each row, a bit a column.
  static constexpr int patch_columns = 8, patch_rows = 4;
  const uint32_t* patch_members() {
    const bool is_known = !patch_members_.empty();
    if (!is_known) make_blank(patch_members_, 2 * size_ + 1 + patch_columns);
    uint32_t* const origin = patch_members_.data() + size_ + 1;
    const int64_t step = tile_.last() ? sides_[tile_.last() - 1].step : size_;
    for (int row = 0; row < patch_rows && !is_known; ++row)
      for (const int32_t offset : offsets()) {
        if (offset + row * step >= size_) break;
        for (int column = 0; column < patch_columns; ++column)
          origin[offset + row * step + column] |= uint32_t(1) << (row * patch_columns + column);
        pacer_.spend(1);
      }
    return origin;
  }

  const Border& border(int axis) {
    borders_.resize(sides_.size());
    Border& border = borders_[axis];
    if (border.entering.empty()) {
      const uint8_t* is_member = members();
      const int32_t step = int32_t(sides_[axis].step);
      for (const int32_t offset : offsets()) {
        if (!is_member[offset + step]) border.entering.push_back(offset);
        if (!is_member[offset - step]) border.leaving.push_back(offset - step);
      }
    }
    return border;
  }

  const std::vector<Stage>& stages() {
    if (!stages_.empty()) return stages_;
    for (int d = 0; d <= tile_.last(); ++d)
      if (const int32_t width = int32_t(tile_.axes[d].width); width > 1)
        stages_.push_back({sides_[d].step, {{0, width}}});
    if (stages_.empty()) stages_.push_back({1, {{0, 1}}});
    if (!is_box()) stages_ = {runs_along(stages_.back().step)};
    return stages_;
  }

 private:
  void list_offsets(int d, int64_t offset, int64_t& mark) {
    for (int64_t i = 0; i < tile_.axes[d].width; ++i, offset += sides_[d].step) {
      if (d < tile_.last()) list_offsets(d + 1, offset, mark);
      else if (is_box() || marks_[mark++]) offsets_.push_back(int32_t(offset));
    }
    pacer_.spend(tile_.axes[d].width);
  }

  Stage runs_along(int64_t step) {
    Stage stage{step, {}};
    const uint8_t* is_member = members();
    for (const int32_t offset : offsets()) {
      if (is_member[offset - step]) continue;
      int32_t length = 1;
      while (is_member[offset + length * step]) ++length;
      stage.runs.push_back({offset, length});
    }
    return stage;
  }

  const Tile& tile_;
  const std::vector<uint8_t>& marks_;
  std::vector<Tile::Side> sides_;
  int64_t size_ = 0;
  std::vector<int32_t> offsets_;
  std::vector<uint8_t> members_;
  std::vector<uint32_t> patch_members_;
  std::vector<Stage> stages_;
  std::vector<Border> borders_;
  Pacer pacer_;
};

}  // namespace ordstat::local
