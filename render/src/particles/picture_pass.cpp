#include "particles/picture_pass.hpp"

#include <algorithm>
#include <glm/vec4.hpp>

namespace lapilli::particles {
namespace {

constexpr int kBandRows = 128;

/// Shuts a host's further draw buffers, such as normals or ids: what we would write there is undefined.
class OneDrawBuffer {
 public:
  explicit OneDrawBuffer(GLuint framebuffer) {
    if (framebuffer == 0) return;
    for (int index = 0, count = gl::integerOf(GL_MAX_DRAW_BUFFERS); index < count; ++index)
      buffers_.push_back(gl::integerOf(GL_DRAW_BUFFER0 + index));
    while (!buffers_.empty() && buffers_.back() == GL_NONE) buffers_.pop_back();
    if (buffers_.size() > 1) glDrawBuffers(1, buffers_.data());
  }
  OneDrawBuffer(const OneDrawBuffer&) = delete;
  OneDrawBuffer& operator=(const OneDrawBuffer&) = delete;
  ~OneDrawBuffer() {
    if (buffers_.size() > 1) glDrawBuffers(static_cast<GLsizei>(buffers_.size()), buffers_.data());
  }

 private:
  std::vector<GLenum> buffers_;
};

}  // namespace

PicturePass::PicturePass(const gl::Capabilities& capabilities)
    : capabilities_(capabilities),
      program_(gl::makeProgram(capabilities,
                               {.vertex = {"fullscreen.vert.glsl"}, .fragment = {"picture.frag.glsl"}})),
      vertexArray_(gl::makeVertexArray()) {}

void PicturePass::blendOver(const Destination& destination, const Picture& picture) {
  bindFramebufferOf(destination);
  Destination place = destination;
  place.linear = place.linear || encodesWhateverWeDo(place);
  const bool asResolved = place.corner == glm::ivec2(0) && !place.upperLeft && !place.linear;
  if (picture.resolve && !asResolved) {
    gl::bindTexture(0, keep(place.size, picture).texture);
    glBindFramebuffer(GL_FRAMEBUFFER, place.framebuffer);
  }

  const OneDrawBuffer onlyColour(place.framebuffer);
  if (place.linear && capabilities_.srgbControl) glEnable(GL_FRAMEBUFFER_SRGB);
  glViewport(place.corner.x, place.corner.y, place.size.x, place.size.y);
  glEnable(GL_BLEND);
  glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
  if (!picture.resolve) return drawImage(place, picture);
  if (asResolved) return picture.resolve();
  useProgram(place, place.upperLeft);
  gl::drawFullscreen();
}

const Surface& PicturePass::keep(glm::ivec2 size, const Picture& picture) {
  kept_.bind(gl::kRgba8, size.x, size.y);
  glDisable(GL_BLEND);
  glClearBufferfv(GL_COLOR, 0, std::array<GLfloat, 4>{}.data());
  if (picture.resolve) picture.resolve();
  if (picture.image != nullptr) drawImage({.size = size}, picture);
  return kept_;
}

std::vector<glm::ivec4> PicturePass::upload(const Picture& picture) {
  const Image& image = *picture.image;
  if (glm::ivec2(image.width, image.height) != uploadedSize_) {
    uploaded_ = gl::makeTexture(gl::kRgba8, image.width, image.height);
    uploadedSize_ = {image.width, image.height};
  }
  gl::bindTexture(0, uploaded_);
  std::vector<glm::ivec4> bands;
  glPixelStorei(GL_UNPACK_ROW_LENGTH, image.width);
  for (int top = 0; top < image.height; top += kBandRows) {
    const int rows = std::min(kBandRows, image.height - top);
    cpu::Columns columns;
    for (const cpu::Columns row : picture.painted.subspan(top, rows)) columns.include(row);
    if (columns.empty()) continue;
    const int width = columns.end - columns.begin;
    glTexSubImage2D(GL_TEXTURE_2D, 0, columns.begin, top, width, rows, GL_RGBA, GL_UNSIGNED_BYTE,
                    &image.rgba[4 * (static_cast<std::size_t>(top) * image.width + columns.begin)]);
    bands.emplace_back(columns.begin, top, width, rows);
  }
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  return bands;
}

void PicturePass::drawImage(const Destination& destination, const Picture& picture) {
  // All uploads come first, since a driver waits for the draws that read a texture before it changes it.
  const std::vector<glm::ivec4> bands = upload(picture);
  useProgram(destination, !destination.upperLeft);
  glEnable(GL_SCISSOR_TEST);
  for (const glm::ivec4 band : bands) {
    const int row = destination.upperLeft ? band.y : destination.size.y - band.y - band.w;
    glScissor(destination.corner.x + band.x, destination.corner.y + row, band.z, band.w);
    gl::drawFullscreen();
  }
  glDisable(GL_SCISSOR_TEST);
}

void PicturePass::useProgram(const Destination& destination, bool flipped) const {
  glUseProgram(program_);
  glBindVertexArray(vertexArray_);
  gl::setUniform(program_, "corner", destination.corner);
  gl::setUniform(program_, "rows", destination.size.y);
  gl::setUniform(program_, "flipped", flipped ? 1 : 0);
  gl::setUniform(program_, "toLinear", destination.linear ? 1 : 0);
}

// OpenGL ES takes linear light for an sRGB framebuffer, unless an extension lets the guard switch that off.
bool PicturePass::encodesWhateverWeDo(const Destination& destination) const {
  if (!kAsksHost || capabilities_.srgbControl) return false;
  const GLenum attachment = destination.framebuffer == 0 ? GL_BACK : gl::integerOf(GL_DRAW_BUFFER0);
  return attachment != GL_NONE && propertyOf(attachment, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
}

}  // namespace lapilli::particles
