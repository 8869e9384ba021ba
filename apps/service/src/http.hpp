#pragma once

#include <functional>
#include <lapilli/core/error.hpp>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

/// What passes between the transport, which knows sockets, and the service, which knows scenes.
namespace lapilli::service {

/// Immutable bytes that many replies may share.
struct Bytes {
  std::string_view view;
  std::shared_ptr<const void> owner;

  [[nodiscard]] static Bytes of(std::string text);
};

/// A request's head. Repeated headers are joined by commas.
struct Request {
  std::string method;
  std::string target;
  std::string peer;
  std::optional<std::string> host;
  std::optional<std::string> origin;
  std::optional<std::string> authorization;
  std::optional<std::string> ifMatch;
  std::optional<std::string> ifNoneMatch;
  bool wantsWebSocket = false;
  std::string_view route = "other";  ///< The pattern that it matched, for metrics.
};

struct Response {
  int status = 200;
  std::string_view type;
  Bytes body;
  std::string headers;  ///< Whole lines.

  /// `value` must hold no control character, so text from a client is percent-encoded first.
  Response& with(std::string_view name, std::string_view value);
};

/// Bad input, or a failure, that has an HTTP status of its own.
class Refusal : public Error {
 public:
  Refusal(int status, Problem problem);
  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

/// Takes a request's one response, from any thread.
using Reply = std::function<void(Response)>;

/// A request whose answer takes its body, or time.
struct Pending {
  std::uint64_t mostBytes = 0;
  /// If set, takes the body piece by piece in place of `answer`, and replies with status 100 for the next.
  std::function<void(std::string_view piece, Reply)> spool;
  std::function<void(std::string body, Reply)> answer;
};

struct Message {
  Bytes bytes;
  bool binary = false;
};

/// The service's end of a WebSocket. It lives on the transport's thread.
class Channel {
 public:
  virtual ~Channel() = default;

  /// `wake` has `next` called as soon as the socket is free.
  virtual void open(std::function<void()> wake) = 0;
  virtual void receive(std::string_view message) = 0;

  /// Asked only once the last message has left, so that nothing queues up behind a slow client.
  [[nodiscard]] virtual std::optional<Message> next() = 0;
};

using Outcome = std::variant<Response, Pending, std::shared_ptr<Channel>>;

/// Called on the transport's thread, so it must not block.
class Handler {
 public:
  virtual ~Handler() = default;

  [[nodiscard]] virtual Outcome receive(Request& request) = 0;

  /// The response that tells a client of an exception.
  [[nodiscard]] virtual Response explain(const std::exception& error) = 0;

  /// Sees every response just before it is sent.
  virtual void finish(const Request& request, Response& response, double seconds) = 0;
};

}  // namespace lapilli::service
