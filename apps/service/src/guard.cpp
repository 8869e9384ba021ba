#include "guard.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "digest.hpp"

namespace lapilli::service {
namespace {

std::string withoutPort(const std::string& host) {
  const std::size_t last = host.find_last_not_of("0123456789");
  return boost::to_lower_copy(last != host.npos && host[last] == ':' ? host.substr(0, last) : host);
}

bool isLoopbackAddress(const std::string& name) {
  in_addr address{};
  return inet_pton(AF_INET, name.c_str(), &address) == 1 && ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool isLocalPage(const std::string& origin) {
  if (!origin.starts_with("http://") && !origin.starts_with("https://")) return false;
  const std::string name = withoutPort(origin.substr(origin.find("://") + 3));
  return name == "localhost" || name == "[::1]" || isLoopbackAddress(name);
}

bool isVisibleAscii(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter < 127; });
}

/// As a browser would send it.
std::string originOf(const std::string& typed) {
  std::string origin = boost::to_lower_copy(typed);
  if (origin.ends_with('/')) origin.pop_back();
  if (origin.ends_with(origin.starts_with("https:") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  const std::size_t scheme = origin.find("://");
  if (!isVisibleAscii(origin) || scheme == origin.npos ||
      origin.find_first_of("/*?#", scheme + 3) != origin.npos) {
    throw badInput({.place = "--allow-origin",
                    .cause = fmt::format("\"{}\" is not the origin of one site.", typed),
                    .remedy = "Write it like https://twin.example.org, with no path, once for each site."});
  }
  return origin;
}

std::optional<std::string_view> tokenOf(const Request& request, const Target& target) {
  if (request.authorization) {
    const std::vector<std::string_view> words = partsOf(*request.authorization, ' ');
    if (words.size() == 2 && boost::to_lower_copy(std::string(words[0])) == "bearer") return words[1];
  }
  // A page cannot put a header on a WebSocket.
  const auto given = target.query.find("token");
  if (given == target.query.end()) return {};
  return given->second;
}

}  // namespace

Guard::Guard(const Access& access, bool onLoopback)
    : onLoopback_(onLoopback), localPagesMayWatch_(access.localPagesMayWatch) {
  const auto grant = [&](const std::string& token, Right right) {
    if (!isVisibleAscii(token)) {
      throw badInput({.cause = "A token is empty, or holds a space or a character outside ASCII.",
                      .remedy = "Make one with: openssl rand -hex 16"});
    }
    rightsByDigest_[digestOf(token)] = right;
  };
  // A token that is given as both only reads.
  for (const std::string& token : access.tokens) grant(token, Right::kWrite);
  for (const std::string& token : access.readTokens) grant(token, Right::kRead);
  for (const std::string& origin : access.origins) origins_.insert(originOf(origin));
  for (const std::string& host : access.hosts) hosts_.insert(withoutPort(host));
  if (!onLoopback && rightsByDigest_.empty()) {
    throw badInput({.place = "--host",
                    .cause = "Other machines can reach this address, so the service needs a token.",
                    .remedy = "Set LAPILLI_TOKEN, or give --token or --read-token."});
  }
}

void Guard::checkSite(const Request& request) const {
  if (!request.host) throw Refusal(400, {.cause = "The request has no Host header."});
  // Elsewhere there is a token, which a page that borrows the address does not have.
  if (onLoopback_) {
    const std::string name = withoutPort(*request.host);
    if (!isLoopbackAddress(name) && !hosts_.contains(name)) {
      throw Refusal(403, {.place = "Host",
                          .cause = "The service does not answer to that name.",
                          .remedy = "Call it as 127.0.0.1 or localhost, or start it with --allow-host."});
    }
  }
  if (!request.origin || isListed(*request.origin)) return;
  if (localPagesMayWatch_ && request.wantsWebSocket && request.method == "GET" &&
      isLocalPage(*request.origin))
    return;
  const std::string host = boost::to_lower_copy(*request.host);
  if (*request.origin == "http://" + host || *request.origin == "https://" + host) return;
  throw Refusal(403, {.place = "Origin",
                      .cause = "Pages from that site may not call the service.",
                      .remedy = "If it is yours, start the service with --allow-origin."});
}

void Guard::checkToken(const Request& request, const Target& target, Right needed) const {
  if (needed == Right::kNone || rightsByDigest_.empty()) return;
  const std::optional<std::string_view> token = tokenOf(request, target);
  const auto granted = token ? rightsByDigest_.find(digestOf(*token)) : rightsByDigest_.end();
  if (granted == rightsByDigest_.end()) {
    throw Refusal(401,
                  {.cause = token ? "The token is not one of this service's." : "The request has no token.",
                   .remedy = "Send \"Authorization: Bearer TOKEN\", or add ?token=TOKEN."});
  }
  if (granted->second < needed) throw Refusal(403, {.cause = "The token may only read."});
}

}  // namespace lapilli::service
