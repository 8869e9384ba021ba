#pragma once

#include <lapilli/service/options.hpp>
#include <memory>

namespace lapilli::service {

/// Shared live scenes over HTTP and WebSocket.
///
/// It bakes terrain in a confined copy of the running program, so `main` must begin with `runIfBakeWorker`.
class Server {
 public:
  /// Loads the scenes and listens. Throws if the options are unsafe, or the address or folder cannot be used.
  explicit Server(Options options);
  /// Waits for a picture that is being drawn.
  ~Server();

  /// Such as "http://127.0.0.1:7450".
  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string urlOf(const std::string& scene) const;

  /// Serves until `stop`, and then gives the requests under way a few seconds to finish.
  void run();

  /// Any thread may call this.
  void stop();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// If a server started this process to read terrain, does that and exits. Call it before any thread starts.
void runIfBakeWorker(int argc, const char* const* argv);

}  // namespace lapilli::service
