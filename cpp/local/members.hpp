// Which of a block of 64 consecutive ranks lie in a window, as one bit each.
//
// `enter_row` is given the place of a row's first window along each axis, and its corner. The call
// operator is then asked about the windows of that row, by their column.
#pragma once

#include "local/footprint.hpp"

namespace ordstat::local {

constexpr int block_size = 64;

// For a box. Each rank's coordinates are laid out by block, and compared with its sides in vectors.
// It is made for so many axes, or with 0 for any number up to `most_axes`.
template <class Coordinate, int Axes>
class BoxMembers {
  using Lanes = Vec<Coordinate>;

 public:
  static constexpr int most_axes = Axes ? Axes : 5;

  // The last axis comes first. Of the others, those along which the tile is one window are left
  // out.
  static std::vector<int> axes_of(const Tile& tile) {
    std::vector<int> axes{tile.last()};
    for (int d = 0; d < tile.last(); ++d)
      if (tile.sides[d].windows > 1) axes.push_back(d);
    return axes;
  }

  BoxMembers(const Tile& tile, const int32_t* positions, Cells& memory) {
    const std::vector<int> axes = axes_of(tile);
    count_ = int(axes.size());
    const int64_t blocks = tile.size / block_size + 1;
    Coordinate* coordinates = memory.reserve<Coordinate>(blocks * count_ * block_size);
    for (int a = 0; a < count_; ++a) {
      const int d = axes_[a] = axes[a];
      reaches_[a] = broadcast(Coordinate(tile.axes[d].width - 1));
      lay_out(positions, blocks, tile.sides[d], coordinates + a * block_size);
    }
    coordinates_ = coordinates;
  }

  void enter_row(const int64_t* place, int64_t) {
    for (int a = 1; a < count(); ++a) starts_[a] = broadcast(Coordinate(place[axes_[a]]));
  }

  ORDSTAT_INLINE uint64_t operator()(int64_t block, int32_t column) const {
    const Coordinate* coordinates = coordinates_ + block * count() * block_size;
    const Lanes start = broadcast(Coordinate(column));
    const auto outside = [&](int i) {
      Lanes by = excess(Lanes::load(coordinates + i) - start, reaches_[0]);
      for (int a = 1; a < count(); ++a)
        by = max(by,
                 excess(Lanes::load(coordinates + a * block_size + i) - starts_[a], reaches_[a]));
      return by;
    };
    constexpr int bytes = Vec<uint8_t>::lanes;
    uint64_t members = 0;
    unrolled<block_size / bytes>([&](int j) {
      const int i = j * bytes;
      if constexpr (sizeof(Coordinate) == 1) members |= zero_bytes(outside(i)) << i;
      else members |= zero_bytes(to_bytes(outside(i), outside(i + bytes / 2))) << i;
    });
    return members;
  }

 private:
  int count() const { return Axes ? Axes : count_; }

  // Floats divide exactly here, since a half keeps each quotient away from the whole numbers.
  ORDSTAT_LOOP void lay_out(const int32_t* positions, int64_t blocks, const Tile::Side side,
                            Coordinate* __restrict out) const {
    const auto lay_out_in = [&]<class Real>(Real) {
      const Real by_step = Real(1) / side.step, by_line = Real(1) / (side.step * side.cells);
      const int32_t cells = int32_t(side.cells);
      for (int64_t block = 0; block < blocks; ++block)
        for (int i = 0; i < block_size; ++i) {
          const Real at = Real(positions[block * block_size + i]) + Real(0.5);
          out[block * count_ * block_size + i] =
              Coordinate(int32_t(at * by_step) - int32_t(at * by_line) * cells);
        }
    };
    if (blocks * block_size <= 1 << 20) lay_out_in(float());
    else lay_out_in(double());
  }

  Lanes starts_[most_axes], reaches_[most_axes];
  int axes_[most_axes], count_;
  const Coordinate* coordinates_;
};

// For any footprint. Each rank's offset is looked up, at once for a patch of 8 by 4 windows. They
// mostly ask about the same few blocks, so each group of 8 columns keeps those in a small cache.
class PatchMembers {
  static constexpr int columns = Footprint::patch_columns, rows = Footprint::patch_rows;
  static constexpr int slots = 32;  // for each group
  using Bytes = Vec<uint8_t>;

  // For each row of the patch and each rank of the block, a bit for each column.
  struct Entry {
    uint8_t bits[rows][block_size];
  };

 public:
  PatchMembers(const Tile& tile, Footprint& footprint, const int32_t* positions, Cells& memory)
      : table_(footprint.patch_members()),
        positions_(positions),
        row_axis_(tile.last() - 1),
        row_step_(tile.last() ? tile.sides[row_axis_].step : 0),
        size_((tile.sides.back().windows + columns - 1) / columns * slots) {
    char* const bytes = memory.reserve<char>(size_ * (sizeof(Entry) + sizeof(int32_t)));
    entries_ = reinterpret_cast<Entry*>(bytes);
    blocks_ = reinterpret_cast<int32_t*>(entries_ + size_);
  }

  void enter_row(const int64_t* place, int64_t corner) {
    row_ = row_axis_ < 0 ? 0 : place[row_axis_] % rows;
    first_corner_ = corner - row_ * row_step_;
    if (!row_) std::fill_n(blocks_, size_, -1);
  }

  ORDSTAT_INLINE uint64_t operator()(int32_t block, uint32_t column) const {
    const uint32_t group = column / columns, slot = group * slots + uint32_t(block) % slots;
    if (blocks_[slot] != block) [[unlikely]] {
      blocks_[slot] = block;
      look_up(table_ - first_corner_ - group * columns, positions_ + int64_t(block) * block_size,
              entries_[slot]);
    }
    const uint8_t* bits = entries_[slot].bits[row_];
    const Bytes own = broadcast(uint8_t(1 << column % columns));
    uint64_t others = 0;
    unrolled<block_size / Bytes::lanes>([&](int j) {
      others |= zero_bytes(Bytes::load(bits + j * Bytes::lanes) & own) << j * Bytes::lanes;
    });
    return ~others;
  }

 private:
  ORDSTAT_INLINE static void look_up(const uint32_t* table, const int32_t* positions,
                                     Entry& entry) {
    uint32_t found[block_size];
    volatile uint32_t* const each = found;  // or compilers fill vectors lane by lane, and spill
    unrolled<block_size>([&](int i) { each[i] = table[positions[i]]; });
    ORDSTAT_KEEP_LOOP
    for (int i = 0; i < block_size; ++i)
      unrolled<rows>([&](int row) { entry.bits[row][i] = uint8_t(found[i] >> row * columns); });
  }

  const uint32_t* table_;
  const int32_t* positions_;
  int64_t row_axis_, row_step_, size_, row_ = 0, first_corner_ = 0;
  Entry* entries_;
  int32_t* blocks_;  // that each entry is of
};

}  // namespace ordstat::local
