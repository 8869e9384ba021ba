#include "gl/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <lapilli/core/error.hpp>
#include <vector>

namespace lapilli::gl {
namespace {

// Reads every error flag, since an earlier error of the host's may stand in front of ours.
bool ranOutOfMemory() {
  constexpr int kErrorKinds = 8;
  bool ranOut = false;
  for (int flag = 0; flag < kErrorKinds; ++flag) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR) break;
    ranOut = ranOut || error == GL_OUT_OF_MEMORY;
  }
  return ranOut;
}

// Some drivers record only the first error, so the flags are cleared before `allocate` runs.
void allocateOrThrow(const std::string& what, const auto& allocate) {
  ranOutOfMemory();
  allocate();
  if (ranOutOfMemory()) {
    throw OutOfMemory(
        failure({.cause = fmt::format("The graphics driver has no memory left for {}.", what),
                 .remedy = "Ask for fewer particles, a smaller picture or a coarser terrain."}));
  }
}

std::int64_t bytesPerTexel(Format format) {
  if (format.internal == GL_RGBA32F) return 16;
  return format.internal == GL_RGBA16F || format.internal == GL_RG32F ? 8 : 4;
}

}  // namespace

void destroy(Kind kind, GLuint name) {
  switch (kind) {
    case Kind::kTexture:
      return glDeleteTextures(1, &name);
    case Kind::kBuffer:
      return glDeleteBuffers(1, &name);
    case Kind::kFramebuffer:
      return glDeleteFramebuffers(1, &name);
    case Kind::kRenderbuffer:
      return glDeleteRenderbuffers(1, &name);
    case Kind::kVertexArray:
      return glDeleteVertexArrays(1, &name);
    case Kind::kSampler:
      return glDeleteSamplers(1, &name);
    case Kind::kFeedback:
      return glDeleteTransformFeedbacks(1, &name);
    case Kind::kQuery:
      return glDeleteQueries(1, &name);
    case Kind::kShader:
      return glDeleteShader(name);
    case Kind::kProgram:
      return glDeleteProgram(name);
  }
}

Texture makeTexture(Format format, int width, int height, const void* pixels, GLint filter) {
  GLint largest = 0;
  glGetIntegerv(GL_MAX_TEXTURE_SIZE, &largest);
  if (std::min(width, height) < 1 || std::max(width, height) > largest) {
    throw badInput(
        {.cause = fmt::format("A texture of {} x {} is needed, but this graphics driver allows 1 to "
                              "{} a side.",
                              width, height, largest),
         .remedy = "Ask for fewer particles, a smaller picture or a coarser terrain."});
  }
  GLuint name = 0;
  glGenTextures(1, &name);
  Texture texture(name, bytesPerTexel(format) * width * height);
  glBindTexture(GL_TEXTURE_2D, texture);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  allocateOrThrow(fmt::format("a texture of {} x {}", width, height), [&] {
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format.internal), width, height, 0, format.channels,
                 format.type, pixels);
  });
  return texture;
}

Renderbuffer makeRenderbuffer(Format format, int width, int height, int samples) {
  GLuint name = 0;
  glGenRenderbuffers(1, &name);
  Renderbuffer renderbuffer(name, bytesPerTexel(format) * std::max(samples, 1) * width * height);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  allocateOrThrow(fmt::format("a picture of {} x {}", width, height), [&] {
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, format.internal, width, height);
  });
  return renderbuffer;
}

Buffer makeBuffer(GLenum target, std::size_t bytes, const void* data, GLenum usage) {
  GLuint name = 0;
  glGenBuffers(1, &name);
  Buffer buffer(name, static_cast<std::int64_t>(bytes));
  glBindBuffer(target, buffer);
  allocateOrThrow(fmt::format("a buffer of {} bytes", bytes),
                  [&] { glBufferData(target, static_cast<GLsizeiptr>(bytes), data, usage); });
  return buffer;
}

Buffer makeStorage(std::size_t bytes) {
  Buffer buffer = makeBuffer(GL_SHADER_STORAGE_BUFFER, bytes, nullptr, GL_DYNAMIC_COPY);
  // A driver may look for the memory only when it is first used.
  allocateOrThrow(fmt::format("a buffer of {} bytes", bytes), [&] { clearStorage(buffer, bytes); });
  return buffer;
}

void clearStorage(GLuint buffer, std::size_t bytes) {
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, buffer);
  glClearBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, 0, static_cast<GLsizeiptr>(bytes), GL_RED_INTEGER,
                       GL_UNSIGNED_INT, nullptr);
}

void copyBuffer(GLuint from, std::size_t fromByte, GLuint to, std::size_t toByte, std::size_t bytes) {
  glBindBuffer(GL_COPY_READ_BUFFER, from);
  glBindBuffer(GL_COPY_WRITE_BUFFER, to);
  glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(fromByte),
                      static_cast<GLintptr>(toByte), static_cast<GLsizeiptr>(bytes));
  glBindBuffer(GL_COPY_READ_BUFFER, 0);
  glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
}

VertexArray makeVertexArray() {
  GLuint name = 0;
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  return VertexArray(name);
}

Framebuffer makeFramebuffer(std::initializer_list<GLuint> colours, GLuint depth) {
  GLuint name = 0;
  glGenFramebuffers(1, &name);
  Framebuffer framebuffer(name);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  std::vector<GLenum> attachments;
  for (const GLuint colour : colours) {
    attachments.push_back(GL_COLOR_ATTACHMENT0 + attachments.size());
    glFramebufferTexture2D(GL_FRAMEBUFFER, attachments.back(), GL_TEXTURE_2D, colour, 0);
  }
  glDrawBuffers(static_cast<GLsizei>(attachments.size()), attachments.data());
  if (attachments.empty()) glReadBuffer(GL_NONE);
  if (depth != 0) glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);
  if (const GLenum status = glCheckFramebufferStatus(GL_FRAMEBUFFER); status != GL_FRAMEBUFFER_COMPLETE) {
    throw failure({.cause = fmt::format("This graphics driver cannot draw to the textures that are needed "
                                        "(framebuffer status {:#x}).",
                                        status),
                   .remedy = "Update the driver, or use the cpu back end."});
  }
  return framebuffer;
}

void bindTexture(int unit, GLuint texture) {
  counters.units |= 1U << unit;
  glActiveTexture(GL_TEXTURE0 + unit);
  glBindTexture(GL_TEXTURE_2D, texture);
}

void readImage(GLuint framebuffer, int width, int height, Image& image) {
  const std::size_t rowBytes = std::size_t{4} * width;
  image.width = width;
  image.height = height;
  image.rgba.resize(rowBytes * height);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, image.rgba.data());
  const auto row = [&](int index) { return image.rgba.data() + rowBytes * index; };
  for (int top = 0, bottom = height - 1; top < bottom; ++top, --bottom)
    std::swap_ranges(row(top), row(top + 1), row(bottom));
}

}  // namespace lapilli::gl
