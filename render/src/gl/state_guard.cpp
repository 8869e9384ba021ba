#include "gl/state_guard.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace lapilli::gl {
namespace {

using Undo = std::vector<std::function<void()>>;

// Fixed-function switches that still act on shaders' output in a compatibility profile.
constexpr GLenum kAlphaTest = 0x0BC0;
constexpr GLenum kPointSmooth = 0x0B10;
constexpr GLenum kPointSprite = 0x8861;
constexpr GLenum kPolygonStipple = 0x0B42;
constexpr GLenum kClampFragmentColour = 0x891B;
constexpr GLenum kPointSizeMin = 0x8126;
constexpr GLenum kPointSizeMax = 0x8127;

// What such a profile does to red, green, blue and alpha in uploads and read-backs.
constexpr std::array<GLenum, 4> kPixelScales{0x0D14, 0x0D18, 0x0D1A, 0x0D1C};
constexpr std::array<GLenum, 5> kPixelBiasesAndMap{0x0D15, 0x0D19, 0x0D1B, 0x0D1D, 0x0D10};

std::array<GLint, 4> integers(GLenum name) {
  std::array<GLint, 4> values{};
  glGetIntegerv(name, values.data());
  return values;
}

std::array<GLint, 4> integers(GLenum name, int index) {
  std::array<GLint, 4> values{};
  glGetIntegeri_v(name, index, values.data());
  return values;
}

GLint integer(GLenum name, auto... index) { return integers(name, index...)[0]; }

std::array<GLfloat, 4> floats(GLenum name) {
  std::array<GLfloat, 4> values{};
  glGetFloatv(name, values.data());
  return values;
}

// Calls `set(neutral)` now, and `set` with the present value of `name` later.
void replace(Undo& undo, GLenum name, GLint neutral, auto set) {
  undo.emplace_back([set, saved = integer(name)] { set(saved); });
  set(neutral);
}

void replaceSwitch(Undo& undo, GLenum name, bool neutral = false) {
  const auto set = [name](bool on) { (on ? glEnable : glDisable)(name); };
  undo.emplace_back([set, saved = glIsEnabled(name) == GL_TRUE] { set(saved); });
  set(neutral);
}

void guardProgram(Undo& undo, const Capabilities& can) {
  // The program cannot change while transform feedback records.
  if ((can.es || can.version >= 40) && integer(GL_TRANSFORM_FEEDBACK_ACTIVE) != 0 &&
      integer(GL_TRANSFORM_FEEDBACK_PAUSED) == 0) {
    glPauseTransformFeedback();
    undo.emplace_back([] { glResumeTransformFeedback(); });
  }
  // A program that the host deleted while it was in use is gone once another takes its place.
  replace(undo, GL_CURRENT_PROGRAM, 0,
          [](GLint program) { glUseProgram(glIsProgram(program) == GL_TRUE ? program : 0); });
  replace(undo, GL_VERTEX_ARRAY_BINDING, 0, glBindVertexArray);
}

void guardBuffer(Undo& undo, GLenum target, GLenum binding) {
  replace(undo, binding, 0, [target](GLint buffer) { glBindBuffer(target, buffer); });
}

void guardBufferSlots(Undo& undo, GLenum target, GLenum binding, GLenum startName, GLenum sizeName,
                      int slots) {
  guardBuffer(undo, target, binding);
  for (int slot = 0; slot < slots; ++slot) {
    GLint64 start = 0;
    GLint64 size = 0;
    const GLint buffer = integer(binding, slot);
    // In a browser, each of these is a round trip to another process.
    if (buffer != 0) {
      glGetInteger64i_v(startName, slot, &start);
      glGetInteger64i_v(sizeName, slot, &size);
    }
    undo.emplace_back([=] {
      if (buffer == 0 || size == 0) return glBindBufferBase(target, slot, buffer);
      glBindBufferRange(target, slot, buffer, start, size);
    });
  }
}

void guardBuffers(Undo& undo, const Capabilities& can) {
  guardBuffer(undo, GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING);
  guardBuffer(undo, GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING);
  guardBuffer(undo, GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING);
  guardBuffer(undo, GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING);
  guardBuffer(undo, GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING);
  guardBufferSlots(undo, GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                   GL_UNIFORM_BUFFER_SIZE, StateGuard::kBufferSlots);
  if (can.desktopAtLeast(44)) guardBuffer(undo, GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING);
  if (can.desktopAtLeast(43)) {
    guardBufferSlots(undo, GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING,
                     GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE,
                     std::min(integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS), StateGuard::kStorageSlots));
  }
}

