#include "shapes/records.hpp"

#include <fmt/format.h>

#include <bit>
#include <glm/matrix.hpp>
#include <lapilli/core/error.hpp>

#include "engine/appearance.hpp"

namespace lapilli::shapes {

using namespace engine;
using namespace particles;

namespace {

constexpr std::array kFieldNames{"places", "sights", "forms", "paints"};

Stage stageOf(const Frame& frame) {
  const View view = frame.view.from(vec3(0), 0);
  const vec3 toHeight = vec3(view.toW) * static_cast<float>(frame.view.height()) - vec3(view.toY);
  const auto along = [&](int axis) {
    return vec4(view.toX[axis], toHeight[axis], view.toW[axis], view.toDistance[axis]);
  };
  const glm::dmat3 steps = glm::inverse(glm::transpose(glm::dmat3(view.toX, toHeight, view.toDistance)));
  const Sun& sun = frame.plan.sun();
  return {.fan = frame.shadows.horizon(),
          .perEast = along(0),
          .perNorth = along(1),
          .perUp = along(2),
          .right = steps[0],
          .distancePerMetre = glm::length(vec3(view.toDistance)),
          .up = steps[1],
          .pixelsPerMetre = view.pixelsPerMetre,
          .sun = towards(sun),
          .sunColor = {sun.color.red, sun.color.green, sun.color.blue},
          .width = static_cast<float>(frame.view.width()),
          .shadeColor = {sun.ambient.red, sun.ambient.green, sun.ambient.blue},
          .height = static_cast<float>(frame.view.height()),
          .mostSlack = frame.view.corners() ? 1e30F
                                            : 0.005F * (view.lastPixel.x + view.lastPixel.y) *
                                                  glm::length(vec3(view.toDistance)) / view.pixelsPerMetre};
}

}  // namespace

glm::ivec2 textureSizeFor(std::int64_t count, const Plan& plan) {
  if (count > kMostRecords) {
    throw badInput(
        {plan.file(), "emitters",
         fmt::format("Particles that are not round, and the segments of their trails, come to {}, and "
                     "the limit is {}.",
                     count, kMostRecords),
         "Use fewer of them, or fewer segments."});
  }
  // A draw covers whole rows, so they are short.
  const int width = count <= 1 << 19 ? 128 : 4096;
  return {width, std::bit_ceil(static_cast<unsigned>((count + width - 1) / width))};
}

void Records::begin(const Frame& frame, std::int64_t count) {
  if (count > std::int64_t{size_.x} * size_.y) {
    const glm::ivec2 size = textureSizeFor(count, frame.plan);
    size_ = {};
    for (gl::Texture& field : fields_) field = gl::makeTexture(gl::kRgba32f, size.x, size.y);
    framebuffer_ = gl::makeFramebuffer({fields_[0], fields_[1], fields_[2], fields_[3]});
    size_ = size;
  }
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  Stage stage = stage_ = stageOf(frame);
  for (stage.hasDistances = 0; stage.hasDistances < 2; ++stage.hasDistances)
    stages_[stage.hasDistances] = blocks_.add(stage);
  blocks_.upload();
}

GLuint Records::use(const Plan& plan, std::string_view vertex, std::string_view fragment,
                    std::vector<std::string> defines, GLuint distances) const {
  const GLuint program = inputs_.use(
      plan,
      {.vertex = {"uniforms.glsl", "shape_uniforms.glsl", "stage.glsl", "card_extent.glsl", vertex},
       .fragment = {"lanes.glsl", "uniforms.glsl", "shape_uniforms.glsl", "stage.glsl", "maths.glsl",
                    "bearing.glsl", "occlusion.glsl", "host_distances.glsl", "stage_hiding.glsl", fragment},
       .defines = std::move(defines)});
  for (int field = 0; field < 4; ++field)
    bindSampler(program, kFieldNames[field], kFirstRecordUnit + field, fields_[field]);
  // WebGL refuses to draw with some kinds of texture on a unit, even if nothing reads it.
  gl::bindTexture(kHostDistancesUnit, distances != 0 ? distances : inputs_.anyTexture());
  blocks_.bind(kShapeSlot, stages_[distances != 0 ? 1 : 0]);
  return program;
}

std::vector<ShapeRecord> Records::read(std::int64_t count) const {
  const auto rows = static_cast<int>((count + size_.x - 1) / size_.x);
  std::vector<vec4> values(static_cast<std::size_t>(rows) * size_.x);
  std::vector<ShapeRecord> records(count);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
  GLenum attachment = GL_COLOR_ATTACHMENT0;
  for (const auto field :
       {&ShapeRecord::place, &ShapeRecord::sight, &ShapeRecord::form, &ShapeRecord::paint}) {
    glReadBuffer(attachment++);
    glReadPixels(0, 0, size_.x, rows, GL_RGBA, GL_FLOAT, values.data());
    for (std::int64_t i = 0; i < count; ++i) records[i].*field = values[i];
  }
  return records;
}

}  // namespace lapilli::shapes
