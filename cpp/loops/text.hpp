// Integers from and to text, for inputs too long for a Python loop.
#pragma once

#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ordstat {

// Reads integers separated by ASCII white space. Returns -1, or where it met something else.
inline int64_t parse_integers(std::string_view text, std::vector<int64_t>& numbers) {
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char *at = text.data(), *end = at + text.size();
  for (;;) {
    while (at < end && is_space(*at)) ++at;
    if (at == end) return -1;
    const bool plus = *at == '+' && at + 1 < end && at[1] != '-';
    int64_t number;
    const auto [next, error] = std::from_chars(at + plus, end, number);
    if (error != std::errc() || (next < end && !is_space(*next))) return at - text.data();
    numbers.push_back(number);
    at = next;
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
