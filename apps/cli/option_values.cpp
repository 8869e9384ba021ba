#include "option_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <lapilli/core/host_frame.hpp>
#include <limits>

namespace lapilli::cli {

double parseNumber(std::string_view text) {
  std::string_view digits = text;
  while (digits.starts_with(' ') || digits.starts_with('+')) digits.remove_prefix(1);
  while (digits.ends_with(' ')) digits.remove_suffix(1);
  double value = 0;
  const char* end = digits.data() + digits.size();
  const std::from_chars_result result = std::from_chars(digits.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end || !std::isfinite(value)) {
    throw badInput({"", "", fmt::format("\"{}\" is not a finite number.", text),
                    "Write it like 12.5, with a decimal point and no unit."});
  }
  return value;
}

double parseNumber(std::string_view text, double least, double most) {
  const double value = parseNumber(text);
  if (value < least || value > most) {
    throw badInput({"", "", fmt::format("{} is out of range.", text),
                    fmt::format("Use a number from {} to {}.", least, most)});
  }
  return value;
}

int parseWholeNumber(std::string_view text, int least, int most) {
  const double value = parseNumber(text, least, most);
  if (value != std::floor(value)) {
    throw badInput({"", "", fmt::format("{} is not a whole number.", text), "Round it."});
  }
  return static_cast<int>(value);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = 0; (end = text.find(separator)) != text.npos; text.remove_prefix(end + 1)) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

Size parseSize(std::string text) {
  std::ranges::replace(text, 'X', 'x');
  const std::vector<std::string_view> sides = split(text, 'x');
  if (sides.size() != 2) {
    throw badInput({"", "", fmt::format("\"{}\" is not a size.", text), "Write it like 1920x1080."});
  }
  return {parseWholeNumber(sides[0], 1, kMaxPictureSide), parseWholeNumber(sides[1], 1, kMaxPictureSide)};
}

Shard parseShard(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, '/');
  if (parts.size() != 2) {
    throw badInput({"", "", fmt::format("\"{}\" is not a shard.", text), "Write I/N, such as 0/4."});
  }
  const int count = parseWholeNumber(parts[1], 1, std::numeric_limits<int>::max());
  return {parseWholeNumber(parts[0], 0, count - 1), count};
}

}  // namespace lapilli::cli
