// Integers from and to text, for inputs too long for a Python loop.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace ordstat {

struct Parsed {
  size_t count;
  int64_t stopped;  // where something other than an int64 stands, or -1
};

// Reads integers separated by ASCII white space. `numbers` has room for one in every two bytes.
inline Parsed parse_integers(std::string_view text, int64_t* numbers) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char *at = text.data(), *end = at + text.size();
  for (size_t count = 0;; ++count) {
    while (at < end && is_space(*at)) ++at;
    if (at == end) return {count, -1};
    const char* const token = at;
    const bool negative = *at == '-';
    const char* const digits = at += negative || *at == '+';
    while (at < end && *at == '0') ++at;
    const char* const significant = at;
    uint64_t size = 0;  // 19 digits cannot wrap around
    for (; at < end && *at >= '0' && *at <= '9'; ++at) size = size * 10 + (*at - '0');
    const bool fits = at - significant <= 19 && size <= uint64_t(INT64_MAX) + negative;
    if (at == digits || !fits || (at < end && !is_space(*at))) return {count, token - text.data()};
    numbers[count] = int64_t(negative ? 0 - size : size);
  }
}

// One number a line, with `word` in place of those that `blank` marks.
inline std::string format_integers(const int64_t* numbers, int64_t size, const uint8_t* blank,
                                   std::string_view word) {
  std::string text;
  for (int64_t i = 0; i < size; ++i) {
    char digits[20];
    if (blank && blank[i]) text += word;
    else
      text.append(digits, std::to_chars(digits, digits + sizeof digits, numbers[i]).ptr - digits);
    text += '\n';
  }
  return text;
}

}  // namespace ordstat
