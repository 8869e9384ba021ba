#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lapilli::geo {

/// Changes ASCII letters only.
[[nodiscard]] std::string lowerCase(std::string text);

[[nodiscard]] std::string trimmed(std::string_view text, std::string_view unwanted = " \t\r\n");

[[nodiscard]] std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// Appends `item` unless it is empty or already there.
void addOnce(std::vector<std::string>& items, const std::string& item);

/// A finite number that fills the whole text, with a decimal point in any locale.
[[nodiscard]] std::optional<double> parseNumber(std::string_view text);

}  // namespace lapilli::geo
