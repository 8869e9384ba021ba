#pragma once

#include <filesystem>
#include <lapilli/core/host_frame.hpp>
#include <string>
#include <string_view>

namespace lapilli {

/// Reads JSON text that follows data/host_frame.schema.json, or throws. `file` names it in messages.
[[nodiscard]] HostFrame parseHostFrame(std::string_view text, const std::string& file);

[[nodiscard]] HostFrame readHostFrame(const std::filesystem::path& file);

/// One line of JSON that reads back exactly.
[[nodiscard]] std::string formatHostFrame(const HostFrame& frame);

}  // namespace lapilli
