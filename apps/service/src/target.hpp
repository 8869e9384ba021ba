#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace lapilli::service {

/// A request's path and query, percent-decoded.
struct Target {
  std::vector<std::string> segments;
  std::map<std::string, std::string, std::less<>> query;
};

/// Throws unless `text` begins with a slash and decodes to UTF-8.
[[nodiscard]] Target parseTarget(std::string_view text);

[[nodiscard]] std::string percentEncoded(std::string_view text);

[[nodiscard]] inline std::string pathOfScene(std::string_view name) {
  return "/v1/scenes/" + percentEncoded(name);
}

/// The parts between separators, without the spaces around them. Empty parts are left out.
[[nodiscard]] std::vector<std::string_view> partsOf(std::string_view text, char separator);

/// Whether an If-Match or If-None-Match header holds `*` or names `etag`, which has its quotes.
[[nodiscard]] bool listsEtag(std::string_view header, std::string_view etag);

/// Whether a scene or an upload may have this name, which becomes a file's.
[[nodiscard]] bool isName(std::string_view name);

/// Throws unless `isName`.
void checkName(std::string_view name);

}  // namespace lapilli::service