void guardPixelStorage(Undo& undo, const Capabilities& can) {
  const auto store = [&](GLenum name, GLint neutral) {
    replace(undo, name, neutral, [name](GLint value) { glPixelStorei(name, value); });
  };
  for (const GLenum name : {GL_PACK_ALIGNMENT, GL_UNPACK_ALIGNMENT}) store(name, 1);
  for (const GLenum name :
       {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
        GL_UNPACK_SKIP_PIXELS, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES}) {
    store(name, 0);
  }
  if (can.es) return;
  for (const GLenum name : {GL_PACK_SWAP_BYTES, GL_UNPACK_SWAP_BYTES}) store(name, 0);
}

void guardTextures(Undo& undo) {
  replace(undo, GL_ACTIVE_TEXTURE, GL_TEXTURE0, glActiveTexture);
  for (int unit = StateGuard::kTextureUnits - 1; unit >= 0; --unit) {
    glActiveTexture(GL_TEXTURE0 + unit);
    undo.emplace_back([unit, texture = integer(GL_TEXTURE_BINDING_2D)] {
      glActiveTexture(GL_TEXTURE0 + unit);
      glBindTexture(GL_TEXTURE_2D, texture);
    });
    replace(undo, GL_SAMPLER_BINDING, 0, [unit](GLint sampler) { glBindSampler(unit, sampler); });
  }
}

void guardImage(Undo& undo) {
  undo.emplace_back([texture = integer(GL_IMAGE_BINDING_NAME, 0), level = integer(GL_IMAGE_BINDING_LEVEL, 0),
                     layered = integer(GL_IMAGE_BINDING_LAYERED, 0),
                     layer = integer(GL_IMAGE_BINDING_LAYER, 0), access = integer(GL_IMAGE_BINDING_ACCESS, 0),
                     format = integer(GL_IMAGE_BINDING_FORMAT, 0)] {
    if (texture == 0) return glBindImageTexture(0, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R8);
    glBindImageTexture(0, texture, level, layered, layer, access, format);
  });
}

void guardViewports(Undo& undo, const Capabilities& can) {
  if (can.viewportArrays) {
    // The plain calls set every viewport at once, so each is saved.
    for (int index = 0, count = integer(GL_MAX_VIEWPORTS); index < count; ++index) {
      std::array<GLfloat, 4> viewport{};
      std::array<GLdouble, 2> range{};
      glGetFloati_v(GL_VIEWPORT, index, viewport.data());
      glGetDoublei_v(GL_DEPTH_RANGE, index, range.data());
      undo.emplace_back(
          [=, box = integers(GL_SCISSOR_BOX, index), on = glIsEnabledi(GL_SCISSOR_TEST, index)] {
            glViewportIndexedfv(index, viewport.data());
            glDepthRangeIndexed(index, range[0], range[1]);
            glScissorIndexedv(index, box.data());
            (on == GL_TRUE ? glEnablei : glDisablei)(GL_SCISSOR_TEST, index);
          });
    }
    glDisable(GL_SCISSOR_TEST);
    glDepthRange(0, 1);
    return;
  }
  undo.emplace_back([view = integers(GL_VIEWPORT), box = integers(GL_SCISSOR_BOX)] {
    glViewport(view[0], view[1], view[2], view[3]);
    glScissor(box[0], box[1], box[2], box[3]);
  });
  replaceSwitch(undo, GL_SCISSOR_TEST);
}

