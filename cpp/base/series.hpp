// A borrowed array of values of any supported type, seen as 64-bit keys that keep their order.
//
// Every structure compares keys, so each is compiled once and not once per type. Another thread
// may be writing the values: a key may then be wrong, but must never be trusted as an address.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace ordstat {

using Key = int64_t;
constexpr Key lowest_key = std::numeric_limits<Key>::min();
constexpr Key highest_key = std::numeric_limits<Key>::max();

// Ranks and positions inside a structure take 32 bits.
constexpr int64_t max_length = std::numeric_limits<int32_t>::max() - 4095;

// NumPy's datetime64 and timedelta64: an int64 whose lowest value means "not a time".
enum class Ticks : int64_t {};

// A float's key is its magnitude's bits, with its sign; both zeros get the key 0.
template <class T>
Key key_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    const Key bits = std::bit_cast<Key>(double(value)), sign = bits >> 63;
    return ((bits & highest_key) ^ sign) - sign;
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    return Key(value) ^ lowest_key;
  } else {
    return Key(value);
  }
}

inline double real_of(Key key) {
  return key < 0 ? -std::bit_cast<double>(0 - uint64_t(key)) : std::bit_cast<double>(key);
}

// How far `high` is above `low`, which can exceed the range of a key.
inline uint64_t distance(Key low, Key high) { return uint64_t(high) - uint64_t(low); }

template <class T>
bool is_missing(T value) {
  if constexpr (std::is_same_v<T, Ticks>) return Key(value) == lowest_key;
  else return value != value;
}

// What stands for a lacking answer: NaN, NaT, or else 0.
template <class T>
T gap_mark() {
  if constexpr (std::is_same_v<T, Ticks>) return Ticks(lowest_key);
  else return std::numeric_limits<T>::quiet_NaN();
}

enum class Type { f64, f32, i64, i32, i16, i8, u64, u32, u16, u8, ticks };

struct Series {
  Type type;
  const void* data;
  const uint8_t* mask;  // null, or nonzero where an entry is missing whatever its value
  int64_t size;

  bool is_real() const { return type == Type::f64 || type == Type::f32; }

  // Calls work(values) with a pointer of the values' own type.
  template <class Work>
  auto typed(Work work) const {
    switch (type) {
      case Type::f64: return work(static_cast<const double*>(data));
      case Type::f32: return work(static_cast<const float*>(data));
      case Type::i64: return work(static_cast<const int64_t*>(data));
      case Type::i32: return work(static_cast<const int32_t*>(data));
      case Type::i16: return work(static_cast<const int16_t*>(data));
      case Type::i8: return work(static_cast<const int8_t*>(data));
      case Type::u64: return work(static_cast<const uint64_t*>(data));
      case Type::u32: return work(static_cast<const uint32_t*>(data));
      case Type::u16: return work(static_cast<const uint16_t*>(data));
      case Type::u8: return work(static_cast<const uint8_t*>(data));
      default: return work(static_cast<const Ticks*>(data));
    }
  }

  // Calls visit(i, value, missing) for each i in [begin, end), in a loop that can be vectorised.
  template <class Visit>
  void scan_values(int64_t begin, int64_t end, Visit visit) const {
    typed([&, mask = this->mask](auto* values) {
      if (mask) {
        for (int64_t i = begin; i < end; ++i)
          visit(i, values[i], is_missing(values[i]) | (mask[i] != 0));
      } else {
        for (int64_t i = begin; i < end; ++i) visit(i, values[i], is_missing(values[i]));
      }
    });
  }

  // Calls visit(i, key, missing) for each i in [begin, end), in a loop that can be vectorised.
  template <class Visit>
  void scan(int64_t begin, int64_t end, Visit visit) const {
    scan_values(begin, end,
                [&](int64_t i, auto value, bool absent) { visit(i, key_of(value), absent); });
  }

  // The double nearest to the value that has this key.
  double number_of(Key key) const {
    if (is_real()) return real_of(key);
    return type == Type::u64 ? double(uint64_t(key ^ lowest_key)) : double(key);
  }

  int item_size() const {
    return typed([]<class T>(const T*) { return int(sizeof(T)); });
  }

  bool is_unsigned() const {
    return typed([]<class T>(const T*) { return std::is_unsigned_v<T>; });
  }

  Key key(int64_t i) const {
    return typed([i](auto* values) { return key_of(values[i]); });
  }

  bool missing(int64_t i) const {
    return (mask && mask[i]) || typed([i](auto* values) { return is_missing(values[i]); });
  }

  Series slice(int64_t start, int64_t stop) const {
    const void* first = typed([start](auto* values) -> const void* { return values + start; });
    return {type, first, mask ? mask + start : nullptr, stop - start};
  }
};

}  // namespace ordstat
