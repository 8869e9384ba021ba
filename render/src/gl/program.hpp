#pragma once

#include <glm/fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "gl/objects.hpp"

namespace lapilli::gl {

struct ShaderFile {
  std::string_view name;
  std::string_view text;
};

/// The files of `shaders/`.
[[nodiscard]] std::span<const ShaderFile> embeddedShaders();

/// Each stage is its files, joined in order, after `#version`, high precision for every type and the defines.
struct ProgramSource {
  std::vector<std::string_view> vertex;
  std::vector<std::string_view> fragment;
  std::vector<std::string> defines;  ///< What follows `#define`, such as "LAYERS 3".
};

/// Compiles and links GLSL 3.30 or GLSL ES 3.00, as the context needs. Errors name the file and the line.
[[nodiscard]] Program makeProgram(const Capabilities& capabilities, const ProgramSource& source,
                                  std::span<const ShaderFile> files = embeddedShaders());

/// Sets a uniform of `program`, which must be in use. A sampler takes its unit as an `int`.
void setUniform(GLuint program, const char* name, int value);
void setUniform(GLuint program, const char* name, unsigned value);
void setUniform(GLuint program, const char* name, float value);
void setUniform(GLuint program, const char* name, const glm::ivec2& value);
void setUniform(GLuint program, const char* name, const glm::vec2& value);
void setUniform(GLuint program, const char* name, const glm::vec3& value);
void setUniform(GLuint program, const char* name, const glm::vec4& value);
void setUniform(GLuint program, const char* name, const glm::mat3& value);
void setUniform(GLuint program, const char* name, const glm::mat4& value);
void setUniform(GLuint program, const char* name, std::span<const glm::vec4> values);

/// Runs the program in use, whose vertex stage is `fullscreen.vert.glsl`. A vertex array must be bound.
inline void drawFullscreen() { glDrawArrays(GL_TRIANGLES, 0, 3); }

}  // namespace lapilli::gl
