#include <glm/vec4.hpp>
#include <lapilli/core/error.hpp>

#include "gl/program.hpp"
#include "gl/state_guard.hpp"
#include "gl_host_state.hpp"
#include "support/gl_context.hpp"

namespace lapilli {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

class Gl : public test::GlTest {
 protected:
  gl::Program programWith(std::string_view fragment) {
    std::vector files(gl::embeddedShaders().begin(), gl::embeddedShaders().end());
    files.push_back({"first.glsl", "uniform sampler2D source;\nuniform vec4 tint;"});
    files.push_back({"second.glsl", fragment});
    return gl::makeProgram(context.capabilities(),
                           {{"fullscreen.vert.glsl"}, {"first.glsl", "second.glsl"}, {"GAIN 2.0"}}, files);
  }
};
LAPILLI_ON_BOTH_GL_APIS(Gl);

TEST_P(Gl, DescribesTheContext) {
  const gl::Capabilities& can = context.capabilities();
  EXPECT_EQ(can.es, GetParam() == GlApi::kEs);
  EXPECT_GE(can.version, can.es ? 30 : 33);
  EXPECT_GE(can.maxTextureSize, 2048);
  EXPECT_GE(can.maxPointSize, 1);
  EXPECT_TRUE(can.software || hasHardwareGl());
}

TEST_P(Gl, DrawsToTwoTargetsAndReadsTopRowFirstWhateverTheHostsState) {
  test::setUnusualGlState(context.capabilities());
  const gl::StateGuard guard(context.capabilities());
  const std::array<std::uint8_t, 12> bottomToTop{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  const gl::Texture first = gl::makeTexture(gl::kRgba8, 1, 3);
  const gl::Texture second = gl::makeTexture(gl::kRgba8, 1, 3);
  const gl::Texture source = gl::makeTexture(gl::kRgba8, 1, 3, bottomToTop.data());
  const gl::Framebuffer both = gl::makeFramebuffer({first, second});
  const gl::VertexArray vertices = gl::makeVertexArray();
  const gl::Program program = programWith(R"(
      layout(location = 0) out vec4 first;
      layout(location = 1) out vec4 second;
      void main() {
        first = GAIN * texelFetch(source, ivec2(gl_FragCoord.xy), 0);
        second = tint;
      })");
  glUseProgram(program);
  gl::setUniform(program, "tint", glm::vec4(1, 0, 0.2, 1));
  glViewport(0, 0, 1, 3);
  gl::drawFullscreen();

  Image image;
  gl::readImage(both, 1, 3, image);
  EXPECT_THAT(image.rgba, ElementsAre(18, 20, 22, 24, 10, 12, 14, 16, 2, 4, 6, 8));
  gl::readImage(gl::makeFramebuffer({second}), 1, 1, image);
  EXPECT_THAT(image.rgba, ElementsAre(255, 0, 51, 255));
}

TEST_P(Gl, GuardRestoresAllState) {
  const gl::Texture texture = gl::makeTexture(gl::kRgba8, 2, 2);
  const gl::Framebuffer host = gl::makeFramebuffer({texture});
  const gl::Program program = programWith("out vec4 colour; void main() { colour = tint; }");
  glUseProgram(program);
  test::setUnusualGlState(context.capabilities());
  const auto before = test::snapshotGlState();
  {
    const gl::StateGuard guard(context.capabilities());
    EXPECT_EQ(guard.hostFramebuffer(), host);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    test::setUnusualGlState(context.capabilities(), 1);
    EXPECT_NE(test::snapshotGlState(), before);
  }
  EXPECT_THAT(test::snapshotGlState(), testing::ContainerEq(before));
}

TEST_P(Gl, CompileErrorsNameTheFileAndLine) {
  EXPECT_THAT([&] { programWith("out vec4 colour;\nvoid main() {\n  colour = missing;\n}\n"); },
              ThrowsMessage<Error>(AllOf(HasSubstr("second.glsl: line 3: "), HasSubstr("missing"))));
  context.takeErrors();
}

TEST_P(Gl, RefusesWhatTheDriverCannotDo) {
  const int tooWide = context.capabilities().maxTextureSize + 1;
  EXPECT_THAT([&] { (void)gl::makeTexture(gl::kRgba8, tooWide, 1); },
              ThrowsMessage<Error>(HasSubstr(std::to_string(tooWide))));
  const gl::Texture depth = gl::makeTexture(gl::kDepth32f, 1, 1);
  EXPECT_THAT([&] { (void)gl::makeFramebuffer({depth}); }, ThrowsMessage<Error>(HasSubstr("cannot draw")));
}

TEST_P(Gl, DebugContextReportsMisuse) {
  glEnable(GL_RGBA);
  EXPECT_THAT(context.takeErrors(), ElementsAre(HasSubstr("GL_INVALID_ENUM")));
}

TEST(Headless, LoadingNeedsACurrentContext) {
  const GlLoader loader = HeadlessContext().loader();
  EXPECT_THAT([&] { (void)gl::load(loader); }, ThrowsMessage<Error>(HasSubstr("No OpenGL context")));
  EXPECT_THROW((void)gl::load(nullptr), Error);
}

TEST(Headless, RefusesADeviceThatIsNotListed) {
  const int count = static_cast<int>(glDevices().size());
  EXPECT_THAT([&] { HeadlessContext({.device = count}); },
              ThrowsMessage<Error>(HasSubstr("no graphics device " + std::to_string(count))));
}

}  // namespace
}  // namespace lapilli
