#include <netinet/tcp.h>

#include "connection.hpp"
//
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

namespace lapilli::service {
namespace {

namespace websocket = beast::websocket;

class WebSocketConnection : public Connection, public std::enable_shared_from_this<WebSocketConnection> {
 public:
  WebSocketConnection(Transport::State& transport, Socket socket, std::shared_ptr<Channel> channel)
      : Connection(transport), stream_(std::move(socket)), channel_(std::move(channel)) {
    // Otherwise the kernel would queue megabytes of old pictures for a slow client.
    const int mostUnsent = 16 << 10;
    setsockopt(stream_.next_layer().native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &mostUnsent,
               sizeof mostUnsent);
    // Beast pings after half of the time, and closes after all of it.
    const Clock::duration idle = durationOf(transport.limits.idleSeconds);
    stream_.set_option(websocket::stream_base::timeout{idle, 2 * idle, true});
    stream_.read_message_max(kMaxMessageBytes);
    stream_.auto_fragment(false);
  }

  void start(beast::http::request_header<> head) {
    const beast::http::request<beast::http::empty_body> request(std::move(head));
    stream_.async_accept(request, [self = shared_from_this()](ErrorCode error) {
      if (error) return;
      self->busy_ = false;
      self->channel_->open([connection = self.get()] { connection->write(); });
      self->read();
      self->write();
    });
  }

  void closeIfOverdue(Clock::time_point now) override {
    ErrorCode ignored;
    if (now > closeBy_) stream_.next_layer().close(ignored);
  }

  void windDown() override {
    closeBy_ = Clock::now() + durationOf(1);
    write();
  }

 private:
  void read() {
    stream_.async_read(buffer_, [self = shared_from_this()](ErrorCode error, std::size_t size) {
      if (error) return;
      self->channel_->receive({static_cast<const char*>(self->buffer_.data().data()), size});
      self->buffer_.clear();
      self->read();
    });
  }

  void write() {
    if (busy_ || !stream_.is_open()) return;
    busy_ = true;
    if (transport_.stopping)
      return stream_.async_close(websocket::close_code::going_away,
                                 [self = shared_from_this()](ErrorCode) {});
    const std::optional<Message> message = channel_->next();
    busy_ = message.has_value();
    if (!message) return;
    stream_.binary(message->binary);
    stream_.async_write(asio::const_buffer(message->bytes.view.data(), message->bytes.view.size()),
                        [self = shared_from_this(), bytes = message->bytes](ErrorCode error, std::size_t) {
                          if (error) return;
                          self->busy_ = false;
                          self->write();
                        });
  }

  websocket::stream<Socket, false> stream_;
  beast::flat_buffer buffer_;
  std::shared_ptr<Channel> channel_;
  Clock::time_point closeBy_ = Clock::time_point::max();
  bool busy_ = true;
};

}  // namespace

void serveWebSocket(Transport::State& transport, Socket socket, beast::http::request_header<> head,
                    std::shared_ptr<Channel> channel) {
  std::make_shared<WebSocketConnection>(transport, std::move(socket), std::move(channel))
      ->start(std::move(head));
}

}  // namespace lapilli::service
