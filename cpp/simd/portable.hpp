// The vector primitives in plain C++, for any processor. See vec.hpp for what each one means.
#pragma once

#include <cstdint>
#include <cstring>

namespace ordstat {

using SortLane = double;

template <class T>
struct Vec {
  static constexpr int lanes = 16 / sizeof(T);
#if defined(__GNUC__)
  typedef T Lanes __attribute__((vector_size(16)));  // stays in an SSE2 or NEON register
#else
  typedef T Lanes[lanes];
#endif
  Lanes lane;

  static Vec load(const void* from) {
    Vec v;
    std::memcpy(&v.lane, from, sizeof(Lanes));
    return v;
  }
  void store(void* to) const { std::memcpy(to, &lane, sizeof(Lanes)); }
};

template <class T, class Rule>
Vec<T> lane_by_lane(Rule rule) {
  Vec<T> v{};
  for (int i = 0; i < Vec<T>::lanes; ++i) v.lane[i] = rule(i);
  return v;
}

template <class T>
Vec<T> broadcast(T value) {
  T lanes[Vec<T>::lanes];
  for (T& lane : lanes) lane = value;
  return Vec<T>::load(lanes);
}

template <class T>
Vec<T> min(Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {a.lane < b.lane ? a.lane : b.lane};
#else
  return lane_by_lane<T>([&](int i) { return a.lane[i] < b.lane[i] ? a.lane[i] : b.lane[i]; });
#endif
}

template <class T>
Vec<T> max(Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {a.lane > b.lane ? a.lane : b.lane};
#else
  return lane_by_lane<T>([&](int i) { return a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]; });
#endif
}

template <class T>
Vec<T> operator+(Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {a.lane + b.lane};
#else
  return lane_by_lane<T>([&](int i) { return T(a.lane[i] + b.lane[i]); });
#endif
}

template <class T>
Vec<T> operator-(Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {a.lane - b.lane};
#else
  return lane_by_lane<T>([&](int i) { return T(a.lane[i] - b.lane[i]); });
#endif
}

template <class T>
Vec<T> operator&(Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {a.lane & b.lane};
#else
  return lane_by_lane<T>([&](int i) { return T(a.lane[i] & b.lane[i]); });
#endif
}

template <class T>
Vec<T> excess(Vec<T> a, Vec<T> b) {
  return a - min(a, b);
}

inline Vec<uint8_t> to_bytes(Vec<uint16_t> a, Vec<uint16_t> b) {
  uint16_t words[16];
  uint8_t bytes[16];
  a.store(words), b.store(words + 8);
  for (int i = 0; i < 16; ++i) bytes[i] = uint8_t(words[i] | words[i] >> 8);
  return Vec<uint8_t>::load(bytes);
}

// One product gathers a bit from each byte of a word.
inline uint64_t zero_bytes(Vec<uint8_t> v) {
  const Vec<uint8_t> ones = broadcast(uint8_t(1));
  uint64_t words[2];
  (ones - min(v, ones)).store(words);
  constexpr uint64_t gather = 0x0102040810204080;
  return words[0] * gather >> 56 | words[1] * gather >> 56 << 8;
}

template <class T, class N>
Vec<N> count_less(Vec<N> count, Vec<T> a, Vec<T> b) {
#if defined(__GNUC__)
  return {count.lane - typename Vec<N>::Lanes(a.lane < b.lane)};
#else
  return lane_by_lane<N>([&](int i) { return count.lane[i] + (a.lane[i] < b.lane[i]); });
#endif
}

template <class T, class N>
Vec<N> if_less(Vec<T> a, Vec<T> b, Vec<N> then, Vec<N> otherwise) {
#if defined(__GNUC__)
  return {a.lane < b.lane ? then.lane : otherwise.lane};
#else
  return lane_by_lane<N>([&](int i) { return (a.lane[i] < b.lane[i] ? then : otherwise).lane[i]; });
#endif
}

template <class T>
uint32_t less(Vec<T> a, Vec<T> b) {
  uint32_t mask = 0;
  for (int i = 0; i < Vec<T>::lanes; ++i) mask |= uint32_t(a.lane[i] < b.lane[i]) << i;
  return mask;
}

template <class T>
void zip(Vec<T>& a, Vec<T>& b) {
  const Vec<T> both[] = {a, b};
  a = lane_by_lane<T>([&](int i) { return both[i % 2].lane[i / 2]; });
  b = lane_by_lane<T>([&](int i) { return both[i % 2].lane[(i + Vec<T>::lanes) / 2]; });
}

template <class T>
Vec<T> marked_first(Vec<T> v, uint32_t mask) {
  T lanes[Vec<T>::lanes];
  for (int i = 0, first = 0, last = Vec<T>::lanes - 1; i < Vec<T>::lanes; ++i, mask >>= 1) {
    lanes[first] = lanes[last] = v.lane[i];
    first += mask & 1, last -= ~mask & 1;
  }
  return Vec<T>::load(lanes);
}

template <int Flip>
Vec<SortLane> swap_lanes(Vec<SortLane> v) {
  return lane_by_lane<SortLane>([&](int i) { return v.lane[i ^ Flip]; });
}

template <int Bit>
Vec<SortLane> blend_lanes(Vec<SortLane> clear, Vec<SortLane> set) {
  return lane_by_lane<SortLane>([&](int i) { return i & Bit ? set.lane[i] : clear.lane[i]; });
}

}  // namespace ordstat
