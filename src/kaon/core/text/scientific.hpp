#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

namespace kaon::detail {

/// Writes as %.Ne would, to at most 32 characters. Scaling to a whole number is several times as fast as an exact
/// conversion, and only rarely rounds the last digit the other way.
template <int Decimals>
char* write_scientific(char* text, double value) {
  constexpr double powers[] = {1,    1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                               1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  const double size = std::abs(value);
  if (!(size > 1e-9 && size < powers[Decimals - 1]))
    return std::to_chars(text, text + 32, value, std::chars_format::scientific, Decimals).ptr;
  // 1233 / 4096 is log10(2), so this is the decimal exponent or one less.
  int exponent = (static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52) - 1023) * 1233 >> 12;
  exponent += size * powers[Decimals - exponent] >= powers[Decimals + 1] - 0.5 ? 1 : 0;
  *text = '-';
  text += value < 0 ? 1 : 0;
  char* end = std::to_chars(text + 1, text + 24, std::llrint(size * powers[Decimals - exponent])).ptr;
  text[0] = std::exchange(text[1], '.');
  const int digits = std::abs(exponent);
  return std::ranges::copy(std::array{'e', exponent < 0 ? '-' : '+', static_cast<char>('0' + digits / 10),
                                      static_cast<char>('0' + digits % 10)},
                           end)
      .out;
}

template <int Decimals>
void append_scientific(double value, std::string& text) {
  char digits[32];
  text.append(digits, write_scientific<Decimals>(digits, value));
}

}  // namespace kaon::detail
