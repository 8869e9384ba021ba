#pragma once

#include <glm/vec2.hpp>
#include <lapilli/core/host_frame.hpp>
#include <lapilli/render/host_target.hpp>

#include "gl/api.hpp"

namespace lapilli::particles {

#ifdef __EMSCRIPTEN__
/// A page's frame fills its canvas, and most questions to its context are a round trip to another process.
inline constexpr bool kAsksHost = false;
#else
inline constexpr bool kAsksHost = true;
#endif

/// Where one frame lies in the host's framebuffer and depth buffers.
struct Destination {
  glm::ivec2 size{};
  glm::ivec2 corner{};
  bool upperLeft = false;
  bool linear = false;
  HostTarget::DepthCover depthCover{};
  GLuint framebuffer = 0;
};

/// Fills in what `target` leaves to the context, so it comes before any `StateGuard`. `gl` may be null.
[[nodiscard]] Destination destinationOf(const HostTarget& target, const HostFrame& frame,
                                        const gl::Capabilities* gl);

/// The same view, with z / w running from -1 at the near plane to 1 at the far one.
[[nodiscard]] HostFrame inOpenGlClipSpace(HostFrame frame, HostTarget::ClipDepth from);

/// A property of an attachment of the bound draw framebuffer.
[[nodiscard]] GLint propertyOf(GLenum attachment, GLenum name);

/// Binds the host's framebuffer for drawing and reading. Throws if it is missing or incomplete.
void bindFramebufferOf(const Destination& destination);

}  // namespace lapilli::particles
