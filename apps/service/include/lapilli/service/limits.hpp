#pragma once

#include <cstddef>
#include <cstdint>

namespace lapilli::service {

/// Of a request's JSON, and of a stored scene, so that what is read can be written back.
inline constexpr std::size_t kMaxSceneBytes = std::size_t{4} << 20;
inline constexpr std::size_t kMaxHeaderBytes = 16 << 10;
/// Of a WebSocket message from a client, and of a host frame.
inline constexpr std::size_t kMaxMessageBytes = 16 << 10;
inline constexpr std::size_t kMaxNameBytes = 128;
/// Requests with a body larger than a message that may be under way at once.
inline constexpr int kMaxLargeBodies = 32;
/// Requests for a picture that may be under way at once.
inline constexpr int kMaxWaitingRenders = 32;
/// Over all of a terrain's layers.
inline constexpr std::int64_t kMaxTerrainCells = std::int64_t{8192} * 8192;

/// The limits that an operator may change.
struct Limits {
  int connections = 4096;
  int scenes = 1000;
  double idleSeconds = 30;
  double bakeSeconds = 300;
  std::uint64_t uploadBytes = std::uint64_t{2} << 30;
  double particles = 20e6;  ///< Alive at once in one scene.
  double seekSteps = 5e9;   ///< Steps of single particles for one picture.
  double pixels = 4096.0 * 4096;
};

}  // namespace lapilli::service
