#include "target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <lapilli/core/error.hpp>
#include <lapilli/service/limits.hpp>

namespace lapilli::service {
namespace {

bool isUtf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

Error malformed() {
  return badInput({.cause = "The address is not a path in percent-encoded UTF-8.",
                   .remedy = "Encode each name in it as encodeURIComponent does."});
}

std::string decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        throw malformed();
      at += 2;
    }
    plain += static_cast<char>(byte);
  }
  if (!isUtf8(plain) || plain.find('\0') != plain.npos) throw malformed();
  return plain;
}

}  // namespace

std::vector<std::string_view> partsOf(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    part = part.substr(0, part.find_last_not_of(' ') + 1);
    if (!part.empty()) parts.push_back(part.substr(part.find_first_not_of(' ')));
  }
  return parts;
}

Target parseTarget(std::string_view text) {
  if (!text.starts_with('/')) throw malformed();
  const std::string_view path = text.substr(0, text.find('?'));
  Target target;
  for (const std::string_view segment : partsOf(path, '/')) target.segments.push_back(decoded(segment));
  for (const std::string_view pair : partsOf(text.substr(std::min(path.size() + 1, text.size())), '&')) {
    const std::string_view key = pair.substr(0, pair.find('='));
    std::string value(pair.substr(std::min(key.size() + 1, pair.size())));
    // Browsers write a space so, but a token may be base64 that was pasted as it is.
    if (key != "token") std::ranges::replace(value, '+', ' ');
    target.query[decoded(key)] = decoded(value);
  }
  return target;
}

std::string percentEncoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char byte : text) {
    const bool plain = std::isalnum(byte) != 0 || byte == '-' || byte == '_' || byte == '.';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

bool listsEtag(std::string_view header, std::string_view etag) {
  return std::ranges::any_of(partsOf(header, ','), [&](std::string_view listed) {
    // A proxy that compresses marks the tag as weak, and a shell eats its quotes.
    if (listed.starts_with("W/")) listed.remove_prefix(2);
    return listed == "*" || listed == etag || listed == etag.substr(1, etag.size() - 2);
  });
}

bool isName(std::string_view name) {
  const auto isForbidden = [](unsigned char byte) {
    return byte < ' ' || byte == 127 || byte == '/' || byte == '\\';
  };
  return !name.empty() && name.size() <= kMaxNameBytes && !name.starts_with('.') &&
         std::ranges::none_of(name, isForbidden) && isUtf8(name);
}

void checkName(std::string_view name) {
  if (isName(name)) return;
  throw badInput({.cause = "That cannot be the name of a scene or a file.",
                  .remedy = fmt::format("Use up to {} bytes, with no slash or control character, and no dot "
                                        "at the start.",
                                        kMaxNameBytes)});
}

}  // namespace lapilli::service
