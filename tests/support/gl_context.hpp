#pragma once

#include <gmock/gmock.h>

#include <lapilli/headless/context.hpp>

#include "gl/api.hpp"

namespace lapilli::test {

/// A current debug context that fails the test if GL reports any error. Declare it before what draws with it.
class GlContext {
 public:
  explicit GlContext(GlApi api = GlApi::kDesktop)
      : context_({.api = api, .debug = true}), capabilities_(gl::load(context_.loader())) {}

  ~GlContext() { EXPECT_THAT(takeErrors(), testing::IsEmpty()); }

  [[nodiscard]] GlLoader loader() const { return context_.loader(); }
  [[nodiscard]] const gl::Capabilities& capabilities() const { return capabilities_; }

  /// Makes the context current and hands over its errors so far, for tests that provoke them.
  std::vector<std::string> takeErrors() {
    context_.makeCurrent();
    std::vector<std::string> errors = context_.takeDebugErrors();
    const GLenum flag = glGetError();
    if (flag != GL_NO_ERROR && errors.empty()) errors.push_back("GL error " + std::to_string(flag));
    return errors;
  }

 private:
  HeadlessContext context_;
  gl::Capabilities capabilities_;
};

/// A fixture whose tests run on OpenGL and on OpenGL ES, once named in `LAPILLI_ON_BOTH_GL_APIS`.
class GlTest : public testing::TestWithParam<GlApi> {
 protected:
  GlContext context{GetParam()};
};

#define LAPILLI_ON_BOTH_GL_APIS(Fixture)                                            \
  INSTANTIATE_TEST_SUITE_P(, Fixture, testing::Values(GlApi::kDesktop, GlApi::kEs), \
                           [](const auto& test) { return test.param == GlApi::kEs ? "Es" : "Desktop"; })

}  // namespace lapilli::test
