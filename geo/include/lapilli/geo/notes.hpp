#pragma once

#include <functional>
#include <string>

namespace lapilli {

/// Receives warnings and assumptions as whole sentences, on the calling thread. May be empty.
using NoteSink = std::function<void(const std::string&)>;

}  // namespace lapilli
