#pragma once

#include <lapilli/core/particle.hpp>
#include <lapilli/core/scene.hpp>

namespace lapilli::cli {

[[nodiscard]] std::string_view nameOf(Contact contact);

/// Streams particles as CSV, with lengths good to 0.1 mm.
class ParticleCsv {
 public:
  using Write = std::function<void(std::string_view)>;

  /// Writes the header.
  ParticleCsv(const Scene& scene, const EnuFrame& frame, Write write);

  void add(std::span<const Particle> particles);

 private:
  std::vector<std::string> names_;
  EnuFrame frame_;
  Write write_;
  std::vector<char> buffer_;
};

}  // namespace lapilli::cli
