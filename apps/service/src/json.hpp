#pragma once

#include "scene/json_text.hpp"

namespace lapilli::service {

/// On one line. Bytes that are not UTF-8, which a message may quote from a file, are replaced.
[[nodiscard]] inline std::string textOf(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lapilli::service
