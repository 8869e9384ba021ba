#include "particles/destination.hpp"

#include <fmt/format.h>

#include <lapilli/core/error.hpp>

namespace lapilli::particles {
namespace {

HostTarget::Placement placementInContext(const HostFrame& frame, const gl::Capabilities& gl) {
  std::array<GLint, 4> viewport{};
  glGetIntegerv(GL_VIEWPORT, viewport.data());
  // Another size is left over from some other pass, and so may the clip origin be.
  if (viewport[2] != frame.width || viewport[3] != frame.height) return {};
  return {viewport[0], viewport[1],
          gl.clipControl != nullptr && gl::integerOf(GL_CLIP_ORIGIN) == GL_UPPER_LEFT};
}

}  // namespace

Destination destinationOf(const HostTarget& target, const HostFrame& frame, const gl::Capabilities* gl) {
  const HostTarget::Placement placement = target.placement             ? *target.placement
                                          : kAsksHost && gl != nullptr ? placementInContext(frame, *gl)
                                                                       : HostTarget::Placement{};
  return {.size = {frame.width, frame.height},
          .corner = {placement.x, placement.y},
          .upperLeft = placement.upperLeft,
          .linear = target.linear,
          .depthCover = target.depthCover,
          .framebuffer = gl != nullptr ? static_cast<GLuint>(gl::integerOf(GL_DRAW_FRAMEBUFFER_BINDING)) : 0};
}

HostFrame inOpenGlClipSpace(HostFrame frame, HostTarget::ClipDepth from) {
  if (from == HostTarget::ClipDepth::kMinusOneToOne) return frame;
  const double sign = from == HostTarget::ClipDepth::kZeroToOne ? 1 : -1;
  for (std::size_t column = 0; column < 4; ++column) {
    double& z = frame.worldToClip[4 * column + 2];
    z = sign * (2 * z - frame.worldToClip[4 * column + 3]);
  }
  return frame;
}

GLint propertyOf(GLenum attachment, GLenum name) {
  GLint value = 0;
  glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment,
                                        GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &value);
  if (value != GL_NONE) glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, name, &value);
  return value;
}

void bindFramebufferOf(const Destination& destination) {
  glBindFramebuffer(GL_FRAMEBUFFER, destination.framebuffer);
  const GLenum status = kAsksHost ? glCheckFramebufferStatus(GL_FRAMEBUFFER) : GL_FRAMEBUFFER_COMPLETE;
  if (status == GL_FRAMEBUFFER_COMPLETE) return;
  throw badInput({.cause = status == GL_FRAMEBUFFER_UNDEFINED
                               ? "No framebuffer is bound, and the context has no window."
                               : fmt::format("The bound framebuffer is incomplete (status {:#x}).", status),
                  .remedy = "Bind the framebuffer that the globe was drawn into."});
}

}  // namespace lapilli::particles
