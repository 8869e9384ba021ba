#include "particles/host_distances.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <lapilli/core/error.hpp>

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

Decoding decodingOf(const HostDepth& depth, bool perspective) {
  const double near = depth.nearPlane;
  const double far = depth.farPlane;
  const bool logarithmic = depth.form == HostDepth::Form::kLogarithmic;
  if (!(near < far && depth.range > 0 && (near > 0 || !perspective)) ||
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

}  // namespace

void HostDistances::update(std::span<const HostDepth> depths, const engine::HostView& view,
                           const gl::Capabilities* gl, const engine::Workers& workers) {
  width_ = view.width();
  height_ = view.height();
  const bool perspective = view.corners().has_value();
  const std::size_t pixels = static_cast<std::size_t>(width_) * height_;
  onGpu_ = gl != nullptr && std::ranges::count(depths, 0U, &HostDepth::texture) == 0;
  if (onGpu_) return drawTextures(depths, perspective, *gl);

  values_.assign(pixels, kNothingDrawn);
  for (const HostDepth& depth : depths) {
    if (depth.values.size() != pixels) {
      throw badInput(
          {.place = "depth",
           .cause = fmt::format("A frame of {} x {} pixels came with {} depth values.", width_, height_,
                                depth.values.size()),
           .remedy = "Give each depth as one value a pixel, or each as a texture if there is GL."});
    }
    const Decoding decoding = decodingOf(depth, perspective);
    workers.forEach(height_, [&](std::size_t row) {
      for (std::size_t i = row * width_; i < (row + 1) * width_; ++i)
        values_[i] = std::min(values_[i], distanceOf(depth.values[i], decoding.curve, decoding.terms));
    });
  }
}

void HostDistances::drawTextures(std::span<const HostDepth> depths, bool perspective,
                                 const gl::Capabilities& gl) {
  if (program_ == 0) {
    program_ = gl::makeProgram(
        gl, {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"host_depth.glsl", "host_depth.frag.glsl"}});
    vertexArray_ = gl::makeVertexArray();
  }
  surface_.bind(gl::kRgba8, width_, height_);
  // Four bytes of 127 are a float beyond any distance.
  const vec4 nothing(127.0F / 255);
  glClearBufferfv(GL_COLOR, 0, &nothing.x);
  glDisable(GL_BLEND);
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  gl::setUniform(program_, "viewport", glm::vec2(width_, height_));

  std::vector<HostDepth> farthestFirst(depths.begin(), depths.end());
  std::ranges::sort(farthestFirst, std::greater(), &HostDepth::nearPlane);
  for (const HostDepth& depth : farthestFirst) {
    const Decoding decoding = decodingOf(depth, perspective);
    gl::setUniform(program_, "inBytes", depth.packed ? 1 : 0);
    gl::setUniform(program_, "curve", decoding.curve);
    gl::setUniform(program_, "terms", decoding.terms);
    gl::bindTexture(0, depth.texture);
    gl::drawFullscreen();
  }
}

const float* HostDistances::values() {
  if (onGpu_) {
    values_.resize(static_cast<std::size_t>(width_) * height_);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, surface_.framebuffer);
    glReadPixels(0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, values_.data());
  }
  return values_.data();
}

GLuint HostDistances::texture() {
  if (!onGpu_) {
    surface_.bind(gl::kRgba8, width_, height_);
    gl::bindTexture(0, surface_.texture);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, width_, height_, GL_RGBA, GL_UNSIGNED_BYTE, values_.data());
  }
  return surface_.texture;
}

}  // namespace lapilli::particles
