#include <algorithm>
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <lapilli/core/camera.hpp>

#include "engine/vectors.hpp"

namespace lapilli {

HostFrame frameOf(const Camera& camera, const EnuFrame& frame, double time, int width, int height) {
  const glm::dvec3 eye = engine::vectorOf(camera.eye);
  const glm::dvec3 target = engine::vectorOf(camera.lookAt);
  const glm::dvec3 forward = glm::normalize(target - eye);
  const bool vertical = std::hypot(forward.x, forward.y) < 1e-9;
  const glm::dmat4 enuToEye = glm::lookAt(eye, target, vertical ? glm::dvec3(0, 1, 0) : glm::dvec3(0, 0, 1));
  const glm::dmat4 eyeToClip = glm::infinitePerspective(
      glm::radians(camera.fovDegrees), static_cast<double>(width) / height, kNearPlaneMetres);
  const glm::dmat4 worldToClip =
      eyeToClip * (enuToEye * glm::inverse(glm::make_mat4(frame.enuToEcef().data())));

  HostFrame result{.time = time, .width = width, .height = height};
  std::copy_n(glm::value_ptr(worldToClip), result.worldToClip.size(), result.worldToClip.begin());
  return result;
}

}  // namespace lapilli
