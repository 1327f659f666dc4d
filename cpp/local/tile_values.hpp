// One tile after another of an array: its values, their keys, and how many each window has.
#pragma once

#include "base/tuning.hpp"
#include "local/fold.hpp"
#include "local/keys.hpp"

namespace ordstat::local {

// The windows on an array. It holds nothing of the data, so calls and threads can share it.
struct Grid {
  Type type;
  bool is_swapped;  // whether the values have the other byte order
  std::vector<Axis> axes;
  std::vector<uint8_t> marks;  // as for a `Footprint`
  int64_t cells;               // of one window
  int64_t tiles;
  Tuning tuning;

  int item_size() const { return Series{type, nullptr, nullptr, 0}.item_size(); }
};

struct Input {
  Strided values, mask;
  uint64_t constant = 0;  // in the values' own byte order
  bool constant_is_missing = false;
};

class TileValues {
 public:
  TileValues(const Grid& grid, const Input& input)
      : tile(grid.axes), footprint(tile, grid.marks), grid_(grid), input_(input) {}

  void load(int64_t number) {
    tile.become(number);
    footprint.follow_tile();
    with_key_type(grid_.item_size(), [&]<class K>(K) {
      K constant, *items = values_.reserve<K>(tile.size);
      std::memcpy(&constant, &input_.constant, sizeof(K));
      tile.load(input_.values, constant, K(0), items);
      if (grid_.is_swapped) swap_bytes(items, tile.size);
      values = {grid_.type, items, nullptr, tile.size};
    });
    contents = contents_of(values);
    values.mask = mark_absent(true, absent_);
    counts = values.mask ? count_present() : nullptr;
  }

  // Makes the count 0 in each window that has a missing value.
  void spoil_windows_with_holes() {
    const uint8_t* holes = counts ? mark_absent(false, holes_) : nullptr;
    if (!holes) return;
    const uint8_t* __restrict is_spoiled = fold<Fold::max>(holes);
    int32_t* __restrict each = counts;
    for (int64_t i = 0, size = tile.corners; i < size; ++i) each[i] = is_spoiled[i] ? 0 : each[i];
  }

  template <class K>
  bool needs_recoding() const {
    return !contents.are_keys && !Recoder<K>(values).changes_nothing();
  }

  // The keys of the values. Those of absent cells may be anything.
  template <class K>
  const K* keys() {
    const K* bits = static_cast<const K*>(values.data);
    if (!needs_recoding<K>()) return bits;
    K* const keys = keys_.reserve<K>(tile.size);
    Recoder<K>(values).recode(bits, tile.size, keys);
    return keys;
  }

  // The keys with another in each absent cell. They last until the next call.
  template <class K>
  ORDSTAT_LOOP const K* filled(const K* __restrict keys, K filling) {
    const uint8_t* __restrict absent = values.mask;
    if (!absent) return keys;
    K* __restrict out = filled_.reserve<K>(tile.size);
    for (int64_t i = 0, size = tile.size; i < size; ++i) {
      const K key = keys[i];
      out[i] = absent[i] ? filling : key;
    }
    return out;
  }

  template <Fold Kind, class T>
  ORDSTAT_APART const T* fold(const T* cells) {
    return folder_.fold<Kind>(cells, tile.size, footprint.stages());
  }

  // Writes for each corner how many of its cells pass a test.
  template <class Test, class Count>
  ORDSTAT_LOOP void count_where(Test test, Count* out) {
    const auto count_in = [&]<class Lane>(Lane) {
      Lane* __restrict passes = passes_.reserve<Lane>(tile.size);
      for (int64_t i = 0, size = tile.size; i < size; ++i) passes[i] = test(i);
      std::copy_n(fold<Fold::sum>(passes), tile.corners, out);
    };
    grid_.cells <= top<uint16_t> ? count_in(uint16_t()) : count_in(uint32_t());
  }

  Tile tile;
  Footprint footprint;
  Series values{};  // whose mask marks all the absent cells, if there are any
  Contents contents;
  int32_t* counts = nullptr;  // of the present cells, for each corner; null if all are present

 private:
  template <class K>
  ORDSTAT_LOOP static void swap_bytes(K* items, int64_t size) {
    uint8_t* bytes = reinterpret_cast<uint8_t*>(items);
    for (int64_t i = 0; i < size; ++i, bytes += sizeof(K))
      unrolled<sizeof(K) / 2>([&](int j) { std::swap(bytes[j], bytes[sizeof(K) - 1 - j]); });
  }

  // Marks the missing values, and perhaps where there is no cell. Gives null if nothing is marked.
  ORDSTAT_LOOP const uint8_t* mark_absent(bool marks_no_cell, Cells& memory) {
    const bool has_edge = (marks_no_cell && tile.has(no_cell)) ||
                          (input_.constant_is_missing && tile.has(constant_cell));
    if (!has_edge && !input_.mask.data && !contents.has_missing) return nullptr;
    const int64_t size = tile.size;
    uint8_t* __restrict absent = memory.reserve<uint8_t>(size);
    tile.load<uint8_t>(input_.mask.data ? input_.mask : zeros, input_.constant_is_missing,
                       marks_no_cell, absent);
    if (contents.has_missing)
      values.typed([=](auto* items) {
        for (int64_t i = 0; i < size; ++i) absent[i] |= is_missing(items[i]);
      });
    uint8_t any = 0;
    for (int64_t i = 0; i < size; ++i) any |= absent[i];
    return any ? absent : nullptr;
  }

  int32_t* count_present() {
    int32_t* const present = counts_.reserve<int32_t>(tile.corners);
    const auto is_present = [absent = values.mask](int64_t i) { return !absent[i]; };
    count_where(is_present, present);
    return present;
  }

  const Grid& grid_;
  const Input& input_;
  Folder folder_;
  Cells values_, keys_, filled_, passes_, absent_, holes_, counts_;
};

}  // namespace ordstat::local
