#include "particles/host_distances.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>
#include <utility>

#include "gl/program.hpp"

namespace lapilli::particles {
namespace {

using glm::vec4;
using std::exp2;

#include "shaders/host_depth.glsl"

/// The arguments of `distanceOf`.
struct Decoding {
  int curve;
  vec4 terms;
};

Decoding decodingOf(const HostDepth& depth, const engine::HostView& view) {
  const bool perspective = view.corners().has_value();
  // Planes as far apart as the frame's own are those, from whatever eye they were measured.
  const bool whole =
      !perspective && std::abs((depth.farPlane - depth.nearPlane) / view.orthographicDepth() - 1) < 1e-5;
  const double near = whole ? 0 : depth.nearPlane;
  const double far = whole ? view.orthographicDepth() : depth.farPlane;
  const bool logarithmic = depth.form == HostDepth::Form::kLogarithmic;
  if (!(near < far && depth.range > 0 && (near > 0 || (near == 0 && logarithmic) || !perspective)) ||
      (std::isinf(far) && (logarithmic || !perspective))) {
    throw badInput({.place = "depth",
                    .cause = fmt::format("The planes {} and {} with the range {} describe no depth buffer.",
                                         near, far, depth.range),
                    .remedy = "Give the distances of the near and the far plane, in that order."});
  }
  if (logarithmic)
    return {kLogarithmicDepth, {0, std::log2(far - near + 1) / depth.range, near - 1, depth.range}};
  const bool reversed = depth.form == HostDepth::Form::kReversed;
  const auto lineAt = [&](bool atNear) {
    return perspective ? 1 / (atNear ? near : far) : atNear ? near : far;
  };
  const double first = lineAt(!reversed);
  return {perspective ? kReciprocalDepth : kLinearDepth,
          {first, (lineAt(reversed) - first) / depth.range, 0, reversed ? 0 : depth.range}};
}

/// Overrides a texture's own filters, with which it may be incomplete, and its comparison mode.
gl::Sampler makePlainSampler() {
  GLuint name = 0;
  glGenSamplers(1, &name);
  glSamplerParameteri(name, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
  return gl::Sampler(name);
}

void bindTexture2d(GLuint texture) {
  if (!kAsksHost) return glBindTexture(GL_TEXTURE_2D, texture);
  if (glIsTexture(texture) == GL_TRUE) {
    glBindTexture(GL_TEXTURE_2D, texture);
    if (std::cmp_equal(gl::integerOf(GL_TEXTURE_BINDING_2D), texture)) return;
    // The failed binding is ours, and not for the host to find.
    glGetError();
  }
  throw badInput({.place = "depth",
                  .cause = fmt::format("{} names no plain 2D texture of this context.", texture),
                  .remedy = "For a renderbuffer or a multisampled texture, bind its framebuffer and ask for "
                            "that framebuffer's depth."});
}

}  // namespace

void HostDistances::update(std::span<const HostDepth> depths, const engine::HostView& view,
                           const Destination& destination, const gl::Capabilities* gl,
                           const engine::Workers& workers) {
  width_ = view.width();
  height_ = view.height();
  const std::size_t pixels = static_cast<std::size_t>(width_) * height_;
  onGpu_ = gl != nullptr && std::ranges::count(depths, 0U, &HostDepth::texture) == 0;
  if (onGpu_) return drawTextures(depths, view, destination, *gl);

  onCpu_ = true;
  values_.assign(pixels, kNothingDrawn);
  for (const HostDepth& depth : depths) {
    if (depth.values.size() != pixels) {
      throw badInput(
          {.place = "depth",
           .cause = fmt::format("A frame of {} x {} pixels came with {} depth values.", width_, height_,
                                depth.values.size()),
           .remedy = "Give each depth as one value a pixel, or each as a texture if there is GL."});
    }
    const Decoding decoding = decodingOf(depth, view);
    workers.forEach(height_, [&](std::size_t row) {
      const float* from = &depth.values[(destination.upperLeft ? height_ - 1 - row : row) * width_];
      float* to = &values_[row * width_];
      for (int x = 0; x < width_; ++x)
        to[x] = std::min(to[x], distanceOf(from[x], decoding.curve, decoding.terms));
    });
  }
}

HostTarget::DepthCover HostDistances::bindDepth(GLuint texture, const Destination& destination) {
  bool attached = false;
  if (kAsksHost && destination.framebuffer != 0) {
    glBindFramebuffer(GL_FRAMEBUFFER, destination.framebuffer);
    attached =
        propertyOf(GL_DEPTH_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_TEXTURE &&
        std::cmp_equal(propertyOf(GL_DEPTH_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME), texture);
  }
  glActiveTexture(GL_TEXTURE0);
  if (texture == HostDepth::kOfFramebuffer || (attached && gl::integerOf(GL_SAMPLES) > 0)) {
    glBindTexture(GL_TEXTURE_2D, copy_.take(destination));
    return HostTarget::DepthCover::kFramebuffer;
  }
  bindTexture2d(texture);
  const bool automatic = destination.depthCover == HostTarget::DepthCover::kAuto;
  return attached && automatic ? HostTarget::DepthCover::kFramebuffer : destination.depthCover;
}

void HostDistances::drawTextures(std::span<const HostDepth> depths, const engine::HostView& view,
                                 const Destination& destination, const gl::Capabilities& gl) {
  if (program_ == 0) {
    program_ = gl::makeProgram(
        gl, {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"host_depth.glsl", "host_depth.frag.glsl"}});
    vertexArray_ = gl::makeVertexArray();
    sampler_ = makePlainSampler();
  }
  bindForDrawing(width_, height_);
  glDisable(GL_BLEND);
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  gl::setUniform(program_, "viewport", glm::vec2(width_, height_));
  gl::setUniform(program_, "corner", destination.corner);
  gl::setUniform(program_, "flipped", destination.upperLeft ? 1 : 0);
  glBindSampler(0, sampler_);

  std::vector<HostDepth> farthestFirst(depths.begin(), depths.end());
  std::ranges::sort(farthestFirst, std::greater(), &HostDepth::nearPlane);
  for (const HostDepth& depth : farthestFirst) {
    const Decoding decoding = decodingOf(depth, view);
    gl::setUniform(program_, "cover", static_cast<int>(bindDepth(depth.texture, destination)));
    gl::setUniform(program_, "inBytes", depth.packed ? 1 : 0);
    gl::setUniform(program_, "curve", decoding.curve);
    gl::setUniform(program_, "terms", decoding.terms);
    glBindFramebuffer(GL_FRAMEBUFFER, surface_.framebuffer);
    gl::drawFullscreen();
  }
  glBindSampler(0, 0);
}

void HostDistances::bindForDrawing(int width, int height) {
  width_ = width;
  height_ = height;
  onGpu_ = true;
  onCpu_ = false;
  surface_.bind(gl::kRgba8, width, height);
  // Four bytes of 127 are a float beyond any distance.
  const vec4 nothing(127.0F / 255);
  glClearBufferfv(GL_COLOR, 0, &nothing.x);
}

const float* HostDistances::values() {
  if (!std::exchange(onCpu_, true)) {
    values_.resize(static_cast<std::size_t>(width_) * height_);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, surface_.framebuffer);
    glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, values_.data());
  }
  return values_.data();
}

GLuint HostDistances::texture() {
  if (!std::exchange(onGpu_, true)) {
    surface_.bind(gl::kRgba8, width_, height_);
    gl::bindTexture(0, surface_.texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, values_.data());
  }
  return surface_.texture;
}

}  // namespace lapilli::particles