void guardBlending(Undo& undo, const Capabilities& can) {
  const auto blendState = [](auto... index) {
    return std::array{integer(GL_BLEND_SRC_RGB, index...),      integer(GL_BLEND_DST_RGB, index...),
                      integer(GL_BLEND_SRC_ALPHA, index...),    integer(GL_BLEND_DST_ALPHA, index...),
                      integer(GL_BLEND_EQUATION_RGB, index...), integer(GL_BLEND_EQUATION_ALPHA, index...)};
  };
  // The plain calls set every draw buffer at once, so each is saved where they can differ.
  const int buffers = !can.es || can.version >= 32 ? integer(GL_MAX_DRAW_BUFFERS) : 0;
  for (int index = 0; index < buffers; ++index) {
    std::array<GLboolean, 4> mask{};
    glGetBooleani_v(GL_COLOR_WRITEMASK, index, mask.data());
    undo.emplace_back([=, on = glIsEnabledi(GL_BLEND, index)] {
      glColorMaski(index, mask[0], mask[1], mask[2], mask[3]);
      (on == GL_TRUE ? glEnablei : glDisablei)(GL_BLEND, index);
    });
    if (!can.blendsByBuffer) continue;
    undo.emplace_back([index, blend = blendState(index)] {
      glBlendFuncSeparatei(index, blend[0], blend[1], blend[2], blend[3]);
      if (blend[4] == blend[5]) return glBlendEquationi(index, blend[4]);
      glBlendEquationSeparatei(index, blend[4], blend[5]);
    });
  }
  undo.emplace_back([blend = blendState(), mask = integers(GL_COLOR_WRITEMASK)] {
    glBlendFuncSeparate(blend[0], blend[1], blend[2], blend[3]);
    // The advanced equations, such as GL_MULTIPLY, cannot be set separately.
    blend[4] == blend[5] ? glBlendEquation(blend[4]) : glBlendEquationSeparate(blend[4], blend[5]);
    glColorMask(mask[0], mask[1], mask[2], mask[3]);
  });
  replaceSwitch(undo, GL_BLEND);
  glBlendFunc(GL_ONE, GL_ZERO);
  glBlendEquation(GL_FUNC_ADD);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

void guardColours(Undo& undo) {
  for (const auto& [name, set] :
       {std::pair{GL_BLEND_COLOR, glBlendColor}, {GL_COLOR_CLEAR_VALUE, glClearColor}}) {
    undo.emplace_back([setColour = set, was = floats(name)] { setColour(was[0], was[1], was[2], was[3]); });
    set(0, 0, 0, 0);
  }
}

void guardDepth(Undo& undo, const Capabilities& can) {
  replace(undo, GL_DEPTH_FUNC, GL_LESS, glDepthFunc);
  replace(undo, GL_DEPTH_WRITEMASK, GL_TRUE, glDepthMask);
  const auto setClear = [es = can.es](float depth) { es ? glClearDepthf(depth) : glClearDepth(depth); };
  undo.emplace_back([setClear, depth = floats(GL_DEPTH_CLEAR_VALUE)[0]] { setClear(depth); });
  setClear(1);
  // Each viewport has a range of its own there.
  if (can.viewportArrays) return;
  const auto setRange = [es = can.es](float from, float to) {
    es ? glDepthRangef(from, to) : glDepthRange(from, to);
  };
  undo.emplace_back([setRange, range = floats(GL_DEPTH_RANGE)] { setRange(range[0], range[1]); });
  setRange(0, 1);
}

void guardFaces(Undo& undo) {
  replace(undo, GL_CULL_FACE_MODE, GL_BACK, glCullFace);
  replace(undo, GL_FRONT_FACE, GL_CCW, glFrontFace);
}

void guardFixedFunction(Undo& undo, const Capabilities& can) {
  for (const GLenum name : {kAlphaTest, kPointSmooth, kPolygonStipple}) replaceSwitch(undo, name);
  replaceSwitch(undo, kPointSprite, true);
  undo.emplace_back([back = integers(GL_POLYGON_MODE)[1]] { glPolygonMode(GL_BACK, back); });
  replace(undo, kClampFragmentColour, GL_FIXED_ONLY,
          [](GLint to) { glClampColor(kClampFragmentColour, to); });
  const auto replaceFloat = [&](auto set, GLenum name, float neutral) {
    undo.emplace_back([=, saved = floats(name)[0]] { set(name, saved); });
    set(name, neutral);
  };
  replaceFloat(glPointParameterf, kPointSizeMin, 0);
  replaceFloat(glPointParameterf, kPointSizeMax, can.maxPointSize);
  for (const GLenum name : kPixelScales) replaceFloat(can.pixelTransfer, name, 1);
  for (const GLenum name : kPixelBiasesAndMap) replaceFloat(can.pixelTransfer, name, 0);
}

void guardRasteriser(Undo& undo, const Capabilities& can) {
  if (can.clipControl != nullptr) {
    undo.emplace_back([set = can.clipControl, origin = integer(GL_CLIP_ORIGIN),
                       mode = integer(GL_CLIP_DEPTH_MODE)] { set(origin, mode); });
    can.clipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
  }
  for (int plane = 0, count = can.clipDistances ? integer(GL_MAX_CLIP_DISTANCES) : 0; plane < count;
       ++plane) {
    replaceSwitch(undo, GL_CLIP_DISTANCE0 + plane);
  }
  if (can.srgbControl) replaceSwitch(undo, GL_FRAMEBUFFER_SRGB);
  for (const GLenum name : {GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE, GL_DITHER, GL_POLYGON_OFFSET_FILL,
                            GL_RASTERIZER_DISCARD, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_COVERAGE}) {
    replaceSwitch(undo, name);
  }
  if (!can.es || can.version >= 31) replaceSwitch(undo, GL_SAMPLE_MASK);
  if (can.desktopAtLeast(40) || can.esAtLeast(32)) replaceSwitch(undo, GL_SAMPLE_SHADING);
  if (can.es) return;

  for (const GLenum name :
       {GL_COLOR_LOGIC_OP, GL_DEPTH_CLAMP, GL_POLYGON_SMOOTH, GL_PRIMITIVE_RESTART, GL_SAMPLE_ALPHA_TO_ONE}) {
    replaceSwitch(undo, name);
  }
  replace(undo, GL_CLAMP_READ_COLOR, GL_FIXED_ONLY, [](GLint to) { glClampColor(GL_CLAMP_READ_COLOR, to); });
  replaceSwitch(undo, GL_MULTISAMPLE, true);
  replaceSwitch(undo, GL_PROGRAM_POINT_SIZE, true);
  replace(undo, GL_PROVOKING_VERTEX, GL_LAST_VERTEX_CONVENTION, glProvokingVertex);
  replace(undo, GL_POINT_SPRITE_COORD_ORIGIN, GL_UPPER_LEFT,
          [](GLint origin) { glPointParameteri(GL_POINT_SPRITE_COORD_ORIGIN, origin); });
  if (can.compatibilityProfile) guardFixedFunction(undo, can);
  replace(undo, GL_POLYGON_MODE, GL_FILL, [](GLint mode) { glPolygonMode(GL_FRONT_AND_BACK, mode); });
}

}  // namespace

