#pragma once

#include <atomic>
#include <cstddef>
#include <initializer_list>
#include <lapilli/core/error.hpp>
#include <lapilli/core/image.hpp>
#include <utility>

#include "gl/api.hpp"

/// Owned GL objects. The functions here change bindings and expect neutral pixel storage, so call them
/// inside a `StateGuard`. Destroy objects with their context current.
namespace lapilli::gl {

enum class Kind {
  kTexture,
  kBuffer,
  kFramebuffer,
  kRenderbuffer,
  kVertexArray,
  kSampler,
  kFeedback,
  kQuery,
  kShader,
  kProgram
};

void destroy(Kind kind, GLuint name);

/// Of all the textures and buffers in this process, as they were made.
inline std::atomic<std::int64_t> heldBytes = 0;

/// Owns one GL object, or none, and converts to its name.
template <Kind kKind>
class Handle {
 public:
  Handle() = default;
  explicit Handle(GLuint name, std::int64_t bytes = 0) : name_(name), bytes_(bytes) { heldBytes += bytes; }
  Handle(Handle&& other) noexcept
      : name_(std::exchange(other.name_, 0)), bytes_(std::exchange(other.bytes_, 0)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(name_, other.name_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Handle() {
    if (name_ != 0) destroy(kKind, name_);
    heldBytes -= bytes_;
  }

  operator GLuint() const { return name_; }

 private:
  GLuint name_ = 0;
  std::int64_t bytes_ = 0;
};

using Texture = Handle<Kind::kTexture>;
using Buffer = Handle<Kind::kBuffer>;
using Framebuffer = Handle<Kind::kFramebuffer>;
using Renderbuffer = Handle<Kind::kRenderbuffer>;
using VertexArray = Handle<Kind::kVertexArray>;
using Sampler = Handle<Kind::kSampler>;
using Feedback = Handle<Kind::kFeedback>;
using Query = Handle<Kind::kQuery>;
using Program = Handle<Kind::kProgram>;

/// What is thrown when the driver has no memory left, for callers that can say more.
struct OutOfMemory : Error {
  explicit OutOfMemory(const Error& error) : Error(error) {}
};

/// A sized internal format, with the layout of its pixels in memory.
struct Format {
  GLenum internal;
  GLenum channels;
  GLenum type;
};

inline constexpr Format kRgba8{GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
inline constexpr Format kRgba16f{GL_RGBA16F, GL_RGBA, GL_FLOAT};
inline constexpr Format kRgba32f{GL_RGBA32F, GL_RGBA, GL_FLOAT};
inline constexpr Format kR32f{GL_R32F, GL_RED, GL_FLOAT};
inline constexpr Format kDepth32f{GL_DEPTH_COMPONENT32F, GL_DEPTH_COMPONENT, GL_FLOAT};

/// A 2D texture of one level, clamped at its edges and left bound to the active unit. `pixels` may be null.
/// Throws if it is too large for the driver or its memory.
[[nodiscard]] Texture makeTexture(Format format, int width, int height, const void* pixels = nullptr,
                                  GLint filter = GL_NEAREST);

/// With `samples` a pixel. Throws if memory runs out.
[[nodiscard]] Renderbuffer makeRenderbuffer(Format format, int width, int height, int samples);

/// A buffer, left bound to `target`. `data` may be null. Throws if memory runs out.
[[nodiscard]] Buffer makeBuffer(GLenum target, std::size_t bytes, const void* data, GLenum usage);

/// A storage buffer of zeros that only the GPU touches, left bound. Throws if memory runs out.
[[nodiscard]] Buffer makeStorage(std::size_t bytes);

/// Sets the start of a storage buffer to zeros, and leaves it bound.
void clearStorage(GLuint buffer, std::size_t bytes);

/// Leaves neither buffer bound, since WebGL lets transform feedback write to none that is.
void copyBuffer(GLuint from, std::size_t fromByte, GLuint to, std::size_t toByte, std::size_t bytes);

/// An empty vertex array, left bound.
[[nodiscard]] VertexArray makeVertexArray();

/// A framebuffer that draws to all of `colours` and reads from the first, left bound for both.
/// Throws if the driver cannot draw to these textures.
[[nodiscard]] Framebuffer makeFramebuffer(std::initializer_list<GLuint> colours, GLuint depth = 0);

/// Binds a 2D texture to a unit below `StateGuard::kTextureUnits`.
void bindTexture(int unit, GLuint texture);

/// Reads the lower left corner of an 8-bit framebuffer into `image`, reusing its memory.
void readImage(GLuint framebuffer, int width, int height, Image& image);

}  // namespace lapilli::gl
