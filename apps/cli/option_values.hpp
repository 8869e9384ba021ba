#pragma once

#include <filesystem>
#include <lapilli/core/error.hpp>
#include <lapilli/core/particle.hpp>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

/// Readers of option values. Each takes the whole text or throws.
namespace lapilli::cli {

inline constexpr double kLatestTime = 1e9;

/// A finite number.
[[nodiscard]] double parseNumber(std::string_view text);

/// A number from `least` to `most`.
[[nodiscard]] double parseNumber(std::string_view text, double least, double most);

[[nodiscard]] int parseWholeNumber(std::string_view text, int least, int most);

[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

/// Takes an option's value as a file's name, which may not be empty.
[[nodiscard]] inline auto pathInto(std::filesystem::path& path) {
  return [&path](const std::string& text) {
    if (text.empty()) throw badInput({.cause = "The name is empty.", .remedy = "Name a file."});
    path = text;
  };
}

struct Size {
  int width = 1920;
  int height = 1080;

  [[nodiscard]] double aspect() const { return static_cast<double>(width) / height; }
};

/// "WxH", in pixels.
[[nodiscard]] Size parseSize(std::string text);

/// "I/N", where I counts from 0.
[[nodiscard]] Shard parseShard(std::string_view text);

template <class Value>
[[nodiscard]] Value parseChoice(std::string_view text,
                                const std::vector<std::pair<std::string_view, Value>>& choices) {
  std::string names;
  for (const auto& [name, value] : choices) {
    if (name == text) return value;
    names.append(names.empty() ? "" : ", ").append(name);
  }
  throw badInput(
      {"", "", '"' + std::string(text) + "\" is not a choice here.", "Use one of: " + names + "."});
}

/// `names` go in the order of the enumeration.
template <class Value>
[[nodiscard]] Value parseName(std::string_view text, std::span<const char* const> names) {
  std::vector<std::pair<std::string_view, Value>> choices;
  for (const char* name : names) choices.emplace_back(name, static_cast<Value>(choices.size()));
  return parseChoice(text, choices);
}

}  // namespace lapilli::cli
