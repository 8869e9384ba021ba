#pragma once

// Asio 1.74 uses std::exchange without including it.
#include <utility>
//
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/http/fields.hpp>
#include <boost/beast/http/message.hpp>
#include <unordered_set>

#include "transport.hpp"

/// What the transport's own files share.
namespace lapilli::service {

namespace asio = boost::asio;
namespace beast = boost::beast;
using Clock = std::chrono::steady_clock;
using ErrorCode = boost::system::error_code;
using Socket = asio::basic_stream_socket<asio::ip::tcp, asio::io_context::executor_type>;

class Connection;

struct Transport::State {
  Limits limits;
  Handler* handler = nullptr;
  std::unordered_set<Connection*> connections;
  int largeBodies = 0;
  bool stopping = false;
  // After what connections use as they end, because it owns them.
  asio::io_context loop{1};
  asio::ip::tcp::acceptor acceptor{loop};
  asio::ip::tcp::endpoint endpoint;
  asio::steady_timer acceptPause{loop};
  asio::steady_timer sweepTimer{loop};
  Clock::time_point stopBy = Clock::time_point::max();

  void accept();
  void sweep();
};

/// An open socket. Its pending operations own it.
class Connection {
 public:
  explicit Connection(Transport::State& transport) : transport_(transport) {
    transport_.connections.insert(this);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  virtual ~Connection() { transport_.connections.erase(this); }

  /// Called several times a second, which costs far less than a timer for each operation.
  virtual void closeIfOverdue(Clock::time_point now) = 0;

  /// The service is stopping.
  virtual void windDown() = 0;

 protected:
  Transport::State& transport_;
};

[[nodiscard]] inline Clock::duration durationOf(double seconds) {
  return std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

void serveHttp(Transport::State& transport, Socket socket);

/// Answers the handshake in `head`, and then runs `channel`.
void serveWebSocket(Transport::State& transport, Socket socket, beast::http::request_header<> head,
                    std::shared_ptr<Channel> channel);

}  // namespace lapilli::service