StateGuard::StateGuard(const Capabilities& capabilities, Use use)
    : hostFramebuffer_(integer(GL_DRAW_FRAMEBUFFER_BINDING)) {
  undo_.emplace_back([draw = hostFramebuffer_, read = integer(GL_READ_FRAMEBUFFER_BINDING),
                      renderbuffer = integer(GL_RENDERBUFFER_BINDING)] {
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, draw);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
  });
  guardProgram(undo_, capabilities);
  guardBuffers(undo_, capabilities);
  guardPixelStorage(undo_, capabilities);
  guardTextures(undo_);
  guardViewports(undo_, capabilities);
  guardBlending(undo_, capabilities);
  guardRasteriser(undo_, capabilities);
  if (use == Use::kPicture) return;
  if (capabilities.desktopAtLeast(43)) guardImage(undo_);
  guardColours(undo_);
  guardDepth(undo_, capabilities);
  guardFaces(undo_);
}

StateGuard::~StateGuard() {
  for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) (*step)();
}

FeedbackGuard::FeedbackGuard(GLuint own) {
  constexpr GLenum kTarget = GL_TRANSFORM_FEEDBACK_BUFFER;
  if (own == 0) {
    guardBufferSlots(undo_, kTarget, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, GL_TRANSFORM_FEEDBACK_BUFFER_START,
                     GL_TRANSFORM_FEEDBACK_BUFFER_SIZE, 2);
  } else {
    guardBuffer(undo_, kTarget, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING);
    replace(undo_, GL_TRANSFORM_FEEDBACK_BINDING, static_cast<GLint>(own),
            [](GLint object) { glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, object); });
  }
  glEnable(GL_RASTERIZER_DISCARD);
}

FeedbackGuard::~FeedbackGuard() {
  glDisable(GL_RASTERIZER_DISCARD);
  for (auto step = undo_.rbegin(); step != undo_.rend(); ++step) (*step)();
}

}  // namespace lapilli::gl
