#pragma once

#include <nlohmann/json.hpp>

namespace lapilli::geo {

using Json = nlohmann::ordered_json;

/// Paths and metadata need not be UTF-8, and must not stop the text from being written.
[[nodiscard]] inline std::string textOf(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace lapilli::geo
