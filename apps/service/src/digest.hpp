#pragma once

#include <string>
#include <string_view>

namespace lapilli::service {

/// The first half of the SHA-256, in hex.
[[nodiscard]] std::string digestOf(std::string_view bytes);

}  // namespace lapilli::service
